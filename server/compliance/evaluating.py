"""Gather one site's facts and rain, and evaluate them outside any transaction."""

from dataclasses import dataclass
from datetime import datetime

from inspections.evaluation import Evaluation, evaluate
from inspections.history import Version, facts_in_force, site_of
from inspections.people import Side
from inspections.rulebook import Rulebook
from server.base.agency import Agency
from server.base.database import from_stored, reading
from server.base.errors import UserError
from server.compliance import rain, results
from server.compliance.sites import SiteRow
from sync import journal
from sync.journal import AcceptedRecord


@dataclass(frozen=True, slots=True)
class Outcome:
    site: SiteRow
    rulebook: Rulebook
    evaluation: Evaluation


def rulebook_of(agency: Agency, site: SiteRow) -> Rulebook:
    rulebook = agency.rulebooks.get(site.rulebook)
    if rulebook is None:
        raise UserError(f'Its rulebook "{site.rulebook}" is no longer in the data folder.')
    return rulebook


def versions_on(agency: Agency, site: SiteRow) -> list[Version]:
    return [_version(record) for record in journal.accepted_on(agency.db, site.id)]


def evaluate_site(agency: Agency, site: SiteRow) -> Outcome:
    rulebook = rulebook_of(agency, site)
    with reading(agency.db):
        now = agency.now()
        versions = versions_on(agency, site)
        sources = rain.sources_of(agency, site, rulebook.storm, now)
        other_rules = {version.storm for version in rulebook.versions} - {rulebook.storm}
        others = {rule: rain.sources_of(agency, site, rule, now) for rule in other_rules}
        known = results.known_storms(agency.db, site.id)
    calendar = rulebook.calendar
    facts = facts_in_force(versions, calendar)
    evaluation = evaluate(
        site_of(versions, calendar),
        facts,
        sources,
        rulebook,
        now,
        known=known,
        other_sources=others,
    )
    return Outcome(site, rulebook, evaluation)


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
