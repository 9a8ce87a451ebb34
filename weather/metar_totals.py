"""Fill an airport's missing hours from the 3-, 6- and 24-hour totals in its later reports.

The totals overlap the hourly figures, so only what those leave over is ever used.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime, timedelta

from weather.readings import HUNDREDTH, Depth, Reading

HOUR = timedelta(hours=1)

_TOTAL = re.compile(r"(?<!\S)([67])(\d{4})(?!\S)")


def with_totals(
    hours: Sequence[Reading], closing: Mapping[datetime, str], dead: Collection[datetime]
) -> list[Reading]:
    """`closing` has the text of each report that ends an hour; `dead` the hours with PNO."""
    by_end = {each.end: each for each in hours}
    settled = set(closing)
    for count, end, total in sorted(_totals(closing)):
        window = [end - HOUR * back for back in reversed(range(count))]
        doubtful = [each for each in window if each not in settled]
        if not doubtful or window[0] < hours[0].end or any(each in dead for each in window):
            continue
        inside = [by_end[each] for each in window if each in by_end]
        rest = total - sum(each.depth or 0 for each in inside)
        if rest < 0 or any(each.start < window[0] - HOUR for each in inside):
            continue
        if rest == 0:
            for each in doubtful:
                _merge(by_end, [each], 0, inside)
            settled.update(doubtful)
            continue
        # Of several gaps the last takes the rain, which gives the latest deadline. The others
        # stay unknown.
        run = _last_run(doubtful)
        _merge(by_end, run, rest, inside)
        settled.update(run)
    return [by_end[end] for end in sorted(by_end)]


def _totals(closing: Mapping[datetime, str]) -> Iterator[tuple[int, datetime, Depth]]:
    for end, text in closing.items():
        synoptic_hour = (end + HOUR / 2).hour
        for group, hundredths in _TOTAL.findall(text.partition(" RMK")[2]):
            depth = int(hundredths) * HUNDREDTH
            if group == "7" and synoptic_hour == 12:
                yield 24, end, depth
            elif group == "6" and synoptic_hour % 3 == 0:
                yield (3 if synoptic_hour % 6 else 6), end, depth


def _last_run(ends: list[datetime]) -> list[datetime]:
    run = [ends[-1]]
    while run[0] - HOUR in ends:
        run.insert(0, run[0] - HOUR)
    return run


def _merge(
    by_end: dict[datetime, Reading], run: list[datetime], rest: Depth, around: list[Reading]
) -> None:
    parts = [by_end.pop(end) for end in run if end in by_end]
    depth = rest + sum(each.depth or 0 for each in parts)
    # A gap has no weather of its own, so it is snow if all that fell around it was.
    falling = [each for each in around if each.depth or each.frozen]
    frozen = bool(falling) and all(each.frozen for each in falling)
    if not rest:
        frozen = any(each.frozen for each in parts)
    by_end[run[-1]] = Reading(run[0] - HOUR, run[-1], depth, frozen)
