"""How much a forecast expects soon."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from weather.readings import Reading

HORIZON = timedelta(hours=48)
STALE_AFTER = timedelta(hours=12)
SECOND = timedelta(seconds=1)


def expected_soon(periods: Sequence[Reading], now: datetime) -> Reading | None:
    """From the first wet period to the last. One partly within the horizon counts in part."""
    parts = []
    for period in periods:
        start, end = max(period.start, now), min(period.end, now + HORIZON)
        if period.depth and start < end:
            share = period.depth * ((end - start) // SECOND) // (period.length // SECOND)
            parts.append(Reading(period.start, period.end, share))
    if not parts:
        return None
    start, end = min(each.start for each in parts), max(each.end for each in parts)
    return Reading(start, end, sum(each.rain for each in parts))
