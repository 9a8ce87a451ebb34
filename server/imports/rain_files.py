"""Load a gauge file into a site's own record of rain. The file itself is kept as evidence."""

import json
import uuid
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from datetime import timedelta

from inspections.people import Person, Side
from inspections.rulebook import Rulebook
from server.base.agency import Agency
from server.base.database import reading, to_stored, writing
from server.base.errors import UserError
from server.compliance import sites
from server.compliance.gauges import file_key
from server.compliance.sites import SiteRow
from server.imports.gauge_files import Answers, file_options, read_gauge_file
from weather import store
from weather.combining import laid_over, with_dry_spells_joined
from weather.formats.table import FileError
from weather.readings import Depth, Reading, Totals, add_up
from weather.storms import Storm, find_storms

PREVIEW_KEPT_FOR = timedelta(days=1)
# A daily gauge's row for today can be typed before its usual hour of reading.
MOST_AHEAD = timedelta(days=1)


@dataclass(frozen=True, slots=True)
class Upload:
    site: SiteRow
    name: str
    content: bytes
    sender: Person | None = None
    """None at the command line."""
    id: str | None = None


@dataclass(frozen=True, slots=True)
class Summary:
    rulebook: Rulebook
    format: str
    readings: list[Reading]
    totals: Totals
    storms: list[Storm]
    added: Depth
    """How the site's total changes. Negative where the file lowers earlier figures."""
    replaces: bool
    warning: str | None


def hold(agency: Agency, upload: Upload) -> str:
    """Keep an upload while its sender looks at the preview. A site has one for each sender."""
    with writing(agency.db):
        agency.db.execute(
            "DELETE FROM rain_files WHERE imported_at IS NULL "
            "AND (sent_at < ? OR (site = ? AND sent_by = ?))",
            [to_stored(agency.now() - PREVIEW_KEPT_FOR), upload.site.id, _sender(upload)],
        )
        return _insert(agency, upload)


def held(agency: Agency, person: Person, site: SiteRow, file: str) -> Upload:
    row = agency.db.execute(
        "SELECT name, content FROM rain_files "
        "WHERE id = ? AND site = ? AND sent_by = ? AND imported_at IS NULL",
        [file, site.id, person.email],
    ).fetchone()
    if row is None:
        raise UserError("That upload is already imported, or has expired.", "not_found")
    return Upload(site, row[0], row[1], person, file)


def load(
    agency: Agency,
    upload: Upload,
    answers: Answers,
    preview: bool = False,
    progress: Callable[[float], None] | None = None,
) -> Summary:
    """Raises FileError, and then nothing is stored."""
    db, site, now = agency.db, upload.site, agency.now()
    rulebook = agency.rulebooks.get(site.rulebook)
    if rulebook is None:
        raise UserError(f'Its rulebook "{site.rulebook}" is no longer in the data folder.')
    file = read_gauge_file(upload.content, file_options(answers, rulebook.calendar.zone, progress))
    known = [each for each in file.readings if each.depth is not None]
    if not known:
        raise FileError("none of its readings has a known depth")
    if known[-1].end > now + MOST_AHEAD:
        raise FileError(
            f"it runs to {rulebook.calendar.say(known[-1].end)}, which has not come yet; "
            "check its dates and the logger's clock"
        )
    # A lower reading on site cancels nothing by itself, so a permittee's file only fills gaps.
    permittees = sites.permittees_of(db, site.id)
    replaces = upload.sender is None or upload.sender.side_on(permittees) is Side.VILLAGE
    key = file_key(site.id)
    # Most of a long file is dry, and storing each such row would keep tablets waiting.
    known[1:] = with_dry_spells_joined(known[1:])
    with (reading if preview else writing)(db):
        before = store.as_measured(db, key, known[0].start, known[-1].end)
        known[0] = _as_first_stored(known[0], before)
        after = laid_over(known, before) if replaces else laid_over(before, known)
        if not preview:
            store.save_readings(db, key, after, now)
            sites.mark_changed(db, site.id)
            db.execute(
                "UPDATE rain_files SET imported_at = ?, answers = ? WHERE id = ?",
                [to_stored(now), json.dumps(asdict(answers)), upload.id or _insert(agency, upload)],
            )
    return Summary(
        rulebook=rulebook,
        format=file.format,
        readings=file.readings,
        totals=add_up(file.readings, file.readings[0].start, file.readings[-1].end),
        storms=find_storms(file.readings, rulebook.storm),
        added=sum(each.depth or 0 for each in after) - sum(each.depth or 0 for each in before),
        replaces=replaces,
        warning=file.warning,
    )


def _as_first_stored(first: Reading, before: list[Reading]) -> Reading:
    """A file's first row has no row before it, so an earlier file knows its period better."""
    for each in before:
        same_row = each.end == first.end or (not each.depth and each.start < first.end < each.end)
        if same_row and each.depth == first.depth:
            return replace(first, start=each.start)
    within = [
        each for each in before if first.start < each.end < first.end and each.depth is not None
    ]
    if not within:
        return first
    rest = max((first.depth or 0) - sum(each.depth or 0 for each in within), 0)
    return replace(first, start=within[-1].end, depth=rest)


def _insert(agency: Agency, upload: Upload) -> str:
    file = str(uuid.uuid4())
    name = "".join(filter(str.isprintable, upload.name))[-200:]
    agency.db.execute(
        "INSERT INTO rain_files VALUES (?, ?, ?, ?, ?, NULL, NULL, ?)",
        [file, upload.site.id, name, _sender(upload), to_stored(agency.now()), upload.content],
    )
    return file


def _sender(upload: Upload) -> str:
    return upload.sender.email if upload.sender else "command line"
