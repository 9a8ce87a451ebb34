"""Evaluate a stale site, and store its results and its alerts together."""

import logging
from collections.abc import Callable
from datetime import timedelta
from sqlite3 import OperationalError

from server.alerts import news
from server.alerts.store import follow_duties
from server.base.agency import Agency
from server.base.errors import UserError
from server.compliance import results, sites
from server.compliance.evaluating import Outcome, evaluate_site
from server.compliance.records import intake

RETRY_AFTER_FAILURE = timedelta(minutes=5)
MOST_ROUNDS = 3

log = logging.getLogger(__name__)


def refresh_site(agency: Agency, site_id: str) -> None:
    """A site that fails to evaluate keeps its last results, and is marked with the cause."""
    # Another round follows when a record arrived meanwhile, or a waiver's duty has just appeared.
    for _ in range(MOST_ROUNDS):
        site = sites.find_site(agency.db, site_id)
        if site is None or not site.is_stale(agency.now()):
            return
        try:
            _store(agency, evaluate_site(agency, site))
        except OperationalError:
            raise
        except Exception as error:
            expected = isinstance(error, UserError)
            log.error("Site %s cannot be evaluated: %s", site.id, error, exc_info=not expected)
            cause = str(error) if expected else "A fault in Siltwatch; the server's log has it."
            sites.mark_evaluated(agency, site, agency.now() + RETRY_AFTER_FAILURE, cause)


def refresh_stale_sites(agency: Agency, go_on: Callable[[], bool] = lambda: True) -> None:
    """`go_on` is asked between sites, outside any transaction."""
    for site in sites.stale_sites(agency.db, agency.now()):
        if not go_on():
            return
        refresh_site(agency, site)


def _store(agency: Agency, outcome: Outcome) -> None:
    db, site, found = agency.db, outcome.site, outcome.evaluation
    calendar = outcome.rulebook.calendar
    with intake(agency) as entering:
        # Results from before the latest record could raise an alert that it disproves.
        if not sites.mark_evaluated(agency, site, found.holds_until, None):
            return
        met_before = results.met_storm_duties(db, site.id) if news.is_set_up(agency) else {}
        new_duties = results.save_duties(db, site.id, found.duties, calendar)
        results.save_discrepancies(db, site.id, [*found.discrepancies, *found.accepted], calendar)
        results.save_permits(db, site.id, found.permits)
        results.save_waiver_requests(db, site.id, found.waiver_requests)
        follow_duties(db, site.id, found.duties, agency.now())
        news.follow_site(agency, outcome, met_before)
        entering.wake(new_duties)
