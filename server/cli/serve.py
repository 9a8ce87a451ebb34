"""The server and its worker."""

import logging
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress

import click
from waitress.server import create_server

from server.accounts.address import address_of, note_address
from server.accounts.first_run import new_set_up_secret
from server.app import create_app
from server.base.agency import Agency
from server.base.errors import UserError
from server.cli.options import port_option, with_agency
from server.compliance.records import after_start
from server.worker.loop import run_worker
from server.worker.supervision import worker_running

THREADS = 8
# Above every limit of ours, so that the refusal is Siltwatch's own and names the limit.
LARGEST_REQUEST = 64 * 1024 * 1024


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@port_option
@with_agency
def serve(agency: Agency, host: str, port: int) -> None:
    """Run the server and its worker."""

    def announce(address: str) -> None:
        click.echo(f"Siltwatch is serving {agency.folder} at {address}")
        if secret := new_set_up_secret(agency):
            click.echo(
                f"Make the first supervisor's account here: {address_of(agency)}/set-up/{secret}"
            )

    run_server(agency, listen(host, port), announce)


@click.command(hidden=True)
@with_agency
def worker(agency: Agency) -> None:
    """The worker, which `serve` starts by itself."""
    _log_to_stderr()
    # Ctrl+C reaches the whole process group. The server then ends the worker in good order.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    run_worker(agency)


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except (OSError, TypeError, UnicodeError) as error:
        raise UserError(f"Cannot listen on {host} port {port}: {error}") from None


def run_server(
    agency: Agency, listener: socket.socket, announce: Callable[[str], None], demo: bool = False
) -> None:
    _log_to_stderr()
    after_start(agency)
    server = create_server(
        create_app(agency, demo),
        sockets=[listener],
        threads=THREADS,
        max_request_body_size=LARGEST_REQUEST,
        ident="siltwatch",
    )
    host, port = listener.getsockname()[:2]
    address = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    note_address(agency, address)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with worker_running(agency.folder), suppress(KeyboardInterrupt):
        announce(address)
        server.run()


def _log_to_stderr() -> None:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    # It warns whenever a request waits for a thread, which is routine when many tablets sync.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
