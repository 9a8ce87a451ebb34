"""Where the permit record and the field records disagree."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from inspections.calendars import Calendar, say_day
from inspections.case import Case
from inspections.duties import derive_id
from inspections.facts import Cleanup, Fact, Inspection, Permit
from inspections.permits import last_day
from inspections.rulebook import Basis

CODES = {
    "no_permit": "Work with no permit",
    "work_before_issue": "Work before the permit was issued",
    "work_after_expiry": "Work after the permit ended",
    "hydraulic_flushing": "Mud flushed off the road",
    "log_incomplete": "Log entry incomplete",
}


@dataclass(frozen=True, slots=True)
class Finding:
    code: str
    subject: str
    """What it is about, which gives the discrepancy a lasting id."""
    shown_by: Sequence[Fact]
    explanation: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Discrepancy:
    id: str
    code: str
    at: datetime
    citation: str
    basis: Basis
    explanation: str
    records: tuple[str, ...]

    def as_json(self, calendar: Calendar) -> dict[str, Any]:
        return {
            "id": self.id,
            "code": self.code,
            "title": CODES[self.code],
            "at": calendar.iso(self.at),
            "citation": self.citation,
            "basis": self.basis.value,
            "explanation": self.explanation,
            "records": list(self.records),
        }


def discrepancies(case: Case, with_permits: bool = True) -> list[Discrepancy]:
    """Without a permit record to compare, only what the log shows by itself is reported."""
    findings = [*_flushing(case), *_incomplete_entries(case)]
    if with_permits:
        findings += _work_outside_permits(case)
    return [
        Discrepancy(
            id=derive_id(case.site.id, finding.code, finding.subject),
            code=finding.code,
            at=finding.shown_by[0].at,
            citation=rule.citation,
            basis=case.basis_of(rule),
            explanation=finding.explanation,
            records=tuple(fact.id for fact in finding.shown_by),
        )
        for finding in sorted(findings, key=lambda each: each.shown_by[0].at)
        if (rule := case.rulebook.discrepancies.get(finding.code)) and rule.enabled
    ]


def _work_outside_permits(case: Case) -> Iterator[Finding]:
    work, permits = case.signs_of_work(), case.all(Permit)
    if work and not permits:
        yield Finding("no_permit", "", work, f"{_say_work(case, work)} It has no permit on record.")
        return
    terms = {
        permit: (permit.issued_on or date.min, last_day(permit, case.rulebook.permit) or date.max)
        for permit in permits
    }
    early: list[Fact] = []
    expired: dict[Permit, list[Fact]] = defaultdict(list)
    for fact in work:
        day = case.calendar.day_of(fact.at)
        issued = [permit for permit in permits if terms[permit][0] <= day]
        longest = max(issued, key=lambda permit: terms[permit][1], default=None)
        if longest is None:
            early.append(fact)
        elif terms[longest][1] < day:
            expired[longest].append(fact)
    if early:
        first = min(permits, key=lambda permit: terms[permit][0])
        issue = f"Permit {first.number} was not issued until {say_day(terms[first][0])}."
        yield Finding("work_before_issue", "", [*early, first], f"{_say_work(case, early)} {issue}")
    for permit, late in expired.items():
        end = f"Permit {permit.number} ran through {say_day(terms[permit][1])}"
        if permit.expires_on is None:
            end += f", by the term in {case.rulebook.permit.citation}; no expiry is on record"
        explanation = f"{_say_work(case, late)} {end}."
        yield Finding("work_after_expiry", permit.id, [*late, permit], explanation)


def _say_work(case: Case, work: Sequence[Fact]) -> str:
    first, last = (say_day(case.calendar.day_of(fact.at)) for fact in (work[0], work[-1]))
    days = f"on {first}" if first == last else f"from {first} to {last}"
    return f"Work is on record at {case.site.name} {days}."


def _flushing(case: Case) -> Iterator[Finding]:
    for cleanup in case.all(Cleanup):
        if cleanup.method == "flushed":
            explanation = (
                f"{cleanup.say_who()} flushed mud off the road {cleanup.say_when(case.calendar)}. "
                "It is to be swept or otherwise picked up, not washed into the drains."
            )
            yield Finding("hydraulic_flushing", cleanup.id, [cleanup], explanation)


def _incomplete_entries(case: Case) -> Iterator[Finding]:
    for visit in case.all(Inspection):
        if visit.lacks:
            explanation = (
                f"The log's inspection {visit.say_when(case.calendar)} gives no "
                f"{' and no '.join(visit.lacks)}. It still counts as an inspection."
            )
            yield Finding("log_incomplete", visit.id, [visit], explanation)
