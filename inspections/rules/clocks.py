"""The permit's clocks: an event due after another, ahead of another, or every so often."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from datetime import datetime

from inspections.calendars import DAY, SECOND, Calendar, say_hours
from inspections.case import Case
from inspections.duties import Duty, Status, derive_id
from inspections.events import VILLAGE_INSPECTED, label_of_event, say_events
from inspections.facts import Control, Event, Fact, Permit
from inspections.people import Side
from inspections.permits import Standing, add_months, number_key, standing_in_register
from inspections.rulebook import Clock
from inspections.rules.wording import say_outcome, tense

UNREPORTED = {
    "notices_recorded": "The village was not recording this permit's notices here, so it may "
    "have been given another way and is not counted as missed.",
    "work_goes_on": "No work is on record after the deadline, so this is not counted as missed.",
}
_OF_A_FACT = fields(Fact)


@dataclass(frozen=True, slots=True)
class Milestone:
    """A date that nobody owes."""

    title: str
    at: datetime
    citation: str
    explanation: str


@dataclass(frozen=True, slots=True)
class Run:
    """One running of a clock."""

    name: str
    clock: Clock
    trigger: Event
    opened_at: datetime
    due_at: datetime
    period: str
    answer: Event | None = None
    stopped_by: Event | None = None


def clock_duties(case: Case) -> list[Duty]:
    return [
        _duty(case, run, run.clock.owed_by)
        for run in runs(case)
        if run.clock.owed_by and _is_owed(case, run)
    ]


def milestones(case: Case) -> list[Milestone]:
    return [
        Milestone(run.clock.title, run.due_at, run.clock.citation, _say_trigger(case, run))
        for run in runs(case)
        if run.clock.owed_by is None
    ]


def runs(case: Case) -> Iterator[Run]:
    happened = _happenings(case)
    for name, clock in case.rulebook.clocks.items():
        if not clock.enabled:
            continue
        if clock.kind == "every":
            yield from _rounds(case, name, clock, happened)
            continue
        spent: set[str] = set()
        for trigger in _triggers(clock, happened):
            began = _project_began(trigger, happened)
            related = [
                each
                for each in happened
                if _is_related(trigger, each)
                and (began is None or each.until > began)
                and each.id not in spent
            ]
            if run := _run(case, name, clock, trigger, related):
                if clock.one_answer_each and run.answer:
                    spent.add(run.answer.id)
                yield run


def _happenings(case: Case) -> list[Event]:
    """The events, and the other records that a clock can name as if they were events."""

    def as_event(fact: Fact, name: str) -> Event:
        return Event(type=name, **{each.name: getattr(fact, each.name) for each in _OF_A_FACT})

    happened = case.all(Event)
    happened += [as_event(each, VILLAGE_INSPECTED) for each in case.inspections_by(Side.VILLAGE)]
    # The village's list of a plan's controls does not tell when any of them was put in.
    happened += [
        as_event(each, "control_installed")
        for each in case.all(Control)
        if each.side is Side.PERMITTEE and each.installed
    ]
    for permit in case.all(Permit):
        closed_on = permit.closed_on if standing_in_register(permit) is Standing.CLOSED else None
        for name, day in (("permit_issued", permit.issued_on), ("closed_out", closed_on)):
            if day is None or day > case.today:
                continue
            at, until = case.calendar.start_of(day), case.calendar.end_of(day)
            step = Event(
                id=permit.id,
                at=at,
                until=until,
                side=Side.VILLAGE,
                by="",
                type=name,
                permit=permit.number,
            )
            if not any(each.type == name and _is_related(step, each) for each in happened):
                happened.append(step)
    return sorted(happened, key=lambda each: (each.at, each.until, each.id))


def _is_related(one: Event, other: Event) -> bool:
    """They are not about different permits, nor about different practices."""
    pairs = ((one.permit, other.permit), (one.practice, other.practice))
    return all(number_key(a) == number_key(b) for a, b in pairs if a and b)


def _last_of_all(names: Sequence[str], events: Sequence[Event]) -> Event | None:
    firsts = {each.type: each for each in reversed(events) if each.type in names}
    if not names or firsts.keys() != set(names):
        return None
    return max(firsts.values(), key=lambda each: (each.at, each.id))


def _project_began(fact: Fact, happened: Sequence[Event]) -> datetime | None:
    """After a close-out, a site's next project owes its own notices."""
    return max(
        (each.until for each in happened if each.type == "closed_out" and each.until < fact.at),
        default=None,
    )


def _triggers(clock: Clock, happened: list[Event]) -> list[Event]:
    triggers = [each for each in happened if each.type in (*clock.trigger, *clock.trigger_all)]
    if not clock.once and not clock.trigger_all:
        return triggers
    groups: dict[tuple[datetime | None, str], list[Event]] = defaultdict(list)
    for each in triggers:
        groups[_project_began(each, happened), number_key(each.practice or "")].append(each)
    firsts = (
        _last_of_all(clock.trigger_all, group)
        or next((each for each in group if each.type in clock.trigger), None)
        for group in groups.values()
    )
    return [each for each in firsts if each]


def _deadline(clock: Clock, start: datetime, calendar: Calendar) -> tuple[datetime, str]:
    sign = -1 if clock.kind == "before" else 1
    if clock.hours:
        due_at = start - clock.hours if sign < 0 else calendar.add_hours(start, clock.hours)
        return due_at, say_hours(clock.hours)
    day = calendar.day_of(start)
    if clock.working_days:
        due_day = calendar.add_working_days(day, sign * clock.working_days)
        return calendar.end_of(due_day), f"{clock.working_days} working days"
    return calendar.end_of(day + DAY * sign * clock.days), f"{clock.days} days"


def _run(case: Case, name: str, clock: Clock, trigger: Event, related: list[Event]) -> Run | None:
    calendar = case.calendar
    if not clock.as_stated:
        due_at, length = _deadline(clock, trigger.at, calendar)
        period = f"{length} {'ahead' if clock.kind == 'before' else 'later'}"
    elif trigger.due_on:
        due_at, period = calendar.end_of(trigger.due_on), "as it says"
    else:
        return None
    since = [each for each in related if each.until >= trigger.at and each.id != trigger.id]
    for agreed in since:
        if agreed.type in clock.extended_by and agreed.through:
            due_at, period = max(due_at, calendar.end_of(agreed.through)), "as agreed"

    if clock.kind == "before" or clock.early_counts:
        answers = related
    elif clock.missed_if == "notices_recorded":
        # A notice and the record of what it announces are written in either order on one day.
        morning = calendar.start_of(calendar.day_of(trigger.at))
        answers = [each for each in related if each.until >= morning]
    else:
        answers = since
    answer = _last_of_all(clock.answer_all, answers) or next(
        (each for each in answers if each.type in clock.answer), None
    )
    stops = (
        each
        for each in since
        if each.type in clock.ended_by
        or (
            clock.restarts
            and each.type in clock.trigger
            and (each.at, each.id) > (trigger.at, trigger.id)
        )
    )
    stop = next((each for each in stops if answer is None or each.at < answer.at), None)
    opened_at = min(trigger.at, due_at)
    return Run(name, clock, trigger, opened_at, due_at, period, None if stop else answer, stop)


def _rounds(case: Case, name: str, clock: Clock, happened: list[Event]) -> Iterator[Run]:
    """Each practice follows its latest agreement, counted from its last inspection."""
    calendar = case.calendar
    agreements = {number_key(each.practice or ""): each for each in happened if each.every_months}
    for agreement in agreements.values() if clock.as_stated else [None]:
        related = [each for each in happened if not agreement or _is_related(agreement, each)]
        for trigger in _triggers(clock, related)[:1]:
            start = max(trigger, agreement or trigger, key=lambda each: each.at)
            set_at = max(start.at, case.site.tracked_from or start.at)
            end = next((each for each in related if each.type in clock.ended_by), None)
            visits = [each for each in related if each.type in clock.answer]
            while set_at <= case.now and (end is None or set_at < end.at):
                day = calendar.day_of(set_at)
                if agreement:
                    due_at = calendar.end_of(add_months(day, agreement.every_months))
                    length = f"{agreement.every_months} months"
                else:
                    due_at, length = _deadline(clock, set_at, calendar)
                period = f"as it is owed every {length}"
                if agreement and agreement.practice:
                    period += f' for "{agreement.practice}"'
                visit = next((each for each in visits if calendar.day_of(each.at) > day), None)
                key = f"{name}/{agreement.practice if agreement else ''}/{day}"
                stop = end if end and (visit is None or end.at < visit.at) else None
                yield Run(
                    key, clock, trigger, set_at, due_at, period, None if stop else visit, stop
                )
                if visit is None:
                    break
                set_at = max(visit.at, set_at + SECOND)


def _is_owed(case: Case, run: Run) -> bool:
    if run.clock.missed_if != "notices_recorded":
        return case.site.tracks(run.due_at)
    # Notices are conditions of a permit. Work that was found under way began at an unknown time.
    if not case.all(Permit) or run.trigger.under_way or not case.site.tracks(run.trigger.until):
        return False
    if run.trigger.type != "work_started":
        return True
    began = _project_began(run.trigger, _happenings(case))
    return all(
        work.at >= run.trigger.at or (began and work.at <= began) for work in case.signs_of_work()
    )


def _silence_proves_it(case: Case, run: Run) -> bool:
    if run.clock.missed_if == "work_goes_on":
        return any(work.at > run.due_at for work in case.signs_of_work())
    if run.clock.missed_if == "notices_recorded":
        kept = any(permit.notices_recorded for permit in case.all(Permit))
        return kept and case.site.tracks(run.due_at)
    return True


def _say_trigger(case: Case, run: Run) -> str:
    trigger = run.trigger
    subject = f"permit {trigger.permit}" if trigger.permit else case.site.name
    return f"{label_of_event(trigger.type)}: {subject}, {trigger.say_when(case.calendar)}."


def _duty(case: Case, run: Run, owed_by: Side) -> Duty:
    clock, calendar, stop = run.clock, case.calendar, run.stopped_by
    status = case.status(run.due_at, run.answer.at if run.answer else None)
    if stop and stop.at <= run.due_at:
        status = Status.WITHDRAWN
    sentences = [
        _say_trigger(case, run),
        f'"{clock.title}" {tense(status)} due by {calendar.say(run.due_at)}, {run.period}.',
    ]
    if stop:
        sentences.append(f"{say_events((stop.type,))} {stop.say_when(calendar)} ended this count.")
    else:
        deed = f"is on record with {say_events((run.answer.type,))}" if run.answer else ""
        sentences.append(say_outcome(status, run.answer, deed, "such step", calendar))
    if status is Status.MISSED and not _silence_proves_it(case, run):
        status = Status.UNREPORTED
        sentences.append(UNREPORTED[clock.missed_if])
    elif status is Status.MISSED and clock.if_missed:
        sentences.append(clock.if_missed)
    return Duty(
        id=derive_id(case.site.id, run.name, run.trigger.id),
        rule=run.name.partition("/")[0],
        title=clock.title,
        permit=run.trigger.permit,
        owed_by=owed_by,
        opened_at=run.opened_at,
        due_at=run.due_at,
        status=status,
        citation=clock.citation,
        basis=case.basis_of(clock),
        explanation=" ".join(sentences),
        answer=run.answer,
        caught_up=status is Status.MISSED and stop is not None,
        evidence=(run.trigger.id,),
    )
