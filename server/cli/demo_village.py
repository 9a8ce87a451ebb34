"""Load the demo by replaying its weeks through the real write path and the real engine."""

from datetime import datetime, timedelta
from pathlib import Path

from server.accounts import devices, people
from server.alerts.refresh import refresh_stale_sites
from server.app import open_agency
from server.base.database import writing
from server.cli import demo_stories as stories
from server.compliance.records import submit
from sync.protocol import Status
from weather import store
from weather.readings import Reading, to_depth

HOUR = timedelta(hours=1)
PEOPLE = (stories.SUPERVISOR, stories.INSPECTOR, stories.FOREMAN)


def load_village(folder: Path, now: datetime) -> None:
    now = now.replace(minute=0, second=0, microsecond=0)
    moment = now - timedelta(days=stories.RAIN_DAYS)
    agency = open_agency(folder, lambda: moment)
    tablets = {}
    for person in (*PEOPLE, stories.OTHER_FOREMAN):
        people.add_person(agency, person.email, person.name, person.role)
        tablets[person] = devices.find_device(
            agency, devices.issue_token(agency, person, "Demo tablet")
        )
    with writing(agency.db):
        for station in stories.STORMS:
            store.save_readings(agency.db, station, _rain(station, now), moment)

    for sending in stories.tell_stories(now):
        moment = sending.arrives_at
        refresh_stale_sites(agency)
        device = tablets[sending.author]
        assert device is not None
        (receipt,) = submit(agency, device, [sending.record])
        assert receipt.status is Status.ACCEPTED, receipt.message
    moment = now
    refresh_stale_sites(agency)
    agency.close()


def _rain(station: str, now: datetime) -> list[Reading]:
    depths = {
        round(days * 24) + back: to_depth(inches)
        for days, hours in stories.STORMS[station].items()
        for back, inches in enumerate(reversed(hours))
    }
    return [
        Reading(now - HOUR * (back + 1), now - HOUR * back, depths.get(back, 0))
        for back in reversed(range(stories.RAIN_DAYS * 24))
    ]
