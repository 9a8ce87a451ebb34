"""Keep one worker process running. As a thread, a busy worker would starve sync."""

import logging
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

RESTART_AFTER_SECONDS = 2
FINISH_WITHIN_SECONDS = 10

log = logging.getLogger(__name__)


@contextmanager
def worker_running(folder: Path) -> Iterator[None]:
    stop = threading.Event()
    keeper = threading.Thread(target=_keep_running, args=(folder, stop), daemon=True)
    keeper.start()
    try:
        yield
    finally:
        stop.set()
        keeper.join()


def _keep_running(folder: Path, stop: threading.Event) -> None:
    # -P keeps a folder called `server` in the working directory from shadowing ours.
    command = [sys.executable, "-P", "-m", "server.cli", "worker", "--data", str(folder)]
    while not stop.is_set():
        with subprocess.Popen(command, stdin=subprocess.PIPE) as worker:
            while worker.poll() is None and not stop.wait(0.2):
                pass
            try:
                worker.communicate(timeout=FINISH_WITHIN_SECONDS)
            except subprocess.TimeoutExpired:
                worker.kill()
        if not stop.wait(RESTART_AFTER_SECONDS):
            log.error("The worker ended with status %s. Starting it again.", worker.returncode)
