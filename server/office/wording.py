"""Template filters that put stored values into words."""

from collections.abc import Callable
from datetime import datetime, time, timedelta
from typing import Any

from inspections.calendars import say_clock, say_day
from server.compliance.gauges import say_station
from server.reports.phrases import BASES
from weather.metar import icao_code
from weather.readings import say_inches


def when(text: str) -> str:
    """Stored results carry their village's own offset."""
    moment = datetime.fromisoformat(text)
    clock = "end of day" if moment.time() == time(23, 59, 59) else say_clock(moment)
    return f"{say_day(moment.date())}, {clock}"


def whole_hours(period: timedelta) -> int:
    return round(period / timedelta(hours=1))


FILTERS: dict[str, Callable[..., Any]] = {
    "basis": BASES.get,
    "day": say_day,
    "icao": icao_code,
    "inches": say_inches,
    "station": say_station,
    "when": when,
    "whole_hours": whole_hours,
}
