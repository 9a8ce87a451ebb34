"""Links that set a password, sent by mail where there is any."""

from datetime import timedelta

from inspections.people import Person, Role
from server.accounts import people
from server.accounts.address import address_of
from server.accounts.passes import Purpose, issue_pass
from server.alerts import letters, outbox
from server.base.agency import Agency
from server.base.database import writing
from server.base.errors import UserError
from server.compliance import desk, sites

BETWEEN_RESETS = timedelta(minutes=15)


def send_link(agency: Agency, person: Person, invited_by: Person | None) -> str:
    """Gives the link too, for a supervisor to pass on."""
    with writing(agency.db):
        link = (
            f"{address_of(agency)}/set-password/{issue_pass(agency, person, Purpose.SET_PASSWORD)}"
        )
        if agency.settings.mail.host:
            days, inviter = Purpose.SET_PASSWORD.value.days, invited_by.name if invited_by else None
            subject, body = letters.password_letter(person.name, link, days, inviter)
            outbox.queue_message(agency.db, person.email, subject, body, agency.now(), secret=True)
    return link


def ask_for_reset(agency: Agency, email: str) -> None:
    """It tells nobody whether the account exists, and cannot be used to flood a mailbox."""
    person = people.find_person(agency, email)
    if person and agency.settings.mail.host:
        with writing(agency.db):
            if not outbox.sent_lately(agency.db, person.email, agency.now() - BETWEEN_RESETS):
                send_link(agency, person, None)


def add_crew(agency: Agency, by: Person, site_id: str, email: str, name: str) -> None:
    """Name one more person on a site. Their link goes only to them: another site may name them."""
    with writing(agency.db):
        site = sites.require_site(agency.db, by, site_id)
        person = people.find_person(agency, email)
        if person and person.is_staff:
            raise UserError("Only the site's own record can name village staff as permittee.")
        if person is None:
            person = people.add_person(agency, email, name, Role.PERMITTEE)
            send_link(agency, person, by)
        named = sorted(sites.permittees_of(agency.db, site.id) | {person.email})
        record = desk.in_force(agency, site.id, site.id)
        amendment = desk.amended(record, {"permittees": named}, f"{by.name} added {person.name}.")
        # A site's record is the village's, so the server makes this one change for the permittee.
        clerk = Person("crew-list", f"The crew list, for {by.name}", Role.INSPECTOR)
        desk.enter(agency, desk.office_of(clerk), [amendment])
