"""Import a file that a tablet saved."""

from pathlib import Path

import click

from server.base.agency import Agency
from server.base.errors import UserError
from server.cli.options import with_agency
from server.imports.outbox import import_outbox
from server.imports.tables import naming, read_file


@click.group()
def outbox() -> None:
    """Files saved by tablets."""


@outbox.command("import")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--whose", metavar="EMAIL", help="Refuse the file if it holds anyone else's records.")
@with_agency
def import_file(agency: Agency, file: Path, whose: str | None) -> None:
    """Enter a tablet's saved records and photos, as if it had synced."""
    with naming(file):
        data = read_file(file)
    try:
        result = import_outbox(agency, data, "command line", whose)
    except UserError as error:
        raise UserError(f"{file}: {error}") from None
    for (author, status), count in sorted(result.receipts.items()):
        click.echo(f"{author}: {count} {status}")
    click.echo(f"Photos: {result.photos}")
    for problem in result.problems:
        click.echo(problem)
