"""The same records pushed to each server and pulled back, in alternating runs."""

import random
import tempfile
import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median

from tests.benchmarks import made_up
from tests.benchmarks.county import permittee_of
from tests.benchmarks.peers import pull_all
from tests.benchmarks.servers import encoded, timed

BATCH = 100
BETWEEN_VISITS = timedelta(days=3)
# Neither server's start-up is part of the race.
SETTLE_SECONDS = 2


@dataclass(frozen=True)
class Load:
    founding: list
    batched: list
    singles: list

    @property
    def bytes_each(self):
        return len(encoded(self.batched)) // len(self.batched)


def made_up_load(sites, inspections, singles):
    """Each batch is spread over as many sites as it can be, which is Siltwatch's worst case."""
    chance, count = random.Random(1), inspections + singles
    start = datetime.now(UTC) - BETWEEN_VISITS * (count // sites + 1)
    ids = [made_up.new_id(chance) for _ in range(sites)]
    founding = []
    for number, site in enumerate(ids):
        founding += made_up.founding(chance, site, number, start, permittee_of(number), "Z00")
    visits = []
    for number in range(count):
        at = start + BETWEEN_VISITS * (number // sites)
        fault = made_up.occasional_fault(chance)
        visits.append(made_up.inspection(chance, ids[number % sites], at, fault))
    return Load(founding, visits[:inspections], visits[inspections:])


def race(openers, load, runs, parent):
    """For each peer, the seconds that each measure took in each run. Every run starts empty."""
    seconds = {name: {} for name in openers}
    for _ in range(runs):
        for name, opener in openers.items():
            with tempfile.TemporaryDirectory(dir=parent) as folder, opener(Path(folder)) as peer:
                for measure, taken in _run(peer, load).items():
                    seconds[name].setdefault(measure, []).append(taken)
    return seconds


def _run(peer, load):
    _push_in_batches(peer, load.founding)
    time.sleep(SETTLE_SECONDS)
    pushing = timed(_push_in_batches, peer, load.batched)

    began = time.perf_counter()
    ids, cursor = pull_all(peer)
    pulling = time.perf_counter() - began
    assert sorted(ids) == sorted(each["id"] for each in (*load.founding, *load.batched))

    def pull_nothing():
        records, _, more = peer.pull(cursor)
        assert (records, more) == ([], False)

    return {
        "Push in batches of 100": pushing,
        "Full pull in pages of 1,000": pulling,
        "A pull with nothing new": median(timed(pull_nothing) for _ in load.singles),
        "A single push": median(timed(peer.push, [each]) for each in load.singles),
    }


def _push_in_batches(peer, records):
    for first in range(0, len(records), BATCH):
        peer.push(records[first : first + BATCH])
