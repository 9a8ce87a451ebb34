"""The tables of rain. Callers hold the write transaction."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta

from sqlite_utils import Database, Migrations

from weather.feeds.schedule import Coverage
from weather.metar import Report, hourly_readings
from weather.readings import Reading

# Enough reports to tell a station's reset minute, and whether it has a gauge at all.
CONTEXT = timedelta(days=30)

migrations = Migrations("weather")


@migrations()
def create_rain_tables(db: Database) -> None:
    db.execute("""
        CREATE TABLE airport_reports (
            station TEXT NOT NULL, at INTEGER NOT NULL, depth INTEGER,
            weather TEXT NOT NULL, text TEXT NOT NULL,
            PRIMARY KEY (station, at)
        ) STRICT, WITHOUT ROWID""")
    db.execute("""
        CREATE TABLE readings (
            source TEXT NOT NULL, start INTEGER NOT NULL, end INTEGER NOT NULL CHECK (end > start),
            depth INTEGER CHECK (depth >= 0), frozen INTEGER NOT NULL,
            stored_at INTEGER NOT NULL, superseded_at INTEGER
        ) STRICT""")
    db.execute(
        "CREATE UNIQUE INDEX current_readings ON readings (source, end) WHERE superseded_at IS NULL"
    )
    db.execute(
        "CREATE TABLE rain_sources (source TEXT PRIMARY KEY, version INTEGER NOT NULL) STRICT"
    )
    db.execute("""
        CREATE TABLE station_coverage (
            station TEXT PRIMARY KEY, start INTEGER NOT NULL, end INTEGER NOT NULL,
            polled_at INTEGER
        ) STRICT""")


def save_reports(
    db: Database, reports: Sequence[Report], now: datetime, reset_minute: int | None = None
) -> bool:
    """Keep one station's reports and work out their hours. True if its rain changed."""
    db.conn.executemany(
        "INSERT OR REPLACE INTO airport_reports VALUES (?, ?, ?, ?, ?)",
        [
            (each.station, _seconds(each.at), each.depth, each.weather, each.text)
            for each in reports
        ],
    )
    station = reports[0].station
    first, last = min(each.at for each in reports), max(each.at for each in reports)
    rows = db.execute(
        "SELECT at, depth, weather, text FROM airport_reports "
        "WHERE station = ? AND at BETWEEN ? AND ?",
        [station, _seconds(first - CONTEXT), _seconds(last + CONTEXT)],
    )
    context = [Report(station, _moment(at), *rest) for at, *rest in rows]
    hours = [
        hour
        for hour in hourly_readings(context, reset_minute)
        if first <= hour.end <= now and hour.start < last
    ]
    return save_readings(db, station, hours, now)


def save_readings(db: Database, source: str, readings: Sequence[Reading], now: datetime) -> bool:
    """Put ordered readings in place of those that end in their span. True if the rain changed.

    A figure that is replaced stays in the table, marked with when it was superseded.
    """
    if not readings:
        return False
    old = set(readings_between(db, source, readings[0].start, readings[-1].end))
    gone, new = old.difference(readings), set(readings).difference(old)
    db.conn.executemany(
        "UPDATE readings SET superseded_at = ? "
        "WHERE source = ? AND end = ? AND superseded_at IS NULL",
        [(_seconds(now), source, _seconds(each.end)) for each in gone],
    )
    db.conn.executemany(
        "INSERT INTO readings VALUES (?, ?, ?, ?, ?, ?, NULL)",
        [
            (
                source,
                _seconds(each.start),
                _seconds(each.end),
                each.depth,
                each.frozen,
                _seconds(now),
            )
            for each in sorted(new, key=lambda each: each.end)
        ],
    )
    changed = any(each.rain for each in gone | new)
    if changed:
        db.execute(
            "INSERT INTO rain_sources VALUES (?, 1) "
            "ON CONFLICT DO UPDATE SET version = version + 1",
            [source],
        )
    return changed


def version(db: Database, source: str) -> int:
    """A number that moves whenever the source's wet readings do."""
    row = db.execute("SELECT version FROM rain_sources WHERE source = ?", [source]).fetchone()
    return int(row[0]) if row else 0


def readings_between(db: Database, source: str, start: datetime, end: datetime) -> list[Reading]:
    """The readings that end in (start, end]."""
    return _select(db, source, "end > ? AND end <= ?", [_seconds(start), _seconds(end)])


def wet_readings(db: Database, source: str) -> list[Reading]:
    return _select(db, source, "depth > 0 AND NOT frozen", [])


def coverage(db: Database) -> dict[str, Coverage]:
    return {
        station: Coverage(_moment(start), _moment(end), _moment(polled) if polled else None)
        for station, start, end, polled in db.execute("SELECT * FROM station_coverage")
    }


def save_coverage(db: Database, station: str, held: Coverage) -> None:
    polled_at = _seconds(held.polled_at) if held.polled_at else None
    db.execute(
        "INSERT OR REPLACE INTO station_coverage VALUES (?, ?, ?, ?)",
        [station, _seconds(held.start), _seconds(held.end), polled_at],
    )


def _select(db: Database, source: str, condition: str, values: Iterable[int]) -> list[Reading]:
    rows = db.execute(
        "SELECT start, end, depth, frozen FROM readings "
        f"WHERE source = ? AND superseded_at IS NULL AND {condition} ORDER BY end",
        [source, *values],
    )
    return [
        Reading(_moment(start), _moment(end), depth, bool(frozen))
        for start, end, depth, frozen in rows
    ]


def _seconds(moment: datetime) -> int:
    return int(moment.timestamp())


def _moment(seconds: int) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
