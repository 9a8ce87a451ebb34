"""Which storms count when a site has several sources, and which known duty each one is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from inspections.case import Case
from inspections.duties import StormFigures
from inspections.facts import GaugeReading
from weather.readings import without_overlap
from weather.storms import Source, Storm, find_storms

SITE_GAUGE = "The site's own gauge"


@dataclass(frozen=True, slots=True)
class SiteStorm:
    source: Source
    storm: Storm
    counts: bool
    """The site owed inspections then, and no earlier source had raised a duty for this rain."""
    possible: bool
    """It raises a duty only once a supervisor confirms it."""

    @property
    def raises_duty(self) -> bool:
        return self.counts and not self.possible

    @property
    def figures(self) -> StormFigures:
        storm = self.storm
        return StormFigures(
            self.source.label, storm.started_at, storm.reached_at, storm.ended_at, storm.depth
        )


@dataclass(frozen=True, slots=True)
class KnownStorm:
    """What is remembered of a post-storm duty between evaluations."""

    duty: str
    figures: StormFigures
    due_at: datetime
    listed: bool


def site_storms(
    case: Case, sources: Sequence[Source], owed: Callable[[Storm], bool]
) -> list[SiteStorm]:
    """A later source's storm near one that already raised a duty is only evidence."""
    gap = case.rulebook.storm.gap
    confirmations = [event.reached_at for event in case.events("storm_confirmed")]
    found: list[SiteStorm] = []
    for source in [*sources, _own_gauge(case)]:
        earlier = [each.storm for each in found if each.raises_duty]
        for storm in source.storms:
            counts = owed(storm) and not any(_near(storm, other, gap) for other in earlier)
            doubtful = storm.reaching.length > case.rulebook.longest_certain_reading
            confirmed = any(
                moment is not None and storm.started_at < moment <= storm.ended_at + gap
                for moment in confirmations
            )
            found.append(SiteStorm(source, storm, counts, doubtful and not confirmed))
    return sorted(found, key=lambda each: each.storm.reached_at)


def match_known(
    storms: Sequence[SiteStorm], known: Sequence[KnownStorm], gap: timedelta
) -> tuple[dict[int, str], list[KnownStorm]]:
    """The duty id that each storm (by index) keeps, and the known storms that have vanished."""
    pairs = sorted(
        (
            not each.raises_duty,
            not old.listed,
            abs(each.storm.reached_at - old.figures.reached_at),
            index,
            old.duty,
        )
        for index, each in enumerate(storms)
        for old in known
        if _near(each.storm, old.figures, gap)
    )
    kept: dict[int, str] = {}
    taken: set[str] = set()
    for *_, index, duty in pairs:
        if index not in kept and duty not in taken:
            kept[index] = duty
            taken.add(duty)
    return kept, [old for old in known if old.duty not in taken]


def _own_gauge(case: Case) -> Source:
    readings = (each.reading for each in case.all(GaugeReading))
    read_so_far = without_overlap(reading for reading in readings if reading.end <= case.now)
    return Source(SITE_GAUGE, find_storms(read_so_far, case.rulebook.storm))


def _near(one: Storm, other: Storm | StormFigures, gap: timedelta) -> bool:
    return one.started_at - other.ended_at <= gap and other.started_at - one.ended_at <= gap
