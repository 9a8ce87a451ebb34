"""Periods of a source that count as unknown, because somebody found their readings bad."""

import uuid
from dataclasses import dataclass
from datetime import datetime

from sqlite_utils import Database

from weather.stored_times import from_seconds, to_seconds


@dataclass(frozen=True, slots=True)
class Strike:
    id: str
    start: datetime
    end: datetime
    struck_at: datetime
    reason: str
    struck_by: str
    restored_reason: str | None
    restored_by: str | None


def add(
    db: Database,
    source: str,
    period: tuple[datetime, datetime],
    reason: str,
    by: str,
    now: datetime,
) -> str:
    strike = str(uuid.uuid4())
    db.execute(
        "INSERT INTO strikes VALUES (?, ?, ?, ?, ?, ?, ?, NULL, NULL, NULL)",
        [strike, source, *map(to_seconds, period), reason, by, to_seconds(now)],
    )
    return strike


def restore(db: Database, strike: str, reason: str, by: str, now: datetime) -> None:
    db.execute(
        "UPDATE strikes SET restored_reason = ?, restored_by = ?, restored_at = ? "
        "WHERE id = ? AND restored_at IS NULL",
        [reason, by, to_seconds(now), strike],
    )


def periods(db: Database, source: str) -> list[tuple[datetime, datetime]]:
    return [(each.start, each.end) for each in history(db, source) if not each.restored_by]


def history(db: Database, source: str) -> list[Strike]:
    rows = db.execute(
        "SELECT id, start, end, struck_at, reason, struck_by, restored_reason, restored_by "
        "FROM strikes WHERE source = ? ORDER BY start",
        [source],
    )
    return [
        Strike(strike, from_seconds(start), from_seconds(end), from_seconds(at), *rest)
        for strike, start, end, at, *rest in rows
    ]
