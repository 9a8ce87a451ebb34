from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from weather.readings import Reading, to_depth

CHICAGO = ZoneInfo("America/Chicago")
HOUR = timedelta(hours=1)


def local(text):
    """ "06-02 10:00" is in 2026, in Chicago."""
    full = text if text[4] == "-" else f"2026-{text}"
    return datetime.fromisoformat(full).replace(tzinfo=CHICAGO).astimezone(UTC)


def stamp(text):
    """The same as a record's time. "06-02" stays a bare date."""
    return f"2026-{text}" if len(text) == 5 else local(text).astimezone(CHICAGO).isoformat()


def short(moment):
    if isinstance(moment, str):
        moment = datetime.fromisoformat(moment)
    return f"{moment.astimezone(CHICAGO):%m-%d %H:%M}"


def reading(end, inches, hours=1, frozen=False):
    depth = None if inches is None else to_depth(inches)
    return Reading(local(end) - HOUR * hours, local(end), depth, frozen)
