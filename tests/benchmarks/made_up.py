"""Made-up sites and records. No site, person or reading here is real."""

import uuid
from datetime import timedelta

ITEMS = (
    *("silt_fence", "tracking_pad", "inlet_protection", "ditch_check"),
    *("stockpile", "sediment_trap", "dewatering", "seeding"),
)
SOUND = "Walked its length; in place, anchored and under half full."
FAULTY = "Undercut for about twelve feet at the low corner of the lot."
FINDINGS = (
    "Walked the perimeter and each outlet. No sediment has left the site, the road is clean and "
    "the inlets drain freely. Grading goes on at the north end; the south lots are seeded and "
    "mulched. Topsoil is piled inside the fence, away from the ditch. The crew was reminded to "
    "use the tracking pad, and to sweep the road before leaving each day."
)


def new_id(chance):
    return str(uuid.UUID(int=chance.getrandbits(128), version=4))


def record(chance, kind, site, at, **body):
    record_id = site if kind == "site" else new_id(chance)
    when = at.isoformat(timespec="seconds")
    return {"id": record_id, "kind": kind, "site": site, "at": when, "body": body}


def founding(chance, site, number, at, permittee, station):
    """The site and its permit."""
    place = {"latitude": 44 + number % 100 / 100, "longitude": -90 + number // 100 / 100}
    body = {"name": f"Made-up site {number}", "rulebook": "rothschild", "disturbed_acres": 2}
    term = {"issued_on": str(at.date()), "expires_on": str(at.date() + timedelta(days=730))}
    return [
        record(chance, "site", site, at, **body, **place, permittees=[permittee], station=station),
        record(chance, "permit", site, at, number=f"MADE-UP-{number}", **term),
    ]


def inspection(chance, site, at, fault=None):
    """About 1.5 KB. `fault` is the item that it finds in need of repair."""
    checks = [
        {"item": item, "condition": "needs_repair", "note": FAULTY}
        if item == fault
        else {"item": item, "condition": "ok", "note": SOUND}
        for item in ITEMS
    ]
    body = {"phase": "rough grading", "findings": FINDINGS, "weather": "Overcast, 55 F"}
    return record(chance, "inspection", site, at, **body, work_active=True, checks=checks)


def occasional_fault(chance):
    return chance.choice(ITEMS) if chance.random() < 0.08 else None
