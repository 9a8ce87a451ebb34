"""Stations, observations and forecasts from the National Weather Service."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import urlsplit

from weather.feeds.http import FeedError, Query, Service
from weather.formats.nws import MISSHAPEN, depth_of, moment_of, read_reports
from weather.formats.table import FileError
from weather.metar import Report, icao_code, station_code
from weather.readings import Reading
from weather.stations import Station, km_between, nearest_first

KEPT_FOR = timedelta(days=7)
PAGE_SIZE = 500
MOST_PAGES = 8
MOST_NEARBY = 12
PAUSE_SECONDS = 0.5

# The lists also hold road and farm stations, which send no airport reports.
_AIRPORT = re.compile(r"[KPT][A-Z0-9]{3}")
_DURATION = re.compile(r"P(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?)?")


@dataclass(frozen=True, slots=True)
class Surroundings:
    stations: list[Station]
    grid: str | None
    """The path of the place's forecast."""


def fetch_surroundings(service: Service, place: str) -> Surroundings:
    """Nothing, for a place that the service does not cover."""
    try:
        point = service.json(f"/points/{place}")
    except FeedError as error:
        if error.status == 404:
            return Surroundings([], None)
        raise
    with _reading("a point"):
        grid = point["properties"].get("forecastGridData")
        listing = service.json(_path(service, point["properties"]["observationStations"]))
        stations = nearest_first(_airports(listing["features"], place))
        return Surroundings(stations[:MOST_NEARBY], _path(service, grid) if grid else None)


def fetch_reports(service: Service, station: str, start: datetime, end: datetime) -> list[Report]:
    path = f"/stations/{icao_code(station)}/observations"
    query: Query = [("start", _stamp(start)), ("end", _stamp(end)), ("limit", str(PAGE_SIZE))]
    reports: dict[datetime, Report] = {}
    for _ in range(MOST_PAGES):
        answer = service.json(path, query)
        with _reading("observations"):
            page = read_reports(answer)
            following = (answer.get("pagination") or {}).get("next")
            new = {each.at: each for each in page if each.at not in reports}
            reports |= new
            # The last page has a link to the next too, and a stray report can be years old.
            passed_start = any(start - KEPT_FOR < at <= start for at in new)
            if not following or not new or passed_start:
                break
            path, query = _path(service, following), ()
        time.sleep(PAUSE_SECONDS)
    return [
        each
        for each in reports.values()
        if each.station == station and start <= each.at <= end and not each.five_minute
    ]


def fetch_forecast(service: Service, grid: str) -> list[Reading]:
    answer = service.json(grid)
    with _reading("a forecast"):
        series = answer["properties"]["quantitativePrecipitation"]
        return [_period(entry, series.get("uom")) for entry in series["values"]]


@contextmanager
def _reading(what: str) -> Iterator[None]:
    try:
        yield
    except FileError as error:
        raise FeedError(f"NWS's answer cannot be used: {error}") from None
    except MISSHAPEN:
        raise FeedError(f"NWS's answer is not in the shape of {what}") from None


def _path(service: Service, link: str) -> str:
    """Only a link's path is used, so that no answer can send a call to another host."""
    parts = urlsplit(link.removeprefix(service.url.rstrip("/")))
    return f"/{parts.path.lstrip('/')}{'?' if parts.query else ''}{parts.query}"


def _airports(features: list[Any], place: str) -> Iterator[Station]:
    for feature in features:
        code, name = feature["properties"]["stationIdentifier"], feature["properties"].get("name")
        if _AIRPORT.fullmatch(code) and feature.get("geometry"):
            longitude, latitude, *_ = feature["geometry"]["coordinates"]
            km = round(km_between(place, latitude, longitude), 1)
            printable = "".join(filter(str.isprintable, name or ""))
            yield Station(station_code(code), printable[:100] or None, km)


def _period(entry: Any, unit: Any) -> Reading:
    """A value is the total for its whole interval."""
    start, duration = entry["validTime"].split("/")
    found = _DURATION.fullmatch(duration)
    if found is None:
        raise ValueError(duration)
    days, hours, minutes = map(int, found.groups("0"))
    end = moment_of(start) + timedelta(days=days, hours=hours, minutes=minutes)
    depth = None if entry["value"] is None else depth_of(entry["value"], unit)
    return Reading(moment_of(start), end, depth)


def _stamp(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%S}Z"
