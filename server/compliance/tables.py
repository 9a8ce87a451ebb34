"""The tables of sites and their results."""

from sqlite_utils import Database, Migrations

migrations = Migrations("compliance")


@migrations()
def create_sites_and_results(db: Database) -> None:
    db.execute("""
        CREATE TABLE sites (
            id TEXT PRIMARY KEY, name TEXT NOT NULL, rulebook TEXT NOT NULL, station TEXT,
            tracked_from TEXT NOT NULL, wants_rain INTEGER NOT NULL,
            changes INTEGER NOT NULL DEFAULT 0, revision INTEGER NOT NULL DEFAULT 0,
            stale_at TEXT NOT NULL DEFAULT '', error TEXT
        ) STRICT""")
    db.execute("CREATE INDEX sites_by_staleness ON sites (stale_at)")
    db.execute("CREATE INDEX sites_by_station ON sites (station)")
    db.execute("CREATE INDEX sites_in_error ON sites (id) WHERE error IS NOT NULL")
    db.execute("""
        CREATE TABLE site_permittees (
            site TEXT NOT NULL REFERENCES sites, email TEXT NOT NULL, PRIMARY KEY (site, email)
        ) STRICT, WITHOUT ROWID""")
    db.execute("CREATE INDEX sites_by_permittee ON site_permittees (email)")
    db.execute("""
        CREATE TABLE duties (
            site TEXT NOT NULL REFERENCES sites, id TEXT NOT NULL, rule TEXT NOT NULL,
            status TEXT NOT NULL, due_at TEXT NOT NULL, listed INTEGER NOT NULL,
            shown TEXT NOT NULL, storm TEXT, raised_by TEXT,
            PRIMARY KEY (site, id)
        ) STRICT""")
    db.execute("CREATE INDEX duties_by_deadline ON duties (due_at, id) WHERE listed")
    db.execute("CREATE INDEX duties_by_status ON duties (status, due_at, id) WHERE listed")
    db.execute("""
        CREATE TABLE discrepancies (
            site TEXT NOT NULL REFERENCES sites, id TEXT NOT NULL, at TEXT NOT NULL,
            shown TEXT NOT NULL, PRIMARY KEY (site, id)
        ) STRICT""")
