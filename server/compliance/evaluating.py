"""Gather one site's facts and rain, and evaluate them outside any transaction."""

from dataclasses import dataclass
from datetime import datetime

from inspections.evaluation import Evaluation, evaluate
from inspections.history import Version, facts_in_force, site_of
from inspections.people import Side
from inspections.rulebook import Rulebook
from server.base.agency import Agency
from server.base.database import reading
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


def evaluate_site(agency: Agency, site: SiteRow) -> Outcome:
    rulebook = agency.rulebooks.get(site.rulebook)
    if rulebook is None:
        raise UserError(f'Its rulebook "{site.rulebook}" is no longer in the data folder.')
    with reading(agency.db):
        now = agency.now()
        records = journal.accepted_on(agency.db, site.id)
        sources = rain.sources_of(agency, site, rulebook.storm, now)
        known = results.known_storms(agency.db, site.id)
    versions = [_version(record) for record in records]
    calendar = rulebook.calendar
    facts = facts_in_force(versions, calendar)
    evaluation = evaluate(site_of(versions, calendar), facts, sources, rulebook, now, known=known)
    return Outcome(site, rulebook, evaluation)


def _version(record: AcceptedRecord) -> Version:
    return Version(
        id=record.id,
        root=record.root,
        kind=record.kind,
        side=Side(record.stamp["side"]),
        received_at=datetime.fromisoformat(record.stamp["received_at"]),
        after_the_fact=record.stamp.get("after_the_fact", False),
        **record.facts,
    )
