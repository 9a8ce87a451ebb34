"""The inputs of the permit pages' forms, and how each is read into a record's body."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from inspections.events import GROUNDS, KNOWN_EVENTS
from server.base.errors import UserError


@dataclass(frozen=True, slots=True)
class Input:
    label: str
    kind: str = "text"
    choices: tuple[str, ...] = ()


PERMIT_INPUTS = {
    "number": Input("Permit number"),
    "type": Input("Type, such as erosion or runoff"),
    "holder": Input("Holder"),
    "status": Input("Status in the register"),
    "issued_on": Input("Issued", "date"),
    "expires_on": Input("Expires, if the permit says", "date"),
    "building_permit_ends_on": Input("Building permit ends", "date"),
    "closed_on": Input("Closed in the register", "date"),
    "permitted_acres": Input("Acres permitted", "number"),
    "estimated_cost": Input("Estimated cost of the controls, $", "number"),
    "maintenance_cost": Input("Estimated cost of their upkeep, $", "number"),
    "security_agreed": Input("Security agreed instead, $", "number"),
    "security_required": Input("Security is required, where it is optional", "checkbox"),
    "notices_recorded": Input(
        "We record every notice here, so an absent one is a miss", "checkbox"
    ),
}
SITE_INPUTS = {
    "name": Input("Site name"),
    "address": Input("Address"),
    "latitude": Input("Latitude", "number"),
    "longitude": Input("Longitude", "number"),
    "disturbed_acres": Input("Acres disturbed", "number"),
    "permittees": Input("Permittees' e-mail addresses", "list"),
}
EVENT_INPUTS = {
    "through": Input("Through", "date"),
    "due_on": Input("To be done by", "date"),
    "amount": Input("Amount, $", "number"),
    "remaining_cost": Input("Cost of the work that remains, $", "number"),
    "holder": Input("New holder"),
    "acres": Input("Acres now permitted", "number"),
    "grounds": Input("Special grounds", "select", GROUNDS),
    "every_months": Input("Months between inspections", "whole"),
    "practice": Input("Stormwater practice"),
    "cover_percent": Input("Perennial cover, %", "number"),
    "equivalent_measures": Input("Equivalent permanent measures are in place", "checkbox"),
    "under_way": Input("It was already under way, since an unknown date", "checkbox"),
}
READERS: dict[str, Callable[[str], object]] = {
    "checkbox": bool,
    "number": float,
    "whole": int,
    "lines": lambda text: text.replace("\r\n", "\n"),
    "list": lambda text: text.replace(",", " ").replace(";", " ").split(),
}


def inputs_of_event(name: str) -> dict[str, Input]:
    """An event of a village's own may be one whose deadline is stated in it."""
    known = KNOWN_EVENTS.get(name)
    wanted = (*known.needs, *known.takes) if known else ("due_on", "through")
    return {each: EVENT_INPUTS[each] for each in wanted if each in EVENT_INPUTS}


def read_inputs(inputs: Mapping[str, Input], form: Mapping[str, str]) -> dict[str, Any]:
    """A blank input gives None."""
    return {name: _value(each, form.get(name, "").strip()) for name, each in inputs.items()}


def filled(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: each for name, each in values.items() if each is not None}


def _value(wanted: Input, text: str) -> object:
    if not text:
        return None
    try:
        return READERS.get(wanted.kind, str)(text)
    except ValueError:
        raise UserError(f'{wanted.label}: "{text[:60]}" is not a number that fits here.') from None
