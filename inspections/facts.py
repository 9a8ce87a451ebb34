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
    checks: tuple[Check, ...] = ()
    lacks: tuple[str, ...] = ()
    """What a transcribed entry leaves out."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Control(Fact):
    type: str
    label: str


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


def in_order(facts: Sequence[Fact]) -> list[Fact]:
    """The id breaks ties, so that the order of arrival never matters."""
    return sorted(facts, key=lambda fact: (fact.at, fact.until, fact.id))
