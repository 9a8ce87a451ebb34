"""What has been fetched from the feeds, and how each is doing. Callers hold the transaction."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime

from sqlite_utils import Database

from weather.readings import Reading
from weather.stored_times import from_seconds, to_seconds


@dataclass(frozen=True, slots=True)
class Health:
    answered_at: datetime | None = None
    failing_since: datetime | None = None
    cause: str | None = None


def health(db: Database, feed: str) -> Health:
    query = "SELECT answered_at, failing_since, cause FROM feed_health WHERE feed = ?"
    answered, failing, cause = db.execute(query, [feed]).fetchone() or (None, None, None)
    return Health(
        from_seconds(answered) if answered else None,
        from_seconds(failing) if failing else None,
        cause,
    )


def note_answer(db: Database, feed: str, now: datetime) -> None:
    db.execute(
        "INSERT OR REPLACE INTO feed_health VALUES (?, ?, NULL, NULL)", [feed, to_seconds(now)]
    )


def note_failure(db: Database, feed: str, cause: str, now: datetime) -> None:
    db.execute(
        "INSERT INTO feed_health VALUES (?, NULL, ?, ?) ON CONFLICT DO UPDATE SET "
        "failing_since = coalesce(failing_since, excluded.failing_since), cause = excluded.cause",
        [feed, to_seconds(now), cause.encode(errors="replace").decode()],
    )


def radar_days(db: Database, cell: str) -> dict[date, datetime]:
    """When each day was last fetched."""
    rows = db.execute("SELECT day, fetched_at FROM radar_days WHERE cell = ?", [cell])
    return {date.fromisoformat(day): from_seconds(at) for day, at in rows}


def note_radar_day(db: Database, cell: str, day: date, now: datetime) -> None:
    values = [cell, day.isoformat(), to_seconds(now)]
    db.execute("INSERT OR REPLACE INTO radar_days VALUES (?, ?, ?)", values)


def save_forecast(db: Database, grid: str, periods: Sequence[Reading], now: datetime) -> None:
    """Kept apart from the readings, so that a forecast can never make a storm."""
    rows = [(to_seconds(each.start), to_seconds(each.end), each.depth) for each in periods]
    values = [grid, to_seconds(now), json.dumps(rows)]
    db.execute("INSERT OR REPLACE INTO forecasts VALUES (?, ?, ?)", values)


def forecast(db: Database, grid: str, fetched_since: datetime) -> list[Reading]:
    query = "SELECT periods FROM forecasts WHERE grid = ? AND fetched_at >= ?"
    row = db.execute(query, [grid, to_seconds(fetched_since)]).fetchone()
    return [
        Reading(from_seconds(start), from_seconds(end), depth)
        for start, end, depth in (json.loads(row[0]) if row else ())
    ]


def forecasts_fetched(db: Database) -> dict[str, datetime]:
    rows = db.execute("SELECT grid, fetched_at FROM forecasts")
    return {grid: from_seconds(at) for grid, at in rows}
