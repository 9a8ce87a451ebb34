"""Hourly readings from airport reports (METAR), whichever service carried them."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from weather.metar_totals import with_totals
from weather.readings import Depth, Reading

HOUR = timedelta(hours=1)
USUAL_RESET_MINUTE = 53
FIVE_MINUTE_MARK = "MADISHF"
RAINY_HOURS_THAT_PROVE_NO_GAUGE = 3

_HOURLY_GROUP = re.compile(r"\bRMK\b.*\bP(\d{4})\b")
_GAUGE_OUT = re.compile(r"\bPNO\b")
_LIQUID = re.compile("RA|DZ")
# Blowing and drifting snow is lifted from the ground; it is not falling.
_FROZEN = re.compile("(?<!BL)(?<!DR)SN|SG|PL")
_WEATHER_GROUP = re.compile(r"[-+]?(?:MI|BC|DR|BL|SH|TS|FZ)?(?:RA|DZ|SN|SG|PL|GS|GR|UP|IC)+")


@dataclass(frozen=True, slots=True)
class Report:
    """`depth` is the running figure since the station's last hourly reset, if it gave one."""

    station: str
    at: datetime
    depth: Depth | None
    weather: str
    text: str

    @property
    def gauge_out(self) -> bool:
        return bool(_GAUGE_OUT.search(self.text))

    @property
    def five_minute(self) -> bool:
        return FIVE_MINUTE_MARK in self.text


def station_code(name: str) -> str:
    """KJVL and JVL are one station."""
    code = name.strip().upper()
    return code[1:] if len(code) == 4 and code.startswith("K") else code


def icao_code(code: str) -> str:
    return f"K{code}" if len(code) == 3 else code


def hundredths_in(text: str) -> int | None:
    """The remark Pnnnn: hundredths of an inch since the last reset."""
    found = _HOURLY_GROUP.search(text)
    return int(found[1]) if found else None


def weather_in(text: str) -> str:
    """The precipitation named in a report's body, for downloads without a weather column."""
    body = text.partition(" RMK")[0].split()[2:]
    return " ".join(group for group in body if _WEATHER_GROUP.fullmatch(group))


def reset_minute(reports: Sequence[Report]) -> int:
    """The commonest minute; of near ties (a station that reports every 20), the last."""
    counts = Counter(report.at.minute for report in reports if not report.five_minute)
    if not counts:
        return USUAL_RESET_MINUTE
    most = max(counts.values())
    return max(minute for minute, count in counts.items() if count >= most * 0.9)


def hourly_readings(reports: Sequence[Report], minute: int | None = None) -> list[Reading]:
    """One station's hours in order. An hour that no report tells of is left out: unknown."""
    if minute is None:
        minute = reset_minute(reports)
    hours: dict[datetime, list[Report]] = defaultdict(list)
    for report in reports:
        end = report.at.replace(minute=minute, second=0, microsecond=0)
        hours[end if end >= report.at else end + HOUR].append(report)
    if _has_no_gauge(reports):
        return [Reading(end - HOUR, end, None) for end in sorted(hours)]
    closing = {
        each.at: each.text
        for each in reports
        if each.at in hours and each.depth is not None and not each.five_minute
    }
    dead = {end for end, own in hours.items() if any(each.gauge_out for each in own)}
    return with_totals([_hour(end, hours[end]) for end in sorted(hours)], closing, dead)


def _has_no_gauge(reports: Sequence[Report]) -> bool:
    """A station that reports rain and never any amount has no gauge."""
    if any(report.depth or hundredths_in(report.text) is not None for report in reports):
        return False
    rainy = {(each.at.date(), each.at.hour) for each in reports if "RA" in each.weather}
    return len(rainy) >= RAINY_HOURS_THAT_PROVE_NO_GAUGE


def _hour(end: datetime, reports: list[Report]) -> Reading:
    # A dead gauge reads 0.00, so only a measured amount outweighs PNO.
    depths = [each.depth for each in reports if each.depth is not None and not each.gauge_out]
    depth = max(depths, default=None)
    if not depth and any(report.gauge_out for report in reports):
        depth = None
    weather = " ".join(report.weather for report in reports)
    # Marked even when nothing was measured, since radar takes its snow from this.
    frozen = bool(_FROZEN.search(weather)) and not _LIQUID.search(weather)
    return Reading(end - HOUR, end, depth, frozen)
