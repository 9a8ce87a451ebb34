"""Read-only checks of the journal, its index and the files. Each yields what is damaged."""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sqlite_utils import Database

from sync import journal
from sync.protocol import Status, usable_text

# What a damaged note or record can raise when it is taken apart.
_UNREADABLE = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


def check_chain(db: Database) -> Iterator[str]:
    expected, previous = 1, b""
    # As bytes, because damaged text may no longer be UTF-8.
    rows = db.execute(
        "SELECT position, CAST(entry AS BLOB), CAST(note AS BLOB), CAST(content AS BLOB) "
        "FROM journal ORDER BY position"
    )
    for position, entry, note, content in rows:
        texts = (_text(previous), _text(note), _text(content))
        if position != expected:
            yield f"Journal entries {expected} to {position - 1} are missing."
        elif journal.chain_hash(*texts) != _text(entry):
            yield f"Journal entry {position}{_naming(texts[2])} does not match its hash."
        expected, previous = position + 1, entry


def check_index(db: Database) -> Iterator[str]:
    """The `records` table must say of each record what the journal last said."""
    last_decisions: dict[str, int] = dict(
        db.execute(
            "SELECT json_extract(note, '$.decides'), max(position) FROM journal "
            "WHERE content IS NULL AND json_valid(note) GROUP BY 1"
        )
    )
    rows = db.query(
        "SELECT sent.position AS arrived, sent.entry, sent.note, sent.content, "
        "latest.note AS latest_note, records.* FROM journal AS sent "
        "LEFT JOIN records ON arrival = sent.position "
        "LEFT JOIN journal AS latest ON latest.position = records.position "
        "WHERE sent.content IS NOT NULL OR arrival IS NOT NULL"
    )
    for row in rows:
        try:
            fault = _index_fault(row, last_decisions.get(row["entry"], row["arrived"]))
        except _UNREADABLE:
            fault = "cannot be compared with the index of records"
        if fault:
            yield f"Journal entry {row['arrived']}{_naming(row['content'])} {fault}."


def stored_files(db: Database) -> Iterator[tuple[str, str]]:
    """The hash and the media type of each file that the server has acknowledged."""
    return iter(db.execute("SELECT sha256, media_type FROM files ORDER BY sha256"))


def file_fault(path: Path, sha256: str) -> str | None:
    try:
        with path.open("rb") as file:
            found = hashlib.file_digest(file, "sha256").hexdigest()
    except FileNotFoundError:
        return "is missing"
    except OSError as error:
        return f"cannot be read ({error.strerror})"
    return None if found == sha256 else "does not match its hash"


def describe_file(db: Database, sha256: str) -> str:
    query = "SELECT record FROM file_names WHERE sha256 = ? LIMIT 1"
    row = db.execute(query, [sha256]).fetchone()
    return f"Photo {sha256} (of record {row[0]})" if row else f"Photo {sha256}"


def last_entry_at(db: Database) -> str | None:
    """The server's time when the journal last grew."""
    row = db.execute(
        "SELECT coalesce(json_extract(note, '$.by.at'), json_extract(note, '$.origin[2]')) "
        "FROM journal WHERE json_valid(note) ORDER BY position DESC LIMIT 1"
    ).fetchone()
    return row[0] if row else None


def _index_fault(row: dict[str, Any], latest: int) -> str | None:
    if row["arrival"] is None:
        return "is missing from the index of records"
    record = json.loads(row["content"])
    author, device, received_at, _ = json.loads(row["note"])["origin"]
    status, code, message, stamp = json.loads(row["latest_note"])["verdict"]
    site = usable_text(record, "site")
    expected = {
        "position": latest,
        "key": journal.key_of(record, row["content"]),
        "site": site and site.lower(),
        "kind": usable_text(record, "kind"),
        "author": author,
        "device": device,
        "status": status,
        "code": code,
        "message": message,
    }
    wrong = [name for name, value in expected.items() if row[name] != value]
    if status == row["status"] == Status.ACCEPTED:
        stamp |= {"author": author, "device": device, "received_at": received_at}
        if json.loads(row["stamp"]) != stamp | {"entry": row["entry"], "root": row["root"]}:
            wrong.append("stamp")
    return f"differs from the index of records in its {', '.join(wrong)}" if wrong else None


def _text(stored: bytes | None) -> str:
    return (stored or b"").decode(errors="replace")


def _naming(content: str | None) -> str:
    try:
        record_id = usable_text(json.loads(content or ""), "id")
    except _UNREADABLE:
        return ""
    return f" (record {record_id})" if record_id else ""
