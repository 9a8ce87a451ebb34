"""How each of a site's controls last stood."""

from collections.abc import Sequence
from dataclasses import dataclass

from server.reports.site_log import Entry


@dataclass(slots=True)
class ControlLine:
    label: str
    standard: str = ""
    condition: str = "Not yet checked"
    is_fault: bool = False
    when: str = ""


def controls_of(log: Sequence[Entry]) -> list[ControlLine]:
    """The listed controls, and any other item that has been found at fault."""
    entries = [entry for entry in log if not entry.void]
    lines = {
        entry.root: ControlLine(entry.summary, dict(entry.details).get("DNR standard", ""))
        for entry in entries
        if entry.kind == "bmp"
    }
    for entry in entries:
        for check in entry.checks:
            if check.is_fault:
                lines.setdefault(check.subject, ControlLine(check.label))
            if line := lines.get(check.subject):
                line.condition, line.is_fault, line.when = (
                    check.condition,
                    check.is_fault,
                    entry.when,
                )
        if line := lines.get(entry.repaired or ""):
            line.condition, line.is_fault, line.when = "Repaired", False, entry.when
    return list(lines.values())
