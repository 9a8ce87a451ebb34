"""Whether the ordinance allows a step at the moment that it is taken."""

from collections.abc import Iterator
from dataclasses import replace

from inspections.calendars import DAY, say_day, say_hours
from inspections.case import Case
from inspections.events import label_of_event, say_events
from inspections.facts import Event, Fact, Permit
from inspections.permits import (
    is_open_ended,
    number_key,
    ordinance_last_day,
    permits_of,
    term_of,
    type_of,
)
from inspections.rulebook import Step
from inspections.rules.clocks import runs
from inspections.security import dollars, security_of, with_margin

LIMITED = (
    "permit_extended",
    "security_reduced",
    "security_drawn",
    "stabilization_verified",
    "permit_issued",
)


def objection(case: Case, event: Event, with_limits: bool = True) -> str | None:
    """Why the step is not allowed, with the section that says so. `case` does not hold it yet."""
    earlier = [fact for fact in case.facts if fact.at <= event.until or isinstance(fact, Permit)]
    rulebook = case.rulebook.at(event.at)
    then = replace(case, rulebook=rulebook, facts=earlier, now=event.until)
    causes = [_against(then, step, event) for step in rulebook.steps if event.type in step.events]
    cause = next(filter(None, [*causes, *(_limits(then, event) if with_limits else ())]), None)
    return f'"{label_of_event(event.type)}" is not allowed: {cause}' if cause else None


def without_barred_steps(case: Case) -> tuple[Case, list[tuple[Event, str]]]:
    """A step that arrived from a device unchecked, or has lost its ground, counts for nothing."""
    checked = {name for each in case.rulebook.versions for s in each.steps for name in s.events}
    checked.update(LIMITED)
    waiting = [event for event in case.all(Event) if event.type in checked]
    if not waiting:
        return case, []
    unjudged = {event.id for event in waiting}

    def standing() -> list[Fact]:
        return [fact for fact in case.facts if fact.id not in unjudged]

    barred = []
    for event in waiting:
        # An estimate that rises later leaves the security short. It does not undo the issue.
        with_limits = event.type != "permit_issued"
        if cause := objection(replace(case, facts=standing()), event, with_limits):
            barred.append((event, cause))
        else:
            unjudged.remove(event.id)
    return replace(case, facts=standing()), barred


def _permits_concerned(case: Case, event: Event) -> list[Permit]:
    named = number_key(event.permit or "")
    return [each for each in permits_of(case) if named in ("", number_key(each.number))]


def _in_force(case: Case, step: Step, names: tuple[str, ...], event: Event) -> list[Event]:
    standing: list[Event] = []
    for each in case.events(*names, *step.undone_by):
        if each.permit and event.permit and number_key(each.permit) != number_key(event.permit):
            continue
        standing = [*standing, each] if each.type in names else []
    return standing


def _against(case: Case, step: Step, event: Event) -> str | None:
    calendar = case.calendar
    if event.grounds in step.except_grounds:
        return None
    if step.permit_type and step.permit_type not in map(type_of, _permits_concerned(case, event)):
        return None
    if step.needs:
        grounds = _in_force(case, step, step.needs, event)
        if not grounds:
            return f"{step.citation} needs {say_events(step.needs)} first, and none is in force."
        if step.wait_hours:
            allowed = calendar.add_hours(grounds[0].until, step.wait_hours)
            if event.until < allowed:
                return (
                    f"{step.citation} allows it {say_hours(step.wait_hours)} after "
                    f"{say_events(step.needs)}, which is {calendar.say(allowed)}."
                )
        return None
    bars = _in_force(case, step, step.barred_by, event)
    if step.within_clocks:
        spans = [run for run in runs(case) if run.name in step.within_clocks]
        bars = [bar for bar in bars if any(r.opened_at <= bar.at <= r.due_at for r in spans)]
    if not bars:
        return None
    unless = "".join(f", except for {each.replace('_', ' ')}" for each in step.except_grounds)
    bar = f"{say_events((bars[0].type,))} {bars[0].say_when(calendar)}"
    return f"{step.citation} bars it after {bar}{unless}."


def _limits(case: Case, event: Event) -> Iterator[str]:
    """The limits that are figures rather than an order of steps."""
    if event.type == "stabilization_verified":
        term, cover = case.rulebook.permit, event.cover_percent
        if cover is not None and cover < term.least_cover_percent and not event.equivalent_measures:
            least = f"{term.least_cover_percent}% perennial cover or equivalent measures"
            yield f"{term.cover_citation or term.citation} needs {least}, and it is {cover:g}%."
    elif event.type in LIMITED:
        for permit in _permits_concerned(case, event):
            check = _extension_limits if event.type == "permit_extended" else _security_limits
            yield from check(case, permit, event)


def _extension_limits(case: Case, permit: Permit, event: Event) -> Iterator[str]:
    term = term_of(case, permit)
    if is_open_ended(case, permit):
        return
    end = ordinance_last_day(case, permit) or permit.expires_on
    if not term.most_extension_days:
        yield f"{term.citation} allows no extension, only a new application."
    elif end and event.through and event.through > end + DAY * term.most_extension_days:
        latest = say_day(end + DAY * term.most_extension_days)
        most = f"{term.most_extension_days} days in all"
        yield f"{term.citation} lets extensions add at most {most}, through {latest}."


def _security_limits(case: Case, permit: Permit, event: Event) -> Iterator[str]:
    security = security_of(case, permit)
    if event.type == "permit_issued":
        if security.required and security.held < security.required:
            figures = f"${security.required:,} before issue, and ${security.held:,} is held"
            yield f"{security.citation} needs security of {figures}."
        return
    left = security.held - dollars(event.amount)
    if left < 0:
        yield f"only ${security.held:,} is held under {security.citation or 'the permit'}."
    elif event.type == "security_reduced":
        least = with_margin(case, permit, dollars(event.remaining_cost))
        rule = case.rulebook.security
        if rule and rule.optional and permit.security_agreed is not None:
            least = dollars(permit.security_agreed)
        if least is not None and left < least:
            yield f"{security.citation} needs ${least:,} left, and this would leave ${left:,}."
