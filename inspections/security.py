"""A permit's financial security: what is required, held and released."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any

from inspections.case import Case
from inspections.facts import Event, Permit
from inspections.permits import events_on, type_of

CENT, NOTHING = Decimal("0.01"), Decimal(0)
MOVEMENTS = ("security_posted", "security_drawn", "security_reduced", "security_released")


@dataclass(frozen=True, slots=True, kw_only=True)
class Security:
    citation: str
    required: Decimal | None
    """None where the rulebook sets no figure, or the cost is not on record."""
    held: Decimal
    shared: Decimal
    """The part of what is held that was posted under no permit's number."""
    released: Decimal
    drawn: Decimal
    lapsed: Decimal
    on_record: bool
    """False where nothing at all is said of what the village holds."""
    movements: tuple[Event, ...]

    def as_json(self) -> dict[str, Any]:
        amounts = {name: getattr(self, name) for name in ("held", "released", "drawn", "lapsed")}
        return {
            "citation": self.citation,
            "required": None if self.required is None else float(self.required),
            "on_record": self.on_record,
            **{name: float(amount) for name, amount in amounts.items()},
        }


def dollars(amount: float | None) -> Decimal:
    return Decimal(str(amount or 0)).quantize(CENT)


def with_margin(case: Case, permit: Permit, cost: Decimal) -> Decimal | None:
    rule = case.rulebook.on(permit.issued_on or case.today).security
    if rule is None or type_of(permit) in rule.no_figure_for:
        return None
    return (cost * rule.percent / 100).quantize(CENT)


def security_of(case: Case, permit: Permit) -> Security:
    """The register's figure stands until a posting is recorded here, so none is counted twice."""
    rule = case.rulebook.on(permit.issued_on or case.today).security
    movements = events_on(case, permit, *MOVEMENTS)

    def total(event: str) -> Decimal:
        return sum((dollars(each.amount) for each in movements if each.type == event), NOTHING)

    posted = [(each.amount, each.through) for each in movements if each.type == "security_posted"]
    if not posted and permit.security_held is not None:
        posted = [(permit.security_held, permit.security_expires_on)]
    current = [dollars(amount) for amount, end in posted if end is None or end >= case.today]
    ever = sum((dollars(amount) for amount, _ in posted), NOTHING)
    released, drawn = total("security_reduced"), total("security_drawn")
    balance = max(ever - released - drawn, NOTHING)
    held = min(balance, sum(current, NOTHING))
    required = _required(case, permit, movements, bool(posted))
    if movements and movements[-1].type == "security_released":
        released, required, held, balance = released + balance, NOTHING, NOTHING, NOTHING
    own = [each for each in movements if each.type == "security_posted" and each.permit]
    own_amounts = (dollars(each.amount) for each in own if (each.through or date.max) >= case.today)
    is_pooled = any(each.type == "security_posted" and not each.permit for each in movements)
    return Security(
        citation=rule.citation if rule else "",
        required=required,
        held=held,
        shared=max(held - sum(own_amounts), NOTHING) if is_pooled else NOTHING,
        released=released,
        drawn=drawn,
        lapsed=balance - held,
        on_record=bool(posted),
        movements=tuple(movements),
    )


def _required(case: Case, permit: Permit, movements: list[Event], posted: bool) -> Decimal | None:
    rule = case.rulebook.on(permit.issued_on or case.today).security
    if rule is None:
        return None
    if rule.optional and permit.security_agreed is not None:
        return dollars(permit.security_agreed)
    if reductions := [each for each in movements if each.type == "security_reduced"]:
        return with_margin(case, permit, dollars(reductions[-1].remaining_cost))
    if permit.estimated_cost is None or (
        rule.optional and not (posted or permit.security_required)
    ):
        return None
    upkeep = dollars(permit.maintenance_cost) if rule.with_maintenance else NOTHING
    return with_margin(case, permit, dollars(permit.estimated_cost) + upkeep)
