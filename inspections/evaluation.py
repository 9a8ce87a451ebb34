"""Everything that follows from a site's facts, its rain and its rulebook at one moment."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from inspections.calendars import DAY, SECOND
from inspections.case import Case
from inspections.duties import Duty
from inspections.facts import Fact, GaugeReading, Site, in_order
from inspections.reconciliation import Discrepancy, discrepancies
from inspections.rulebook import Rulebook
from inspections.rules.excuses import with_excuses
from inspections.rules.post_storm import post_storm_duties, weigh_storms
from inspections.rules.recurring import village_duties, weekly_duties
from inspections.rules.repairs import repair_duties
from inspections.rules.storm_sources import KnownStorm, SiteStorm
from inspections.rules.trackout import trackout_duties
from weather.storms import Source


@dataclass(frozen=True, slots=True)
class Evaluation:
    duties: list[Duty]
    discrepancies: list[Discrepancy]
    storms: list[SiteStorm]
    holds_until: datetime
    """The next moment at which the passing of time alone could change any of this."""


def evaluate(
    site: Site,
    facts: Sequence[Fact],
    sources: Sequence[Source],
    rulebook: Rulebook,
    now: datetime,
    *,
    known: Sequence[KnownStorm] = (),
    with_permits: bool = True,
) -> Evaluation:
    """`sources` come in order of preference, and hold only rain that ended by `now`."""
    now = now.replace(microsecond=0)
    # Deadlines that are not yet listed, like the next of several missed weeks, fall at midnight.
    midnight = rulebook.calendar.start_of(rulebook.calendar.day_of(now) + DAY)
    if site.exempt or site.void:
        return Evaluation([], [], [], midnight)

    case = Case(site, rulebook, in_order([fact for fact in facts if fact.at <= now]), now)
    storms = weigh_storms(case, sources)
    duties = with_excuses(
        case,
        [
            *post_storm_duties(case, storms, known),
            *weekly_duties(case),
            *village_duties(case),
            *trackout_duties(case),
            *repair_duties(case),
        ],
    )
    duties.sort(key=lambda duty: (duty.due_at, duty.rule, duty.opened_at, duty.id))
    turning_points = [
        midnight,
        site.tracked_from or midnight,
        *(moment for fact in facts for moment in (fact.at, fact.until)),
        *(each.reading.end for each in case.all(GaugeReading)),
        *(duty.due_at + SECOND for duty in duties),
        *(each.storm.grows_until for each in storms),
    ]
    holds_until = min(moment for moment in turning_points if moment > now)
    return Evaluation(duties, discrepancies(case, with_permits), storms, holds_until)
