"""Gather one site's facts and rain, and evaluate them outside any transaction."""

from dataclasses import dataclass
from datetime import datetime

from inspections.evaluation import Evaluation, evaluate, evaluate_storms
from inspections.facts import Fact, Site
from inspections.history import Version, facts_in_force, site_of
from inspections.people import Side
from inspections.rulebook import Rulebook
from inspections.rules.storm_sources import KnownStorm
from server.base.agency import Agency
from server.base.database import from_stored, reading
from server.base.errors import UserError
from server.compliance import rain, results
from server.compliance.sites import SiteRow
from sync import journal
from sync.journal import AcceptedRecord
from weather.storms import Source, StormRule

# Most of what is stored of an inspection.
CHECKS = "$.body.checks"


@dataclass(frozen=True, slots=True)
class Outcome:
    site: SiteRow
    rulebook: Rulebook
    evaluation: Evaluation
    only: frozenset[str] | None = None
    """If just the storms were evaluated, the id of every duty that one has ever raised."""

    def covers(self, duty: str) -> bool:
        return self.only is None or duty in self.only


@dataclass(frozen=True, slots=True)
class _Given:
    site: Site
    facts: list[Fact]
    sources: list[Source]
    other_sources: dict[StormRule, list[Source]]
    known: list[KnownStorm]
    now: datetime


def rulebook_of(agency: Agency, site: SiteRow) -> Rulebook:
    rulebook = agency.rulebooks.get(site.rulebook)
    if rulebook is None:
        raise UserError(f'Its rulebook "{site.rulebook}" is no longer in the data folder.')
    return rulebook


def versions_on(agency: Agency, site: SiteRow) -> list[Version]:
    return [_version(record) for record in journal.accepted_on(agency.db, site.id)]


def evaluate_site(agency: Agency, site: SiteRow) -> Outcome:
    rulebook = rulebook_of(agency, site)
    given = _gather(agency, site, rulebook)
    evaluation = evaluate(
        given.site,
        given.facts,
        given.sources,
        rulebook,
        given.now,
        known=given.known,
        other_sources=given.other_sources,
    )
    return Outcome(site, rulebook, evaluation)


def evaluate_site_storms(agency: Agency, site: SiteRow) -> Outcome:
    """For a site whose other results still hold."""
    rulebook = rulebook_of(agency, site)
    given = _gather(agency, site, rulebook, leave_out=CHECKS)
    evaluation = evaluate_storms(
        given.site,
        given.facts,
        given.sources,
        rulebook,
        given.now,
        known=given.known,
        other_sources=given.other_sources,
        others_hold_until=datetime.fromisoformat(site.others_stale_at),
    )
    ids = {each.duty for each in given.known} | {duty.id for duty in evaluation.duties}
    return Outcome(site, rulebook, evaluation, only=frozenset(ids))


def _gather(
    agency: Agency, site: SiteRow, rulebook: Rulebook, leave_out: str | None = None
) -> _Given:
    with reading(agency.db):
        now = agency.now()
        records = journal.accepted_on(agency.db, site.id, leave_out=leave_out)
        sources = rain.sources_of(agency, site, rulebook.storm, now)
        other_rules = {version.storm for version in rulebook.versions} - {rulebook.storm}
        others = {rule: rain.sources_of(agency, site, rule, now) for rule in other_rules}
        known = results.known_storms(agency.db, site.id)
    versions, calendar = [_version(record) for record in records], rulebook.calendar
    facts = facts_in_force(versions, calendar)
    return _Given(site_of(versions, calendar), facts, sources, others, known, now)


def _version(record: AcceptedRecord) -> Version:
    return Version(
        id=record.id,
        root=record.root,
        kind=record.kind,
        side=Side(record.stamp["side"]),
        received_at=datetime.fromisoformat(record.stamp["received_at"]),
        accepted_at=from_stored(record.stamp.get("accepted_at")),
        after_the_fact=record.stamp.get("after_the_fact", False),
        **record.facts,
    )
