"""The tables of rain."""

from sqlite_utils import Database, Migrations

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


@migrations()
def create_strikes_and_feed_tables(db: Database) -> None:
    db.execute("CREATE INDEX recent_rain ON readings (end) WHERE depth > 0")
    db.execute(
        "CREATE INDEX old_readings ON readings (source, end) WHERE superseded_at IS NOT NULL"
    )
    db.execute("""
        CREATE TABLE strikes (
            id TEXT PRIMARY KEY, source TEXT NOT NULL, start INTEGER NOT NULL, end INTEGER NOT NULL,
            reason TEXT NOT NULL, struck_by TEXT NOT NULL, struck_at INTEGER NOT NULL,
            restored_reason TEXT, restored_by TEXT, restored_at INTEGER
        ) STRICT""")
    db.execute("CREATE INDEX strikes_by_source ON strikes (source)")
    db.execute("""
        CREATE TABLE radar_days (
            cell TEXT NOT NULL, day TEXT NOT NULL, fetched_at INTEGER NOT NULL,
            PRIMARY KEY (cell, day)
        ) STRICT, WITHOUT ROWID""")
    db.execute("""
        CREATE TABLE forecasts (
            grid TEXT PRIMARY KEY, fetched_at INTEGER NOT NULL, periods TEXT NOT NULL
        ) STRICT""")
    db.execute("""
        CREATE TABLE feed_health (
            feed TEXT PRIMARY KEY, answered_at INTEGER, failing_since INTEGER, cause TEXT
        ) STRICT""")
