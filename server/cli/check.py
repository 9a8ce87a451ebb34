"""`check`: audit one site from two files."""

import json
from datetime import datetime, time
from decimal import Decimal
from pathlib import Path
from zoneinfo import ZoneInfo

import click

from inspections.rulebook import Rulebook
from inspections.rulebook_file import bundled_rulebooks
from server.base.agency import read_rulebook, system_clock
from server.base.errors import UserError
from server.cli.check_text import as_text
from server.imports.audit import audit
from server.imports.logs import read_log
from server.imports.tables import MOST_RAIN_ROWS, naming, read_file, read_rows
from weather.formats.options import FileOptions
from weather.formats.recognise import read_gauge_rows
from weather.formats.times import in_utc, parse_when
from weather.readings import Unit

FILE = click.Path(path_type=Path)


@click.command()
@click.option(
    "--rulebook",
    "rulebook_name",
    required=True,
    metavar="NAME_OR_FILE",
    help="orfordville, rothschild, or a TOML file.",
)
@click.option("--rain", required=True, type=FILE, help="A gauge file: plain, USGS or IEM.")
@click.option("--log", type=FILE, help="The site's log. Without it no duties are listed.")
@click.option("--as-of", metavar="TIME", help="Local unless it has an offset. Default: now.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of tables.")
@click.option("--unit", type=click.Choice(["in", "mm"]), help="If the rain file does not name it.")
@click.option(
    "--tip",
    type=click.FloatRange(0.0001, 1),
    metavar="INCHES",
    help="The depth of one tip, for files that count tips.",
)
@click.option("--station", help="Which one, if the rain file holds several.")
@click.option("--timezone", metavar="ZONE", help="The zone of the rain file's bare times.")
@click.option(
    "--read-at", type=click.DateTime(["%H:%M"]), help="When a daily gauge is read. Default: 07:00."
)
@click.option(
    "--reset-minute", type=click.IntRange(0, 59), help="When an airport's hourly figure resets."
)
def check(
    rulebook_name: str,
    rain: Path,
    log: Path | None,
    as_of: str | None,
    as_json: bool,
    unit: Unit | None,
    tip: float | None,
    station: str | None,
    timezone: str | None,
    read_at: datetime | None,
    reset_minute: int | None,
) -> None:
    """Audit one site from a rain file and its log. Nothing is stored."""
    rulebook = _rulebook(rulebook_name)
    moment = _moment(as_of, rulebook)
    options = FileOptions(
        local_zone=rulebook.calendar.zone,
        zone=_zone(timezone) if timezone else None,
        unit=unit,
        station=station,
        tip=Decimal(str(tip)) if tip else None,
        read_at=read_at.time() if read_at else time(7),
        reset_minute=reset_minute,
    )
    with naming(rain):
        readings = read_gauge_rows(read_rows(read_file(rain), MOST_RAIN_ROWS), options)
    entries = []
    if log:
        with naming(log):
            entries = read_log(read_file(log), rulebook)
    result = audit(rulebook, readings, entries, moment)
    click.echo(json.dumps(result, indent=2) if as_json else as_text(result, has_log=bool(log)))


def _rulebook(name: str) -> Rulebook:
    bundled = bundled_rulebooks()
    if name.lower() in bundled:
        return bundled[name.lower()]
    if not Path(name).suffix and not Path(name).exists():
        choices = ", ".join(sorted(bundled))
        raise UserError(f'There is no rulebook "{name}". Name one of {choices}, or a TOML file.')
    return read_rulebook(Path(name))


def _moment(text: str | None, rulebook: Rulebook) -> datetime:
    """A bare date takes in the whole of that day."""
    if text is None:
        return system_clock().replace(microsecond=0)
    try:
        when = parse_when(text.strip())
    except ValueError as error:
        raise UserError(f"--as-of: {error}") from None
    if isinstance(when, datetime):
        return in_utc(when, rulebook.calendar.zone)
    return rulebook.calendar.end_of(when)


def _zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise UserError(f'--timezone: "{name}" is not a zone such as America/Chicago') from None
