"""Uploads that resume. How far one has come is the size of its partial file."""

import uuid
from dataclasses import dataclass

from sqlite_utils import Database

from sync.files import Shelf
from sync.media import FileRefusedError
from sync.protocol import MOST_BYTES_PER_FILE

MOST_UNFINISHED = 50


@dataclass(frozen=True, slots=True)
class Upload:
    id: str
    author: str
    sha256: str
    length: int
    offset: int
    finished: bool


def begin(db: Database, shelf: Shelf, author: str, sha256: str, length: int, now: str) -> Upload:
    """An author's oldest unfinished uploads make way, so abandoned ones cannot fill the disk."""
    if length > MOST_BYTES_PER_FILE:
        raise FileRefusedError(
            "too_large", f"A file may be at most {MOST_BYTES_PER_FILE // 1024**2} MB."
        )
    if length == 0:
        raise FileRefusedError("unsupported_file", "The file is empty.")
    crowded = db.execute(
        "SELECT id FROM uploads WHERE author = ? AND NOT finished "
        "ORDER BY rowid DESC LIMIT -1 OFFSET ?",
        [author, MOST_UNFINISHED - 1],
    )
    for (old,) in crowded.fetchall():
        discard(db, shelf, old)
    upload = Upload(uuid.uuid4().hex, author, sha256, length, 0, False)
    db.execute(
        "INSERT INTO uploads VALUES (?, ?, ?, ?, ?, 0)", [upload.id, author, sha256, length, now]
    )
    shelf.partial(upload.id).parent.mkdir(exist_ok=True)
    shelf.partial(upload.id).touch()
    return upload


def find(db: Database, shelf: Shelf, upload: str, author: str) -> Upload | None:
    query = "SELECT sha256, length, finished FROM uploads WHERE id = ? AND author = ?"
    row = db.execute(query, [upload, author]).fetchone()
    if row is None:
        return None
    sha256, length, finished = row
    try:
        offset = length if finished else shelf.partial(upload).stat().st_size
    except FileNotFoundError:
        return None
    return Upload(upload, author, sha256, length, offset, bool(finished))


def mark_finished(db: Database, upload: str) -> None:
    db.execute("UPDATE uploads SET finished = 1 WHERE id = ?", [upload])


def discard(db: Database, shelf: Shelf, upload: str) -> None:
    db.execute("DELETE FROM uploads WHERE id = ?", [upload])
    shelf.partial(upload).unlink(missing_ok=True)


def discard_older(db: Database, shelf: Shelf, before: str) -> None:
    for (old,) in db.execute("SELECT id FROM uploads WHERE created_at < ?", [before]).fetchall():
        discard(db, shelf, old)
