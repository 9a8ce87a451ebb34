"""The first page: what was missed, and what is due."""

from dataclasses import replace

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from inspections.alerts import AlertState
from inspections.duties import Status
from server.alerts import store as alerts
from server.base.errors import UserError
from server.base.web import current_agency
from server.compliance import listings, sites
from server.office.rain_notices import notices_for
from server.office.sign_in import viewer

ALERTS_PER_PAGE = 100
MOST_BESIDE = 12

pages = Blueprint("alerts", __name__)


@pages.get("/")
def index() -> str:
    agency, person = current_agency(), viewer()
    state = request.args.get("state", AlertState.ACTIVE)
    if state not in list(AlertState):
        raise UserError(f"An alert's state is one of: {', '.join(AlertState)}.")
    scope = listings.scope_of(agency.db, person)
    page = replace(scope, cursor=request.args.get("cursor"), limit=ALERTS_PER_PAGE)
    beside = replace(scope, limit=MOST_BESIDE)
    visible = sites.list_sites(agency.db, person)
    return render_template(
        "office/alerts.html",
        state=state,
        states=list(AlertState),
        alerts=alerts.list_alerts(agency.db, page, [state]),
        upcoming=listings.list_duties(agency.db, beside, [Status.OPEN]),
        discrepancies=listings.list_discrepancies(agency.db, beside),
        notices=notices_for(agency, scope, ["active"]),
        names={site.id: site.name for site in visible},
        failing=[site for site in visible if site.error],
        own_sites=sites.sites_naming(agency.db, person),
        updating=listings.is_updating(agency, scope),
    )


@pages.post("/alerts/<alert>/acknowledge")
def acknowledge(alert: str) -> ResponseReturnValue:
    alerts.acknowledge(current_agency(), viewer(), alert)
    flash("The alert is acknowledged.")
    return redirect(url_for(".index"), 303)
