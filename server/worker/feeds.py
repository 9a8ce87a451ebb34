"""The calls that each feed has due, and the storing of their answers."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import partial

from server.base.agency import Agency
from server.base.database import writing
from server.compliance import site_sources, sites
from server.compliance.gauges import radar_key
from server.compliance.rain import RECENT
from server.compliance.site_sources import Spot
from weather import feed_store, store
from weather.combining import laid_over
from weather.feeds import iem, nws, radar
from weather.feeds.http import Service
from weather.feeds.schedule import (
    DAY,
    OVERLAP,
    RADAR_REVISED_FOR,
    Call,
    after_call,
    next_call,
    radar_day_is_due,
)
from weather.metar import Report, station_code

# A storm that ends after tracking starts counts, and it can have begun two days before.
LEAD = timedelta(days=2)
FORECAST_EVERY = timedelta(hours=1)
LOOK_AGAIN_AFTER = timedelta(days=1)
STAND_IN_OVERLAP = timedelta(hours=3)
RADAR_CALLS_PER_PLAN = 40
# At a call a second, a longer history is left to the worker.
RADAR_DAYS_AT_ONCE = timedelta(days=31)


@dataclass(frozen=True, slots=True)
class Job:
    subject: str
    run: Callable[[], int]
    """Makes the call, stores the answer and gives its number of items. Raises FeedError."""


def service(agency: Agency, url: str) -> Service:
    settings = agency.settings
    others = (settings.mail.sender, settings.server.public_url)
    usable = (each.strip() for each in others if each and each.isascii() and each.isprintable())
    return Service(url, settings.weather.contact or next(usable, None))


class Feeds:
    """With `asked_at`, all that was fetched before that moment is due again, once."""

    def __init__(self, agency: Agency, asked_at: datetime | None = None) -> None:
        self.agency = agency
        self.settings = agency.settings.weather
        self.asked_at = asked_at
        self.iem = service(agency, self.settings.iem_url)
        self.nws = service(agency, self.settings.nws_url)
        self._fetched: dict[str, datetime] = {}

    def gauges(self) -> list[Job]:
        now = self.agency.now()
        every = timedelta(minutes=self.settings.poll_minutes)
        if self.asked_at and "gauges" in self._fetched:
            every = now - self.asked_at + timedelta(seconds=1)
        elif self.asked_at:
            every = timedelta()
        call = next_call(self._stations_wanted(now), store.coverage(self.agency.db), now, every)
        return [Job("gauges", partial(self._fetch_gauges, call, now))] if call else []

    def stand_in(self) -> list[Job]:
        failing = feed_store.health(self.agency.db, "gauges").failing_since
        if "iem" in self.settings.feeds and not failing:
            return []
        now, every = self.agency.now(), timedelta(minutes=self.settings.poll_minutes)
        return [
            Job(station, partial(self._fetch_observations, station, since))
            for station, since in self._stations_wanted(now).items()
            if self._is_due(self._fetched.get(f"nws {station}"), every)
        ]

    def stations(self) -> list[Job]:
        places = site_sources.places_to_locate(self.agency.db, self.agency.now() - LOOK_AGAIN_AFTER)
        return [Job(place, partial(self._locate, place)) for place in places]

    def forecasts(self) -> list[Job]:
        db = self.agency.db
        fetched = feed_store.forecasts_fetched(db)
        return [
            Job(grid, partial(self._fetch_forecast, grid))
            for grid in site_sources.grids_wanted(db)
            if self._is_due(fetched.get(grid), FORECAST_EVERY)
        ]

    def radar(self) -> list[Job]:
        """The newest days go first, so that a long catch-up never delays today's rain."""
        now = self.agency.now()
        due = [
            (day, spot)
            for spot in site_sources.spots_wanted(self.agency.db)
            for day in self._radar_days_due(spot, now)[:RADAR_CALLS_PER_PLAN]
        ]
        due.sort(key=lambda pair: pair[0], reverse=True)
        return [
            Job(f"{spot.place} {day}", partial(self._fetch_radar, spot, day)) for day, spot in due
        ]

    def _radar_days_due(self, spot: Spot, now: datetime) -> list[date]:
        today = now.astimezone(UTC).date()
        if spot.cell is None:
            return [today]
        first = (min(spot.since, now) - LEAD).date()
        if self.asked_at:
            first = max(first, today - RADAR_DAYS_AT_ONCE)
        fetched = feed_store.radar_days(self.agency.db, spot.cell)
        if self.asked_at:
            final = today - RADAR_REVISED_FOR
            fetched = {day: at for day, at in fetched.items() if day < final or at >= self.asked_at}
        days = (today - DAY * back for back in range((today - first).days + 1))
        return [day for day in days if radar_day_is_due(day, fetched.get(day), now)]

    def _is_due(self, fetched_at: datetime | None, every: timedelta) -> bool:
        if fetched_at is None:
            return True
        if self.asked_at:
            return fetched_at < self.asked_at
        return not fetched_at <= self.agency.now() < fetched_at + every

    def _stations_wanted(self, now: datetime) -> dict[str, datetime]:
        wanted = site_sources.stations_wanted(self.agency.db)
        # Pages show the last week, and a call reaches back by the overlap anyway.
        shown_from = now - RECENT + OVERLAP
        return {station: min(since - LEAD, shown_from) for station, since in wanted.items()}

    def _fetch_gauges(self, call: Call, now: datetime) -> int:
        db = self.agency.db
        reports = iem.fetch_reports(self.iem, list(call.stations), call.start, call.end)
        for station in call.stations:
            own = [report for report in reports if report.station == station and report.at <= now]
            last = max((report.at for report in own), default=None)
            with writing(db):
                self._save_reports(station, own, now, standing_in=False)
                store.save_coverage(db, station, after_call(call, station, last, now))
        self._fetched["gauges"] = now
        return len(reports)

    def _fetch_observations(self, station: str, since: datetime) -> int:
        db, now = self.agency.db, self.agency.now()
        start = max(since, now - nws.KEPT_FOR)
        last = store.last_report_at(db, station)
        # The first call asks for all that the service keeps, in case the record has holes.
        if last and f"nws {station}" in self._fetched:
            start = max(start, last - STAND_IN_OVERLAP)
        reports = nws.fetch_reports(self.nws, station, start, now)
        with writing(db):
            self._save_reports(station, reports, now, standing_in=True)
        self._fetched[f"nws {station}"] = now
        return len(reports)

    def _save_reports(
        self, station: str, reports: list[Report], now: datetime, standing_in: bool
    ) -> None:
        db = self.agency.db
        minutes = {station_code(name): at for name, at in self.settings.reset_minutes.items()}
        if reports and store.save_reports(db, reports, now, minutes.get(station), standing_in):
            sites.mark_station_changed(db, station)

    def _locate(self, place: str) -> int:
        db, found = self.agency.db, nws.fetch_surroundings(self.nws, place)
        with writing(db):
            now = self.agency.now()
            for site in site_sources.save_surroundings(db, place, found.stations, found.grid, now):
                sites.mark_changed(db, site)
        return 1

    def _fetch_forecast(self, grid: str) -> int:
        periods = nws.fetch_forecast(self.nws, grid)
        with writing(self.agency.db):
            feed_store.save_forecast(self.agency.db, grid, periods, self.agency.now())
        return 1

    def _fetch_radar(self, spot: Spot, day: date) -> int:
        db, answer = self.agency.db, radar.fetch_day(self.iem, spot.place, day)
        now = self.agency.now()
        cell = spot.cell or answer.cell
        with writing(db):
            if spot.cell is None:
                for site in site_sources.save_cell(db, spot.place, cell):
                    sites.mark_changed(db, site)
            if cell is None:
                return 0
            key = radar_key(cell)
            # An hour that a later answer leaves blank keeps the figure that it had.
            hours = [each for each in answer.readings if each.end <= now and each.depth is not None]
            held = store.as_measured(db, key, hours[0].start, hours[-1].end) if hours else []
            if store.save_readings(db, key, laid_over(hours, held), now):
                sites.mark_cell_changed(db, cell)
            feed_store.note_radar_day(db, cell, day, now)
        return len(hours)
