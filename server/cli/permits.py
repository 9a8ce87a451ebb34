"""Commands for the permit register and site logs."""

import click

COMMANDS: tuple[click.Command, ...] = ()
