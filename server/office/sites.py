"""The list of sites, and one site's duties."""

from dataclasses import replace

from flask import Blueprint, render_template, request

from server.alerts import rain_notices
from server.alerts.rain_notices import STANDING, Kind
from server.alerts.refresh import refresh_site
from server.base.web import current_agency
from server.compliance import listings, rain, site_watch, sites
from server.office.sign_in import viewer

pages = Blueprint("sites", __name__)


@pages.get("/sites")
def index() -> str:
    agency = current_agency()
    visible = sites.list_sites(agency.db, viewer())
    return render_template(
        "office/sites.html",
        sites=visible,
        rulebooks=agency.rulebooks,
        rain=rain.rain_statuses(agency, visible),
    )


@pages.get("/sites/<site>")
def show(site: str) -> str:
    agency = current_agency()
    scope = listings.scope_of(agency.db, viewer(), site)
    refresh_site(agency, site.lower())
    row = sites.require_site(agency.db, viewer(), site)
    return render_template(
        "office/site.html",
        site=row,
        rulebook=agency.rulebooks.get(row.rulebook),
        rain=rain.rain_status(agency, row),
        expected=rain_notices.list_notices(agency.db, scope, Kind.RAIN_EXPECTED, STANDING),
        possible=site_watch.list_possible_storms(agency.db, scope),
        duties=listings.list_duties(agency.db, replace(scope, cursor=request.args.get("cursor"))),
        discrepancies=listings.list_discrepancies(agency.db, scope),
    )
