"""Stage IV radar at a point, from the Iowa Environmental Mesonet."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from weather.feeds.http import FeedError, Service
from weather.formats.nws import MISSHAPEN, moment_of
from weather.readings import Reading, to_depth

HOUR = timedelta(hours=1)
# Above any hour's rain on record, so a larger figure is the grid's mark for missing.
MOST_IN_AN_HOUR = to_depth("16")


@dataclass(frozen=True, slots=True)
class RadarDay:
    cell: str | None
    """None off the grid."""
    readings: list[Reading]


def fetch_day(service: Service, place: str, day: date) -> RadarDay:
    latitude, longitude = place.split(",")
    query = [("lat", latitude), ("lon", longitude), ("valid", day.isoformat()), ("tz", "UTC")]
    answer = service.json("/json/stage4.py", query)
    try:
        column, row = int(answer["gridi"]), int(answer["gridj"])
        hours = {hour.end: hour for hour in map(_hour, answer["data"])}
    except MISSHAPEN:
        raise FeedError("the radar's answer is not hourly inches for a grid cell") from None
    start = datetime.combine(day, time(), UTC)
    ends = (start + HOUR * number for number in range(1, 25))
    readings = [hours[end] for end in ends if end in hours]
    return RadarDay(f"{column},{row}", readings) if column >= 0 else RadarDay(None, [])


def _hour(entry: Any) -> Reading:
    end, inches = moment_of(entry["end_valid"]), entry["precip_in"]
    depth = None if inches is None else to_depth(Decimal(str(inches)))
    if depth is not None and not 0 <= depth <= MOST_IN_AN_HOUR:
        depth = None
    return Reading(end - HOUR, end, depth)
