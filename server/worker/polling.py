"""Airport gauges for the stations that sites name."""

import logging
from datetime import datetime, timedelta

from server.base.agency import Agency
from server.base.database import writing
from server.compliance import sites
from weather import store
from weather.feeds import iem
from weather.feeds.http import FeedError
from weather.feeds.schedule import after_call, next_call
from weather.metar import station_code

# A storm that ends after tracking starts counts, and it can have begun two days before.
LEAD = timedelta(days=2)
FIRST_RETRY = timedelta(seconds=5)
LONGEST_RETRY = timedelta(minutes=15)

log = logging.getLogger(__name__)


def poll_once(agency: Agency, every: timedelta) -> int | None:
    """Make the next call, if one is due, and give its number of reports. Raises FeedError."""
    db, now, settings = agency.db, agency.now(), agency.settings.weather
    wanted = {name: min(since, now) - LEAD for name, since in sites.stations_wanted(db).items()}
    call = next_call(wanted, store.coverage(db), now, every)
    if call is None or "iem" not in settings.feeds:
        return None
    reports = iem.fetch_reports(settings.iem_url, list(call.stations), call.start, call.end)
    reset_minutes = {station_code(name): at for name, at in settings.reset_minutes.items()}
    for station in call.stations:
        own = [report for report in reports if report.station == station and report.at <= now]
        last = max((report.at for report in own), default=None)
        with writing(db):
            if own and store.save_reports(db, own, now, reset_minutes.get(station)):
                sites.mark_station_changed(db, station)
            store.save_coverage(db, station, after_call(call, station, last, now))
    return len(reports)


class Poller:
    """Polls when a call is due, and backs off while the service fails."""

    def __init__(self, agency: Agency) -> None:
        self.agency = agency
        self.retry = FIRST_RETRY
        self.not_before: datetime | None = None

    def step(self) -> None:
        if self.not_before and self.agency.now() < self.not_before:
            return
        try:
            poll_once(self.agency, timedelta(minutes=self.agency.settings.weather.poll_minutes))
        except FeedError as error:
            wait = max(self.retry, timedelta(seconds=error.retry_after))
            log.warning("No rain data: %s. Trying again in %s.", error, wait)
            self.not_before = self.agency.now() + wait
            self.retry = min(self.retry * 2, LONGEST_RETRY)
        else:
            self.retry = FIRST_RETRY
