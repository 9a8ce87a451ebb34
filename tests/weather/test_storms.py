from datetime import timedelta

from tests.support.times import local, reading, short
from weather.readings import add_up, to_depth, without_overlap
from weather.storms import StormRule, find_storms

RULE = StormRule(to_depth("0.50"), True, timedelta(hours=24), timedelta(hours=6))


def storms(*readings):
    return [
        (short(storm.reached_at), short(storm.ended_at), storm.depth)
        for storm in find_storms(readings, RULE)
    ]


def test_depths_are_exact_in_either_unit():
    assert to_depth("12.7", "mm") == to_depth("0.50")
    tips = [reading(f"06-02 10:{minute:02}", "0.01", hours=1 / 60) for minute in range(50)]
    assert storms(*tips) == [("06-02 10:49", "06-02 10:49", to_depth("0.50"))]


def test_showers_count_together_within_exactly_24_hours():
    assert len(storms(reading("06-02 10:00", "0.30"), reading("06-03 09:00", "0.20"))) == 1


def test_rain_joins_a_storm_for_exactly_six_hours_after_its_last_reading():
    first = reading("06-02 10:00", "0.50")
    assert storms(first, reading("06-02 16:00", "0.01"))[0][1] == "06-02 16:00"
    assert storms(first, reading("06-02 16:01", "0.01"))[0][1] == "06-02 10:00"


def test_snow_and_unknown_hours_are_not_rain():
    assert storms(reading("01-02 10:00", "0.90", frozen=True), reading("01-02 11:00", None)) == []


def test_totals_keep_frozen_and_unknown_apart():
    hours = [reading("01-02 10:00", "0.2", frozen=True), reading("01-02 11:00", None)]
    totals = add_up(
        [*hours, reading("01-02 14:00", "0.1")], local("01-02 09:00"), local("01-02 14:00")
    )
    assert (totals.depth, totals.frozen) == (to_depth("0.3"), to_depth("0.2"))
    assert totals.unknown == timedelta(hours=3)


def test_a_gauge_read_twice_without_being_emptied_counts_once():
    noon, evening = reading("06-02 12:00", "0.3", hours=5), reading("06-02 18:00", "0.4", hours=11)
    later = reading("06-02 20:00", "0", hours=2)
    assert without_overlap([later, evening, noon, noon]) == [evening, later]
