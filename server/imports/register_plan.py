"""What a register would change: the records to write, and a preview of them.

A permit keeps the row that it was last imported from, under `register`. Only what the register has
changed since then is amended, so importing it again never undoes a correction made here.
"""

import uuid
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from inspections.permits import Standing, name_key, number_key, standing_in_words
from inspections.register_rows import FIELDS
from server.compliance.desk import Record, amended, new_record
from server.imports.registers import Listed, Register

PERMIT_FIELDS = {
    **{name: name for name in ("number", "type", "status", "holder", "parcel", "issued_on")},
    **{name: name for name in ("expires_on", "closed_on", "building_permit_ends_on")},
    **{name: name for name in ("estimated_cost", "security_held", "security_expires_on")},
    "acres": "permitted_acres",
}
SAME_PLACE_DEGREES = 0.01
SITE_FIELDS = ("name", "address", "latitude", "longitude", "permittees")
OVER = (Standing.CLOSED, Standing.DENIED)
REASON = "The permit register changed."


@dataclass(frozen=True, slots=True)
class OnRecord:
    """One rulebook's sites and permits in force."""

    sites: Mapping[str, Record]
    permits: Mapping[str, Record]
    """By the key of the number."""
    finished: Collection[str]
    """The keys of permits that are closed or denied."""
    started: Collection[str]
    """The sites with work on record."""


@dataclass(slots=True)
class Plan:
    register: Register
    outcomes: list[dict[str, Any]] = field(default_factory=list)
    sites: dict[str, Record] = field(default_factory=dict)
    """Each site's record as it would then be."""
    permits: list[Record] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    unstarted: dict[str, list[str]] = field(default_factory=dict)
    """The sites that could be under way, with their permits' numbers."""
    said_under_way: set[str] = field(default_factory=set)


class Planner:
    def __init__(self, register: Register, known: OnRecord, rulebook: str, now: str) -> None:
        self.known, self.rulebook, self.now = known, rulebook, now
        self.plan = Plan(register, sites=dict(known.sites))
        self.places: dict[tuple[str, str], str] = {}
        for site, record in known.sites.items():
            self._index(site, record["body"])

    def make(self, full: bool, today: date) -> Plan:
        plan, register = self.plan, self.plan.register
        # By number, so that the order of the rows cannot decide which of them names a site.
        for key, listed in sorted(register.permits.items()):
            before = self.known.permits.get(key)
            site, changes = self._change(before, listed) if before else self._add(listed)
            action = "added" if before is None else "changed" if changes else "unchanged"
            number = listed.values["number"]
            plan.outcomes.append(
                {
                    "number": number,
                    "action": action,
                    "site_name": plan.sites[site]["body"]["name"],
                    "rows": listed.rows,
                    "changes": changes,
                    "contradictions": listed.contradictions,
                    "needs_coordinates": "latitude" not in plan.sites[site]["body"],
                }
            )
            if site not in self.known.started and not _is_over(listed.values):
                plan.unstarted.setdefault(site, []).append(number)
                if listed.values.get("under_way"):
                    plan.said_under_way.add(site)
        for key, permit in self.known.permits.items() if full else ():
            if key in register.permits or key in register.refused or key in self.known.finished:
                continue
            plan.missing.append(permit["body"]["number"])
            if "missing_since" not in permit["body"]:
                absent = {"missing_since": today.isoformat()}
                plan.permits.append(amended(permit, absent, "It is absent from the register."))
        return plan

    def _add(self, listed: Listed) -> tuple[str, list[str]]:
        values = listed.values
        site = self._site_for(values)
        body = {name: values[field] for field, name in PERMIT_FIELDS.items() if field in values}
        body |= {"imported": True, "register": values}
        if _is_over(values):
            body["imported_closed"] = True
        self.plan.permits.append(new_record("permit", site, self.now, body))
        self._update_site(site, {}, values)
        return site, []

    def _change(self, permit: Record, listed: Listed) -> tuple[str, list[str]]:
        body, values, site = permit["body"], listed.values, permit["site"].lower()
        last = body["register"] if isinstance(body.get("register"), dict) else {}
        # A column that this file lacks says nothing. A cell left blank clears its field.
        given = {*self.plan.register.columns.values(), *values}
        row = {name: each for name, each in last.items() if name not in given} | values
        differing = [name for name in FIELDS if _differs(row.get(name), last.get(name))]
        changes = {
            PERMIT_FIELDS[name]: row.get(name) for name in differing if name in PERMIT_FIELDS
        }
        said = [
            f"{FIELDS[name].label}: {last.get(name, 'blank')} to {row.get(name, 'blank')}"
            for name in differing
        ]
        if "missing_since" in body:
            said.append("It is back in the register")
        if said:
            changes |= {"register": row, "missing_since": None}
            self.plan.permits.append(amended(permit, changes, REASON))
            self._update_site(site, last, row)
        return site, said

    def _site_for(self, values: Mapping[str, Any]) -> str:
        name, address = name_key(values.get("name", "")), name_key(values.get("address", ""))
        parcel = values.get("parcel", "")
        wanted = [(name, address), (name, "unknown")] if name or address else [("parcel", parcel)]
        found = next((self.places[key] for key in wanted if key in self.places), None)
        if found and (address or not _is_elsewhere(self.plan.sites[found]["body"], values)):
            return found
        site = str(uuid.uuid4())
        label = f"Parcel {parcel}" if parcel else f"Permit {values['number']}"
        title = values.get("name") or values.get("address") or label
        body = {"name": title, "rulebook": self.rulebook, "imported": True}
        body |= {name: values[name] for name in ("address", "parcel") if name in values}
        self.plan.sites[site] = new_record("site", site, self.now, body)
        self._index(site, body)
        return site

    def _index(self, site: str, body: Mapping[str, Any]) -> None:
        name, address = name_key(body["name"]), name_key(body.get("address") or "")
        keys = [(name, address or "unknown"), (name, ""), ("", address or name)]
        if isinstance(body.get("parcel"), str) and body["parcel"]:
            keys.append(("parcel", body["parcel"]))
        for key in keys:
            self.places.setdefault(key, site)

    def _update_site(self, site: str, last: Mapping[str, Any], row: Mapping[str, Any]) -> None:
        """The register fills a site's gaps, and changes only what it supplied itself."""
        record = self.plan.sites[site]
        body = record["body"]
        targets = {name: name for name in SITE_FIELDS} | {"acres": "disturbed_acres"}
        changes = {
            target: row[name]
            for name, target in targets.items()
            if name in row
            and row[name] != body.get(target)
            and body.get(target) in (None, last.get(name))
        }
        if changes and record is self.known.sites.get(site):
            self.plan.sites[site] = amended(record, changes, REASON)
        else:
            body.update(changes)


def numbers_named(plan: Plan, wanted: Collection[str]) -> dict[str, str | None]:
    """The site that each permit number or site name stands for. None where it is not unstarted."""
    sites = {
        number_key(word): site
        for site, numbers in plan.unstarted.items()
        for word in (plan.sites[site]["body"]["name"], *numbers)
    }
    return {word: sites.get(number_key(word)) for word in wanted}


def _is_over(values: Mapping[str, Any]) -> bool:
    return "closed_on" in values or standing_in_words(values.get("status", "")) in OVER


def _differs(one: object, other: object) -> bool:
    if isinstance(one, str) and isinstance(other, str):
        return one.casefold() != other.casefold()
    return one != other


def _is_elsewhere(site: Mapping[str, Any], row: Mapping[str, Any]) -> bool:
    """With no address, a shared name such as "New warehouse" does not make two projects one."""
    if site.get("parcel") and row.get("parcel") and site["parcel"] != row["parcel"]:
        return True
    known = [name for name in ("latitude", "longitude") if site.get(name) and row.get(name)]
    return any(abs(site[name] - row[name]) > SAME_PLACE_DEGREES for name in known)
