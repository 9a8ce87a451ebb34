"""Put a site's spreadsheet log on its record: all of it, or nothing."""

from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass
from datetime import date

from inspections.duties import derive_id
from inspections.history import site_of, span_of
from inspections.log_rows import LogEntry
from inspections.permits import name_key
from server.accounts.devices import Device
from server.alerts.refresh import refresh_site
from server.base.agency import Agency
from server.base.database import writing
from server.base.errors import UserError
from server.compliance import desk
from server.compliance.evaluating import rulebook_of, versions_on
from server.compliance.sites import SiteRow


@dataclass(frozen=True, slots=True)
class LogImport:
    added: int
    changed: int
    unchanged: int
    tracked_from: date | None
    """Set if the import moves the start of tracking back."""

    def say(self) -> str:
        counts = f"Entries: {self.added} added, {self.changed} changed, {self.unchanged} unchanged."
        moved = f" The site is tracked from {self.tracked_from}." if self.tracked_from else ""
        return counts + moved


def import_log(
    agency: Agency,
    device: Device,
    site: SiteRow,
    entries: Sequence[tuple[int, LogEntry]],
    *,
    track_back: bool = True,
    dry_run: bool = False,
) -> LogImport:
    """An entry's id follows from its time, kind and author, so a changed row is an amendment."""
    if not entries:
        raise UserError("The log has a header and no entries.")
    calendar = rulebook_of(agency, site).calendar
    with writing(agency.db):
        versions = versions_on(agency, site)
        latest = {version.root: version.id for version in versions}
        records, places = [], []
        for (row, entry), root in zip(entries, _roots(site.id, entries, latest), strict=True):
            if root not in latest:
                record = desk.new_record(entry.kind, site.id, entry.at, entry.body) | {"id": root}
            elif entry.body in _bodies_imported(agency, root, latest[root]):
                continue
            else:
                standing = desk.as_sent(agency, latest[root])
                cleared = dict.fromkeys(("checks", "work_active"))
                record = desk.amended(standing, cleared | entry.body, "The imported log changed.")
            records.append(record)
            places.append(f"Row {row}")
        changed = sum("amends" in record for record in records)
        added = len(records) - changed

        moved = None
        first = min((span_of(entry.at, calendar)[0] for _, entry in entries))
        if track_back and not site_of(versions, calendar).tracks(first):
            standing = desk.in_force(agency, site.id, site.id)
            # A start of tracking that a person chose stands.
            chosen = standing["body"].get("tracked_from")
            if chosen in (None, standing["body"].get("log_begins")):
                moved = calendar.day_of(first)
                start = dict.fromkeys(("tracked_from", "log_begins"), moved.isoformat())
                records.append(desk.amended(standing, start, "Its log was imported."))
                places.append("The site's record")
        if not dry_run:
            desk.enter(agency, device, records, places)
    refresh_site(agency, site.id)
    return LogImport(added, changed, len(entries) - added - changed, moved)


def _roots(site: str, entries: Sequence[tuple[int, LogEntry]], stored: Container[str]) -> list[str]:
    """A row whose missing name has been filled in is still the entry that lacked it."""
    seen: Counter[tuple[str, ...]] = Counter()
    roots, nameless = [], []
    for _, entry in entries:
        kind, at, side, _name, subject = identity = _identity(entry)
        seen[identity] += 1
        roots.append(derive_id(site, "log", *identity, seen[identity]))
        nameless.append(derive_id(site, "log", kind, at, side, "", subject, 1))
    taken = set(roots)
    for index, earlier in enumerate(nameless):
        if roots[index] not in stored and earlier in stored and earlier not in taken:
            roots[index] = earlier
            taken.add(earlier)
    return roots


def _identity(entry: LogEntry) -> tuple[str, ...]:
    body, named = entry.body, entry.body["on_behalf_of"]
    items = [check["item"] for check in body.get("checks", ())]
    subject = body.get("type") or body.get("item") or body.get("method") or "".join(items)
    return entry.kind, entry.at, named["side"], name_key(named["name"]), subject


def _bodies_imported(agency: Agency, root: str, latest: str) -> list[object]:
    """The first version counts too, so that an old file never undoes a correction made since."""
    return [desk.as_sent(agency, each)["body"] for each in {root, latest}]
