"""A site's rain: its sources' storms, worked out once per source, and how complete they are."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from weakref import WeakKeyDictionary

from server.base.agency import Agency
from server.compliance.sites import SiteRow
from weather import store
from weather.readings import Depth, Totals, add_up
from weather.storms import Source, Storm, StormRule, find_storms

RECENT = timedelta(days=7)
SILENT_AFTER = timedelta(hours=6)
# The current hour has not ended, and its report can come 20 minutes after that.
REPORTING_LAG = timedelta(hours=2)


@dataclass(frozen=True, slots=True)
class RainStatus:
    source: str | None
    last_day: Depth
    last_rain_at: datetime | None
    """The end of the last wet reading of the past week."""
    known_until: datetime | None
    silent: bool
    """There is no usable rain data, which must never look like dry weather."""


@dataclass(frozen=True, slots=True)
class _Worked:
    version: int
    complete_from: datetime | None
    storms: list[Storm]


_worked: WeakKeyDictionary[Agency, dict[tuple[str, StormRule], _Worked]] = WeakKeyDictionary()


def say_station(code: str) -> str:
    return f"The airport gauge at {'K' if len(code) == 3 else ''}{code}"


def sources_of(agency: Agency, site: SiteRow, rule: StormRule, now: datetime) -> list[Source]:
    if site.station is None:
        return []
    return [Source(say_station(site.station), _storms(agency, site.station, rule, now))]


def recent_rain(agency: Agency, site: SiteRow) -> Totals:
    """The last week at the site's station. Hours too new to have been reported are not unknown."""
    now = agency.now()
    readings = store.readings_between(agency.db, site.station or "", now - RECENT, now)
    end = max([now - REPORTING_LAG, *(reading.end for reading in readings)])
    return add_up(readings, now - RECENT, end)


def rain_status(agency: Agency, site: SiteRow) -> RainStatus:
    now = agency.now()
    readings = store.readings_between(agency.db, site.station or "", now - RECENT, now)
    known = [reading for reading in readings if reading.depth is not None]
    known_until = known[-1].end if known else None
    return RainStatus(
        source=say_station(site.station) if site.station else None,
        last_day=add_up(readings, now - timedelta(days=1), now).depth,
        last_rain_at=max((reading.end for reading in readings if reading.rain), default=None),
        known_until=known_until,
        silent=known_until is None or now - known_until >= SILENT_AFTER,
    )


def _storms(agency: Agency, source: str, rule: StormRule, now: datetime) -> list[Storm]:
    cache = _worked.setdefault(agency, {})
    version = store.version(agency.db, source)
    worked = cache.get((source, rule))
    if worked and worked.version == version and (worked.complete_from or now) <= now:
        return worked.storms
    readings = store.wet_readings(agency.db, source)
    storms = find_storms((each for each in readings if each.end <= now), rule)
    last_end = readings[-1].end if readings else None
    if (last_end or now) <= now:
        cache[source, rule] = _Worked(version, last_end, storms)
    return storms
