"""How long a permit lasts."""

from datetime import date

from inspections.calendars import DAY
from inspections.facts import Permit
from inspections.rulebook import PermitTerm


def last_day(permit: Permit, term: PermitTerm) -> date | None:
    """The expiry on record, or else the one that the ordinance gives. None if neither is known."""
    if permit.expires_on or permit.issued_on is None:
        return permit.expires_on
    end = _anniversary(permit.issued_on, term.years) + DAY * term.days
    if term.lasts_with_building_permit and permit.building_permit_ends_on:
        return max(end, permit.building_permit_ends_on)
    return end


def _anniversary(day: date, years: int) -> date:
    """In a common year that of 29 February is 1 March, which favours the permittee."""
    return date(day.year + years, day.month, 1) + DAY * (day.day - 1)
