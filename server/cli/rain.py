"""Commands for rain."""

import time
from datetime import timedelta

import click

from server.base.agency import Agency
from server.cli.options import with_agency
from server.worker.loop import POLL_EVERY_SECONDS
from server.worker.polling import poll_once
from weather.feeds.http import FeedError


@click.group()
def rain() -> None:
    """Rain data."""


@rain.command()
@with_agency
def poll(agency: Agency) -> None:
    """Fetch the airport gauges now, until every site's station has caught up."""
    if "iem" not in agency.settings.weather.feeds:
        click.echo('Nothing was fetched: "iem" is not among the feeds in siltwatch.toml.')
        return
    started, total = agency.now(), 0
    try:
        count = poll_once(agency, timedelta())
        while count is not None:
            total += count
            time.sleep(POLL_EVERY_SECONDS)
            count = poll_once(agency, agency.now() - started + timedelta(seconds=2))
    except FeedError as error:
        raise click.ClickException(str(error)) from None
    click.echo(f"Airport reports fetched: {total}")


COMMANDS = (rain,)
