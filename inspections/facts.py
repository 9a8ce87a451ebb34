"""What the rules know of a site: its records in force, typed."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime

from inspections.calendars import Calendar, say_day
from inspections.people import Side
from weather.readings import Reading

FAULTS = ("needs_repair", "failed", "missing")


@dataclass(frozen=True, slots=True, kw_only=True)
class Site:
    id: str
    name: str
    tracked_from: datetime | None = None
    disturbed_acres: float | None = None
    exempt: str | None = None
    log_on_paper: bool = False
    void: bool = False
    located: bool = True

    def tracks(self, moment: datetime) -> bool:
        return self.tracked_from is None or moment >= self.tracked_from


@dataclass(frozen=True, slots=True, kw_only=True)
class Fact:
    """An entry with a date and no time spans its whole day, from `at` to `until`."""

    id: str
    """The id of the entry's first version, which outlasts its amendments."""
    at: datetime
    until: datetime
    side: Side
    by: str
    received_at: datetime | None = None
    after_the_fact: bool = False

    @property
    def date_only(self) -> bool:
        return self.until != self.at

    def say_when(self, calendar: Calendar) -> str:
        if self.date_only:
            return f"on {say_day(calendar.day_of(self.at))}"
        return f"at {calendar.say(self.at)}"

    def say_who(self) -> str:
        return self.by or f"The {self.side}"


@dataclass(frozen=True, slots=True, kw_only=True)
class Check:
    item: str
    condition: str
    bmp: str | None = None
    note: str = ""
    due_at: datetime | None = None
    told_at: datetime | None = None
    """When the permittee could first know, if that is later than the visit."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Inspection(Fact):
    work_active: bool = False
    phase: str = ""
    disturbed_acres: float | None = None
    checks: tuple[Check, ...] = ()
    lacks: tuple[str, ...] = ()
    """What a transcribed entry leaves out."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Control(Fact):
    type: str
    label: str
    in_plan: bool = False
    installed: bool = True
    phases: tuple[str, ...] = ()
    """Those in which the plan needs it. Empty means throughout."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Repair(Fact):
    item: str | None = None
    bmp: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Trackout(Fact):
    crew_on_site: bool = False
    told_at: datetime | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Cleanup(Fact):
    method: str
    cost: float | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class GaugeReading(Fact):
    reading: Reading


@dataclass(frozen=True, slots=True, kw_only=True)
class Event(Fact):
    type: str
    through: date | None = None
    reached_at: datetime | None = None
    permit: str | None = None
    """A permit's number. Without one the event is about the whole site."""
    under_way: bool = False
    """The work was found going on, and began at an unknown time."""
    due_on: date | None = None
    amount: float | None = None
    remaining_cost: float | None = None
    holder: str = ""
    acres: float | None = None
    grounds: str | None = None
    every_months: int = 0
    practice: str | None = None
    cover_percent: float | None = None
    equivalent_measures: bool = False
    discrepancy: str | None = None
    request: str | None = None
    covers: tuple[str, ...] = ()
    reason: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Waiver(Fact):
    granted: bool
    """False for a request."""
    reason: str
    duty: str | None = None
    rule: str | None = None
    first_day: date | None = None
    last_day: date | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Permit(Fact):
    number: str
    issued_on: date | None = None
    expires_on: date | None = None
    building_permit_ends_on: date | None = None
    type: str = ""
    status: str = ""
    """In the register's own words."""
    status_known_at: datetime | None = None
    """When those words arrived. A register does not tell since when they have been true."""
    closed_on: date | None = None
    holder: str = ""
    first_holder: str = ""
    permitted_acres: float | None = None
    estimated_cost: float | None = None
    maintenance_cost: float | None = None
    security_required: bool = False
    security_agreed: float | None = None
    security_held: float | None = None
    security_expires_on: date | None = None
    notices_recorded: bool = False
    imported: bool = False
    imported_closed: bool = False
    missing_since: date | None = None


def in_order(facts: Sequence[Fact]) -> list[Fact]:
    """The id breaks ties, so that the order of arrival never matters."""
    return sorted(facts, key=lambda fact: (fact.at, fact.until, fact.id))
