"""The worker's threads, each repeating one step."""

import logging
import os
import sys
import threading
from collections.abc import Callable

from server.alerts.refresh import refresh_stale_sites
from server.base.agency import Agency
from server.worker.delivery import Postman, send_webhooks
from server.worker.polling import pollers
from server.worker.rain_watch import RainWatch

EVALUATE_EVERY_SECONDS = 1.0
WATCH_EVERY_SECONDS = 2.0
POST_EVERY_SECONDS = 2.0
PAUSE_AFTER_FAULT_SECONDS = 10.0

log = logging.getLogger(__name__)


def run_worker(agency: Agency) -> None:
    """Until standard input closes, which it does however the parent ends."""
    stop = threading.Event()

    def watch_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        stop.set()

    def evaluate() -> None:
        refresh_stale_sites(agency, lambda: not stop.is_set())

    threading.Thread(target=watch_parent, daemon=True).start()
    # Each service has its own thread, so that a slow one delays neither the other nor an alert.
    steps: list[tuple[Callable[[], object], float]]
    steps = [(poller.step, poller.pause) for poller in pollers(agency)]
    steps += [
        (RainWatch(agency).step, WATCH_EVERY_SECONDS),
        (Postman(agency).step, POST_EVERY_SECONDS),
        (lambda: send_webhooks(agency), POST_EVERY_SECONDS),
    ]
    for step, seconds in steps:
        threading.Thread(target=_repeat, args=(step, seconds, stop), daemon=True).start()
    _repeat(evaluate, EVALUATE_EVERY_SECONDS, stop)


def _repeat(step: Callable[[], object], seconds: float, stop: threading.Event) -> None:
    while not stop.is_set():
        try:
            step()
        except Exception:
            log.exception("The worker's step failed, and will be tried again.")
            stop.wait(PAUSE_AFTER_FAULT_SECONDS)
        stop.wait(seconds)
