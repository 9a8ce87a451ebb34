"""A notice's frozen evidence must be what its event in the journal vouches for."""

import hashlib
from collections.abc import Iterator

from sqlite_utils import Database


def check_notices(db: Database) -> Iterator[str]:
    if "notices" not in db.table_names():
        return
    rows = db.execute(
        "SELECT notices.id, CAST(evidence AS BLOB), "
        "iif(json_valid(content), json_extract(content, '$.body.evidence_sha256'), NULL) "
        "FROM notices LEFT JOIN records ON key = notices.id AND status = 'accepted' "
        "LEFT JOIN journal ON journal.position = arrival"
    )
    for notice, evidence, sealed in rows:
        if sealed is None:
            yield f"Notice {notice} has no event in the journal."
        elif hashlib.sha256(evidence).hexdigest() != sealed:
            yield f"The evidence of notice {notice} does not match its hash in the journal."
    # A device's event may name any hash, and so shows nothing about what was frozen.
    bare = db.execute(
        "SELECT key FROM records JOIN journal ON journal.position = arrival "
        "WHERE kind = 'event' AND status = 'accepted' AND key = root "
        "AND device = 'office' AND key NOT IN (SELECT id FROM notices) "
        "AND iif(json_valid(content), json_extract(content, '$.body.evidence_sha256'), NULL) "
        "IS NOT NULL"
    )
    for (notice,) in bare:
        yield f"The evidence of notice {notice} is missing."
