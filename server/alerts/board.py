"""The missed duties of the first page: one line for each rule at a site, worst first."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from inspections.rulebook import Basis
from server.accounts import devices
from server.alerts import store
from server.base.agency import Agency
from server.compliance import listings, sites
from server.compliance.listings import Scope
from sync import journal

ALERTS_PER_PAGE = 100


@dataclass(frozen=True, slots=True)
class Line:
    alerts: Sequence[dict[str, Any]]
    """In the order of their deadlines."""
    last_visit: Mapping[str, str] | None
    last_synced_at: datetime | None
    """The latest sync of any tablet of the site's permittees."""

    @property
    def latest(self) -> dict[str, Any]:
        return self.alerts[-1]

    @property
    def names(self) -> str:
        return " ".join(f"{alert['site']}/{alert['duty']}" for alert in self.alerts)


def missed_lines(
    agency: Agency, scope: Scope, states: Sequence[str], filters: Mapping[str, Sequence[str]]
) -> tuple[list[Line], str | None]:
    """A page of lines and the next page's cursor. A line is on the page of its oldest alert."""
    db = agency.db
    page = store.list_alerts(db, replace(scope, limit=ALERTS_PER_PAGE), states, filters)
    on_page = {alert["id"] for alert in page.items}
    their_sites = {alert["site"] for alert in page.items}
    groups: dict[tuple[str, str], list[dict[str, Any]]] = defaultdict(list)
    for alert in listings.every_page(
        lambda each: store.list_alerts(db, each, states, filters), Scope(their_sites)
    ):
        groups[alert["site"], alert["rule"]].append(alert)
    visits = {site: _last_visit(agency, site) for site in their_sites}
    lines = [
        Line(
            sorted(alerts, key=lambda alert: alert["due_at"]),
            visits[site],
            devices.last_sync_of(agency, sites.permittees_of(db, site)),
        )
        for (site, _), alerts in groups.items()
        if alerts[0]["id"] in on_page
    ]
    return sorted(lines, key=_gravity), page.cursor


def _gravity(line: Line) -> tuple[bool, int, str]:
    """What the law asks comes before village policy, then the most misses, then the oldest."""
    return line.latest["basis"] == Basis.POLICY, -len(line.alerts), line.alerts[0]["due_at"]


def _last_visit(agency: Agency, site: str) -> dict[str, str] | None:
    visit = journal.latest_in_force(agency.db, site, "inspection")
    return {**visit.facts, "side": visit.stamp["side"]} if visit else None
