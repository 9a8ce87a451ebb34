"""Rulebooks from TOML, with each mistake reported by its key."""

import tomllib
from collections.abc import Callable
from datetime import date, datetime, timedelta
from importlib import resources
from typing import Any, ClassVar
from zoneinfo import ZoneInfo

from marshmallow import Schema, ValidationError, fields, post_load, validate, validates_schema

from inspections.calendars import Calendar, holidays_of
from inspections.fields import STATION, Amount, Flag, Pattern, describe, not_blank
from inspections.reconciliation import CODES
from inspections.rulebook import (
    Basis,
    ChecklistItem,
    PermitTerm,
    PostStormRule,
    RecurringRule,
    RepairRule,
    Rule,
    Rulebook,
    Rules,
    Writer,
)
from weather.readings import to_depth
from weather.storms import StormRule

A_YEAR_WITH_EVERY_HOLIDAY = 2026
ENGINE_EVENTS = {
    "work_started": Writer.ANYONE,
    "work_paused": Writer.ANYONE,
    "work_resumed": Writer.ANYONE,
    "stabilization_verified": Writer.VILLAGE,
    "log_reviewed": Writer.VILLAGE,
    "storm_confirmed": Writer.SUPERVISOR,
}


class RulebookError(ValueError):
    pass


class Hours(fields.Field[timedelta]):
    def _deserialize(self, value: Any, attr: str | None, data: Any, **kwargs: Any) -> timedelta:
        hours = Amount(validate=validate.Range(0.25, 2400)).deserialize(value)
        return timedelta(seconds=round(hours * 3600))


class Zone(fields.Field[ZoneInfo]):
    def _deserialize(self, value: Any, attr: str | None, data: Any, **kwargs: Any) -> ZoneInfo:
        try:
            return ZoneInfo(value)
        except (KeyError, ValueError, TypeError, OSError):
            raise ValidationError("Must be a time zone such as America/Chicago.") from None


class TomlDate(fields.Date):
    def _deserialize(self, value: Any, attr: str | None, data: Any, **kwargs: Any) -> date:
        if isinstance(value, date) and not isinstance(value, datetime):
            return value
        return super()._deserialize(str(value), attr, data)


def _known_holiday(name: str) -> None:
    names = holidays_of(A_YEAR_WITH_EVERY_HOLIDAY)
    if name not in names:
        raise ValidationError(f"Must be one of: {'; '.join(sorted(names))}.")


def _count(least: int, most: int, **kwargs: Any) -> fields.Integer:
    return fields.Integer(strict=True, validate=validate.Range(least, most), **kwargs)


class Building(Schema):
    """Loads into the value that `builds` makes."""

    builds: ClassVar[Callable[..., Any]]

    @post_load
    def build(self, data: dict[str, Any], **kwargs: Any) -> Any:
        return type(self).builds(**data)


class RuleSchema(Building):
    builds: ClassVar[Callable[..., Any]] = Rule
    citation = fields.String(required=True, validate=not_blank)
    basis = fields.Enum(Basis, by_value=True, required=True)
    enabled = Flag(load_default=True)


class PostStormSchema(RuleSchema):
    builds = PostStormRule
    hours = Hours(required=True)
    clock_from = fields.String(load_default="ended", validate=validate.OneOf(["ended", "reached"]))
    stops_during_pause = Flag(load_default=False)
    needs_runoff = Flag(load_default=False)


class RecurringSchema(RuleSchema):
    builds = RecurringRule
    days = _count(1, 3660, required=True)


class RepairSchema(RuleSchema):
    builds = RepairRule
    hours = Hours(required=True)


class RulesSchema(Building):
    builds = Rules
    post_storm_inspection = fields.Nested(PostStormSchema, required=True)
    weekly_inspection = fields.Nested(RecurringSchema, required=True)
    village_inspection = fields.Nested(RecurringSchema, required=True)
    trackout_cleanup = fields.Nested(RuleSchema, required=True)
    bmp_repair = fields.Nested(RepairSchema, required=True)


class CalendarSchema(Schema):
    timezone = Zone(required=True)
    holidays = fields.List(fields.String(validate=_known_holiday), required=True)
    closed_dates = fields.List(TomlDate(), load_default=list)
    hours_skip_sundays_and_holidays = Flag(load_default=False)

    @post_load
    def build(self, data: dict[str, Any], **kwargs: Any) -> Calendar:
        return Calendar(
            data["timezone"],
            tuple(data["holidays"]),
            frozenset(data["closed_dates"]),
            data["hours_skip_sundays_and_holidays"],
        )


class StormSchema(Schema):
    inches = Amount(required=True, validate=validate.Range(0.01, 50))
    comparison = fields.String(load_default=">=", validate=validate.OneOf([">=", ">"]))
    window_hours = Hours(required=True)
    gap_hours = Hours(required=True)
    longest_certain_reading_hours = Hours(load_default=timedelta(hours=30))


class PermitSchema(Building):
    builds = PermitTerm
    citation = fields.String(required=True, validate=not_blank)
    years = _count(0, 50, load_default=0)
    days = _count(0, 20_000, load_default=0)
    lasts_with_building_permit = Flag(load_default=False)

    @validates_schema
    def has_a_length(self, data: dict[str, Any], **kwargs: Any) -> None:
        if not data["years"] and not data["days"]:
            raise ValidationError("Give the term in years or in days.")


class ChecklistSchema(Building):
    builds = ChecklistItem
    item = fields.String(required=True, validate=not_blank)
    label = fields.String(required=True, validate=not_blank)
    citation = fields.String(load_default="")
    paperwork = Flag(load_default=False)


class RulebookSchema(Schema):
    name = fields.String(required=True, validate=not_blank)
    default_station = Pattern(STATION, "an airport's code such as KJVL", load_default=None)
    calendar = fields.Nested(CalendarSchema, required=True)
    storm = fields.Nested(StormSchema, required=True)
    rules = fields.Nested(RulesSchema, required=True)
    permit = fields.Nested(PermitSchema, required=True)
    discrepancies = fields.Dict(
        fields.String(validate=validate.OneOf(CODES)), fields.Nested(RuleSchema), load_default=dict
    )
    events = fields.Dict(fields.String(), fields.Enum(Writer, by_value=True), load_default=dict)
    checklist = fields.List(fields.Nested(ChecklistSchema), load_default=list)

    @post_load
    def build(self, data: dict[str, Any], **kwargs: Any) -> Rulebook:
        storm = data["storm"]
        data["storm"] = StormRule(
            threshold=to_depth(str(storm["inches"])),
            inclusive=storm["comparison"] == ">=",
            window=storm["window_hours"],
            gap=storm["gap_hours"],
        )
        data["events"] = ENGINE_EVENTS | data["events"]
        data["checklist"] = tuple(data["checklist"])
        return Rulebook(**data, longest_certain_reading=storm["longest_certain_reading_hours"])


def parse_rulebook(text: str) -> Rulebook:
    try:
        rulebook: Rulebook = RulebookSchema().load(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        raise RulebookError(f"it is not valid TOML: {error}") from None
    except ValidationError as error:
        raise RulebookError(describe(error.messages)) from None
    return rulebook


def bundled_rulebooks() -> dict[str, Rulebook]:
    return {
        file.name.removesuffix(".toml"): parse_rulebook(file.read_text(encoding="utf-8"))
        for file in (resources.files("inspections") / "rulebooks").iterdir()
        if file.name.endswith(".toml")
    }
