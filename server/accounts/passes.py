"""Secrets that stand for a person for a while, and are stored only as hashes."""

import hashlib
import secrets
from datetime import timedelta
from enum import Enum

from inspections.people import Person
from server.accounts.people import find_person
from server.base.agency import Agency
from server.base.database import to_stored, writing


class Purpose(Enum):
    """Each with how long it lasts."""

    SET_PASSWORD = timedelta(days=7)
    SIGN_IN = timedelta(days=14)


def new_secret() -> str:
    return secrets.token_hex(24)


def hash_secret(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def issue_pass(agency: Agency, person: Person, purpose: Purpose) -> str:
    secret, now = new_secret(), agency.now()
    with writing(agency.db):
        agency.db.execute("DELETE FROM passes WHERE expires_at < ?", [to_stored(now)])
        agency.db.execute(
            "INSERT INTO passes VALUES (?, ?, ?, ?)",
            [hash_secret(secret), purpose.name, person.email, to_stored(now + purpose.value)],
        )
    return secret


def holder_of(agency: Agency, secret: str, purpose: Purpose) -> Person | None:
    row = agency.db.execute(
        "SELECT email FROM passes WHERE secret_hash = ? AND purpose = ? AND expires_at >= ?",
        [hash_secret(secret), purpose.name, to_stored(agency.now())],
    ).fetchone()
    return find_person(agency, row[0]) if row else None


def end_pass(agency: Agency, secret: str) -> None:
    with writing(agency.db):
        agency.db.execute("DELETE FROM passes WHERE secret_hash = ?", [hash_secret(secret)])


def end_all_passes(agency: Agency, person: Person) -> None:
    with writing(agency.db):
        agency.db.execute("DELETE FROM passes WHERE email = ?", [person.email])


def server_key(agency: Agency, name: str) -> str:
    """A secret of this server's own, made on first use."""
    with writing(agency.db):
        agency.db.execute("INSERT OR IGNORE INTO server_keys VALUES (?, ?)", [name, new_secret()])
        row = agency.db.execute("SELECT secret FROM server_keys WHERE name = ?", [name]).fetchone()
    return str(row[0])
