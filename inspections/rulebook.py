"""One municipality's rules, as data."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum
from typing import Literal

from inspections.calendars import Calendar
from weather.storms import StormRule


class Basis(StrEnum):
    ORDINANCE = "ordinance"
    STATE = "state"
    POLICY = "policy"


class Writer(StrEnum):
    """Who may record an event."""

    ANYONE = "anyone"
    PERMITTEE = "permittee"
    VILLAGE = "village"
    SUPERVISOR = "supervisor"


@dataclass(frozen=True, slots=True, kw_only=True)
class Rule:
    citation: str
    basis: Basis
    enabled: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class PostStormRule(Rule):
    hours: timedelta
    clock_from: Literal["ended", "reached"]
    stops_during_pause: bool
    needs_runoff: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class RecurringRule(Rule):
    days: int


@dataclass(frozen=True, slots=True, kw_only=True)
class RepairRule(Rule):
    hours: timedelta


@dataclass(frozen=True, slots=True, kw_only=True)
class Rules:
    post_storm_inspection: PostStormRule
    weekly_inspection: RecurringRule
    village_inspection: RecurringRule
    trackout_cleanup: Rule
    bmp_repair: RepairRule


@dataclass(frozen=True, slots=True, kw_only=True)
class PermitTerm:
    citation: str
    years: int
    days: int
    lasts_with_building_permit: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class ChecklistItem:
    item: str
    label: str
    citation: str
    paperwork: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Rulebook:
    name: str
    default_station: str | None
    calendar: Calendar
    storm: StormRule
    longest_certain_reading: timedelta
    """A storm reached by a longer reading is only possible."""
    rules: Rules
    permit: PermitTerm
    discrepancies: Mapping[str, Rule]
    events: Mapping[str, Writer]
    checklist: tuple[ChecklistItem, ...]

    def label_of(self, item: str) -> str:
        labels = (each.label for each in self.checklist if each.item == item)
        return next(labels, item.replace("_", " "))

    def is_paperwork(self, item: str) -> bool:
        return any(each.item == item and each.paperwork for each in self.checklist)
