from datetime import UTC, datetime

import pytest

from weather.metar import Report, hourly_readings, reset_minute, weather_in
from weather.readings import to_depth


def report(clock, inches="0", weather="", remarks=""):
    at = datetime.fromisoformat(f"2026-06-02 {clock}").replace(tzinfo=UTC)
    depth = None if inches is None else to_depth(inches)
    return Report("AUW", at, depth, weather, f"KAUW RMK AO2 {remarks}")


def hours(*reports):
    return [(f"{each.end:%H:%M}", each.depth) for each in hourly_readings(reports)]


def test_special_reports_repeat_the_running_figure():
    reports = [report("09:54"), report("10:10", "0.1"), report("10:30", "0.3")]
    reports += [report("10:54", "0.4"), report("10:58", "0.02"), report("11:54", "0.05")]
    assert hours(*reports) == [
        ("09:54", 0),
        ("10:54", to_depth("0.4")),
        ("11:54", to_depth("0.05")),
    ]


def test_five_minute_rows_do_not_set_the_reset_minute():
    rows = [report(f"{hour:02}:05", remarks="MADISHF") for hour in range(5)]
    assert reset_minute([*rows, report("01:51")]) == 51


def test_a_station_that_reports_every_20_minutes_resets_at_the_last():
    assert reset_minute([report(f"01:{minute}") for minute in (15, 35, 55)]) == 55


def test_a_dead_gauge_is_unknown_not_dry():
    assert hours(report("09:54", "0.00", "RA", "PNO $")) == [("09:54", None)]


def test_a_station_that_reports_rain_and_never_an_amount_has_no_gauge():
    rainy = [report(f"0{hour}:54", "0.00", "RA") for hour in range(3)]
    assert {depth for _, depth in hours(*rainy, report("04:54"))} == {None}


@pytest.mark.parametrize(
    ("weather", "frozen"),
    [("-SN BR", True), ("PL", True), ("-RASN", False), ("FZDZ SG", False), ("BLSN", False)],
)
def test_an_hour_is_frozen_if_it_names_snow_and_no_rain(weather, frozen):
    assert hourly_readings([report("09:54", "0.1", weather)])[0].frozen is frozen


def test_weather_is_read_from_the_body_and_not_the_remarks():
    assert weather_in("KRAC 021054Z 1SM -SN BR OVC005 RMK AO2 RAE23 P0001") == "-SN"


def test_a_three_hour_total_fills_a_missing_hour_and_is_never_added():
    first, last = report("06:54", "0.1"), report("08:54", "0.2", remarks="P0020 60050")
    assert hours(first, last)[1] == ("07:54", to_depth("0.2"))
    assert hours(first, report("07:54", "0.1"), last)[1] == ("07:54", to_depth("0.1"))
    assert hours(first, report("07:54", remarks="PNO"), last)[1] == ("07:54", None)
