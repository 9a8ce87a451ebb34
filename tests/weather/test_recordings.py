"""Real recordings against the figures that their publishers give."""

import csv
from datetime import UTC, datetime
from decimal import Decimal

import pytest

from server.imports.tables import MOST_RAIN_ROWS, read_rows
from tests.support.processes import check
from tests.support.times import CHICAGO
from weather.formats.options import FileOptions
from weather.formats.recognise import read_gauge_rows
from weather.readings import add_up, to_depth


def readings_of(path):
    return read_gauge_rows(read_rows(path.read_bytes(), MOST_RAIN_ROWS), FileOptions(CHICAGO))


@pytest.mark.parametrize(
    ("name", "inches"),
    [
        ("iem/asos_LGA_2013-06_to_07.csv", 10.96),
        ("iem/asos_LGA_2017-04_five_minute.csv", 6.19),
        ("usgs/rain_05408480_2016-04_to_09.csv", 40.32),
    ],
)
def test_a_recording_gives_its_known_total(shared, name, inches):
    assert check("--rain", shared / "data" / name)["rain"]["inches"] == inches


def test_laguardia_matches_noaa_for_1_to_29_april_2017(shared):
    with (shared / "data/ncei/daily_LGA_2017.csv").open() as file:
        days = [row for row in csv.DictReader(file) if "20170401" <= row["DATE"] <= "20170429"]
    # NOAA's days run in standard time.
    start, end = (datetime(2017, 4, day, 5, tzinfo=UTC) for day in (1, 30))
    ours = add_up(readings_of(shared / "data/iem/asos_LGA_2017-04_five_minute.csv"), start, end)
    assert ours.depth == to_depth(sum(Decimal(day["PRCP"]) for day in days)) == to_depth("4.09")


def test_jfks_gauge_outage_in_the_rain_is_unknown_not_dry(shared):
    path = shared / "data/iem/asos_JFK_2019-11_to_2020-05.csv"
    depths = {each.end: each.depth for each in readings_of(path)}
    assert depths[datetime(2020, 2, 3, 1, 51, tzinfo=UTC)] is None
    rain = check("--rain", path)["rain"]
    assert rain["unknown_hours"] == 40
    assert rain["frozen_inches"] > 0
