"""Preview a register against the record, and import all of it or nothing."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from inspections.permits import Standing, number_key
from inspections.register_rows import FIELDS, heading_key
from inspections.rulebook import Rulebook
from server.accounts.devices import Device
from server.alerts.refresh import refresh_stale_sites
from server.base.agency import Agency
from server.base.database import reading, writing
from server.base.errors import UserError
from server.compliance import desk, import_store, listings, sites
from server.compliance.listings import Scope
from server.imports.register_plan import OnRecord, Plan, Planner, numbers_named
from server.imports.registers import IGNORED, Register, read_register
from sync import journal

ACTIONS = ("added", "changed", "unchanged")
EVERY_SITE = "all"
MOST_CAUSES_SHOWN = 20


@dataclass(frozen=True, slots=True)
class Choices:
    rulebook: str
    mapping: Mapping[str, str] = field(default_factory=dict)
    """A field, or IGNORED, for each heading that the user has mapped."""
    sheet: str | None = None
    full: bool = True
    """The file lists every permit, so one that it lacks is missing from the register."""
    skip_refused: bool = False
    ask_register: bool = True
    """A column of the file may say which sites are under way."""


def require_rulebook(agency: Agency, name: str) -> Rulebook:
    if name not in agency.rulebooks:
        names = ", ".join(sorted(agency.rulebooks))
        raise UserError(f'There is no rulebook "{name}", only {names}.')
    return agency.rulebooks[name]


def read(agency: Agency, data: bytes, choices: Choices) -> Register:
    """Raises FileError."""
    require_rulebook(agency, choices.rulebook)
    for name in set(choices.mapping.values()) - {*FIELDS, IGNORED}:
        raise UserError(f'"{name}" is not a field; use {", ".join(FIELDS)} or {IGNORED}.')
    chosen = _by_key(choices)
    remembered = import_store.remembered_headings(agency.db)
    mapping = {key: name for key, name in remembered.items() if key not in chosen} | chosen
    register = read_register(data, mapping, choices.sheet)
    found = {heading_key(heading): name for heading, name in register.columns.items()}
    for heading, name in choices.mapping.items():
        if heading_key(heading) not in found:
            raise UserError(f'The file has no column "{heading}" to map.')
        if found[heading_key(heading)] != name:
            raise UserError(f"Two columns are mapped to {name}; choose one.")
    return register


def preview(agency: Agency, register: Register, choices: Choices) -> Plan:
    refresh_stale_sites(agency)
    with reading(agency.db):
        return _plan(agency, register, choices)


def carry_out(
    agency: Agency,
    device: Device,
    register: Register,
    choices: Choices,
    under_way: Collection[str] = (),
) -> Plan:
    """`under_way` has permit numbers, site names or EVERY_SITE."""
    if register.refused and not choices.skip_refused:
        raise UserError(f"{say_refusals(register)}\nNothing was imported.")
    refresh_stale_sites(agency)
    with writing(agency.db):
        plan = _plan(agency, register, choices)
        now = agency.rulebooks[choices.rulebook].calendar.iso(agency.now())
        if not choices.ask_register:
            plan.said_under_way.clear()
        began = {"type": "work_started", "under_way": True}
        records = [
            *(each for each in plan.sites.values() if not journal.with_key(agency.db, each["id"])),
            *plan.permits,
            *(desk.new_record("event", site, now, began) for site in _under_way(plan, under_way)),
        ]
        places = [_place(plan, record) for record in records]
        desk.enter(agency, device, records, places)
        import_store.remember_headings(agency.db, _by_key(choices), register.unusual)
    refresh_stale_sites(agency)
    return plan


def say_refusals(register: Register) -> str:
    causes = [cause for causes in register.refused.values() for cause in causes]
    more = len(causes) - MOST_CAUSES_SHOWN
    return "\n".join(causes[:MOST_CAUSES_SHOWN] + ([f"And {more} more."] if more > 0 else []))


def say_counts(plan: Plan) -> str:
    counts = report(plan)
    return ", ".join(f"{counts[name]} {name}" for name in (*ACTIONS, "refused"))


def report(plan: Plan) -> dict[str, Any]:
    counts = Counter(outcome["action"] for outcome in plan.outcomes)
    register = plan.register
    return {
        **{action: counts[action] for action in ACTIONS},
        "refused": len(register.refused),
        "missing_from_register": plan.missing,
        "columns": register.columns,
        "permits": plan.outcomes,
        "refusals": [cause for causes in register.refused.values() for cause in causes],
        "notes": register.notes,
    }


def _by_key(choices: Choices) -> dict[str, str]:
    return {heading_key(heading): name for heading, name in choices.mapping.items()}


def _place(plan: Plan, record: desk.Record) -> str:
    number = record["body"].get("number")
    if number is None:
        return f'The site "{plan.sites[record["site"].lower()]["body"]["name"]}"'
    listed = plan.register.permits.get(number_key(number))
    return f"Permit {number}" + (f", row {listed.rows[0]}" if listed else "")


def _under_way(plan: Plan, wanted: Collection[str]) -> set[str]:
    if EVERY_SITE in wanted:
        return set(plan.unstarted)
    listed = {number_key(each[key]) for each in plan.outcomes for key in ("number", "site_name")}
    for word in wanted:
        if number_key(word) not in listed:
            raise UserError(f'"{word}" is no permit number or site name in this register.')
    return plan.said_under_way | set(filter(None, numbers_named(plan, wanted).values()))


def _plan(agency: Agency, register: Register, choices: Choices) -> Plan:
    calendar, now = agency.rulebooks[choices.rulebook].calendar, agency.now()
    planner = Planner(
        register, _on_record(agency, choices.rulebook), choices.rulebook, calendar.iso(now)
    )
    return planner.make(choices.full, calendar.day_of(now))


def _on_record(agency: Agency, rulebook: str) -> OnRecord:
    db = agency.db
    rows = [
        row for row in sites.list_sites(db, desk.COMMAND_LINE.person) if row.rulebook == rulebook
    ]
    records = {row.id: desk.in_force(agency, row.id, row.id) for row in rows}
    records = {site: record for site, record in records.items() if not record.get("void")}
    stored = listings.every_page(lambda page: listings.list_permits(db, page), Scope(records))
    roots = {(each["site"], each["id"]) for each in stored}
    started = {each["site"] for each in stored if each["under_way"] or each["stabilized_at"]}
    # Stored results may lack a permit that arrived a moment ago, which must not be added twice.
    for row in rows:
        if row.id in records and (row.error or row.is_stale(agency.now())):
            accepted = journal.accepted_on(db, row.id)
            roots |= {(row.id, each.root) for each in accepted if each.kind == "permit"}
    permits = [desk.in_force(agency, site, root) for site, root in sorted(roots)]
    over = (Standing.CLOSED, Standing.DENIED, Standing.APPLIED, Standing.REVOKED)
    return OnRecord(
        sites=records,
        permits={
            number_key(each["body"]["number"]): each for each in permits if not each.get("void")
        },
        finished={number_key(each["number"]) for each in stored if each["status"] in over},
        started=started,
    )
