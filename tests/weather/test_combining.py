from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from tests.support.times import HOUR, local, reading
from weather.combining import fill_unknown, laid_over
from weather.readings import Reading

START = local("06-01 00:00")
DEPTHS = st.lists(st.integers(0, 9), min_size=1, max_size=30)


def series(depths, first=0, step=1, minute=0):
    """The same hourly rain, as a logger with this interval would give it."""
    start = START + HOUR * minute / 60
    return [
        Reading(
            start + HOUR * hour,
            start + HOUR * min(hour + step, len(depths)),
            sum(depths[hour : hour + step]),
        )
        for hour in range(first, len(depths), step)
    ]


@given(DEPTHS, st.integers(0, 29), st.integers(1, 6), st.integers(1, 6))
def test_two_downloads_of_one_gauge_count_its_rain_once(depths, first, old_step, new_step):
    merged = laid_over(series(depths, first, new_step), series(depths, 0, old_step))
    total = sum(each.depth for each in merged)
    assert total == sum(depths) if first % old_step == 0 or new_step == 1 else total <= sum(depths)
    assert all(one.end <= other.start for one, other in pairwise(merged))


@given(DEPTHS, st.sets(st.integers(0, 29)), st.integers(-29, 30))
def test_a_neighbour_with_the_same_rain_restores_the_total_exactly(depths, missing, minute):
    own = [each for hour, each in enumerate(series(depths)) if hour not in missing]
    whole = fill_unknown(own, series(depths, minute=minute), "KCWA")
    assert sum(each.depth for each in whole) == sum(depths)


def test_a_long_reading_that_is_partly_known_fills_nothing():
    own = [reading("06-01 10:00", "0.3")]
    assert fill_unknown(own, [reading("06-01 12:00", "0.9", hours=6)], "KCWA") == own
