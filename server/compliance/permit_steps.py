"""What people record on a permit: its details, its events, and accepted discrepancies."""

import uuid
from collections.abc import Mapping
from typing import Any

from marshmallow import ValidationError

from inspections.case import Case
from inspections.evaluation import case_of
from inspections.facts import Event
from inspections.fields import describe
from inspections.history import Version, facts_in_force, site_of
from inspections.people import Person, Side
from inspections.permits import number_key, permits_of
from inspections.rulebook import Writer
from inspections.schemas import BODIES, RECORD
from inspections.steps import objection, without_barred_steps
from server.accounts.devices import Device
from server.base.agency import Agency
from server.base.database import writing
from server.base.errors import UserError
from server.compliance import desk, results, sites
from server.compliance.evaluating import evaluate_site, rulebook_of, versions_on
from server.compliance.sites import SiteRow
from sync import journal

# Each of these has a function of its own, which gathers what it must carry.
NOT_BY_HAND = ("notice_of_violation", "discrepancy_accepted", "storm_confirmed", "waiver_declined")


def side_of(agency: Agency, person: Person, site: SiteRow) -> Side | None:
    return person.side_on(sites.permittees_of(agency.db, site.id))


def supervises(agency: Agency, person: Person, site: SiteRow) -> bool:
    return person.supervises(sites.permittees_of(agency.db, site.id))


def require_supervisor(agency: Agency, person: Person, site_id: str) -> SiteRow:
    site = sites.require_site(agency.db, person, site_id)
    if not supervises(agency, person, site):
        raise UserError("Only a supervisor whom the site does not name may do that.", "forbidden")
    return site


def recordable_events(agency: Agency, person: Person, site: SiteRow) -> list[str]:
    """Staff also take down what the permittee sends in."""
    writers = {Writer.ANYONE, Writer.PERMITTEE}
    if side_of(agency, person, site) is Side.VILLAGE:
        writers.add(Writer.VILLAGE)
    if supervises(agency, person, site):
        writers.add(Writer.SUPERVISOR)
    events = rulebook_of(agency, site).events
    return [name for name, by in events.items() if by in writers and name not in NOT_BY_HAND]


def record_event(
    agency: Agency, device: Device, site_id: str, body: Mapping[str, Any], at: str | None = None
) -> str:
    """Gives the record's id. A step that the ordinance does not allow then is refused."""
    if body.get("type") in NOT_BY_HAND:
        raise UserError(f"type: A {body['type']} is not recorded as a plain event.")
    return enter_event(agency, device, site_id, body, at)


def enter_event(
    agency: Agency, device: Device, site_id: str, body: Mapping[str, Any], at: str | None = None
) -> str:
    with writing(agency.db):
        site = sites.require_site(agency.db, device.person, site_id)
        rulebook, versions = rulebook_of(agency, site), versions_on(agency, site)
        calendar, now = rulebook.calendar, agency.now()
        record = desk.new_record("event", site.id, at or calendar.iso(now), body)
        try:
            RECORD.load(record)
            loaded = BODIES["event"].load(body)
        except ValidationError as error:
            raise UserError(describe(error.messages)) from None
        from_permittee = rulebook.events.get(loaded["type"]) is Writer.PERMITTEE
        if from_permittee and side_of(agency, device.person, site) is Side.VILLAGE:
            record["body"].setdefault("on_behalf_of", {"side": Side.PERMITTEE.value})
        # The judge speaks first, so that a refusal's reasons go only to who may take the step.
        desk.enter(agency, device, [record])

        root = record["id"]
        version = Version(
            id=root, root=root, kind="event", at=record["at"], side=Side.VILLAGE, by="", body=loaded
        )
        (event,) = facts_in_force([version], calendar)
        case = case_of(
            site_of(versions, calendar), facts_in_force(versions, calendar), rulebook, now
        )
        if isinstance(event, Event):
            _check(without_barred_steps(case)[0], event)
    return str(root)


def _check(case: Case, event: Event) -> None:
    numbers = {number_key(permit.number) for permit in permits_of(case)}
    if event.permit and number_key(event.permit) not in numbers:
        raise UserError(f'permit: This site has no permit "{event.permit}".')
    if event.due_on and event.due_on < case.calendar.day_of(event.at):
        raise UserError("due_on: It must not be before the day of the notice or order.")
    if cause := objection(case, event):
        raise UserError(cause, "cannot_decide")


def accept_discrepancy(
    agency: Agency, device: Device, site_id: str, discrepancy: str, reason: str
) -> str:
    """It stays accepted until a fact that it does not rest on now comes to bear on it."""
    with writing(agency.db):
        site = require_supervisor(agency, device.person, site_id)
        found = evaluate_site(agency, site).evaluation.discrepancies
        facts = next((each.facts for each in found if each.id == discrepancy), None)
        if facts is None:
            raise UserError("That discrepancy is not open on this site.", "not_found")
        body = {"discrepancy": discrepancy, "covers": list(facts), "reason": reason}
        return enter_event(agency, device, site.id, {"type": "discrepancy_accepted", **body})


def open_permit(
    agency: Agency, device: Device, body: Mapping[str, Any], site: str | Mapping[str, Any]
) -> tuple[str, str]:
    """On a site given by its id, or on a new one given by its body. Gives the two ids."""
    with writing(agency.db):
        now = agency.now().isoformat()
        records = []
        if isinstance(site, str):
            site_id = require_supervisor(agency, device.person, site).id
        else:
            site_id = str(uuid.uuid4())
            records.append(desk.new_record("site", site_id, now, site))
        if results.sites_with_permit(agency.db, str(body.get("number", ""))):
            raise UserError(f"There is already a permit {body['number']}.", "already_exists")
        records.append(desk.new_record("permit", site_id, now, body))
        desk.enter(agency, device, records)
    return site_id, records[-1]["id"]


def correct_record(
    agency: Agency,
    device: Device,
    site_id: str,
    root: str,
    changes: Mapping[str, Any],
    reason: str,
    void: bool = False,
) -> None:
    """Amend the record in force: a permit's, the site's own, or an event entered in error."""
    with writing(agency.db):
        site = sites.require_site(agency.db, device.person, site_id)
        found = journal.accepted_record(agency.db, site.id, root)
        if found is None:
            raise UserError("There is no such record on this site.", "not_found")
        record = desk.amended(desk.in_force(agency, site.id, found.root), changes, reason)
        desk.enter(agency, device, [record | {"void": True} if void else record])
