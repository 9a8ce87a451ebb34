"""Whether the server can still take records and raise alerts."""

import shutil
import time

from server.base.agency import Agency
from server.base.errors import UserError

LEAST_FREE_BYTES = 1024 * 1024


class Pulse:
    """When the worker last showed progress, on a clock that nobody can set."""

    def __init__(self) -> None:
        self.heard = False
        self._last = time.monotonic()

    def note(self) -> None:
        self.heard = True
        self._last = time.monotonic()

    def silent_seconds(self) -> float:
        return time.monotonic() - self._last


def require_health(agency: Agency, pulse: Pulse | None) -> None:
    """`pulse` is None where no worker is meant to run."""
    if shutil.disk_usage(agency.folder).free < LEAST_FREE_BYTES:
        raise UserError("The disk is full, so nothing can be stored.", "storage_unavailable")
    if pulse and (silent := pulse.silent_seconds()) > agency.settings.server.stall_seconds:
        raise UserError(
            f"The worker has stalled for {silent:.0f} seconds, so alerts may be late.",
            "worker_stalled",
        )
