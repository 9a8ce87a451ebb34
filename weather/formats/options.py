"""What a user supplies because a file leaves it out."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import time, tzinfo
from decimal import Decimal

from weather.readings import Unit


@dataclass(frozen=True, slots=True)
class FileOptions:
    local_zone: tzinfo
    """The site's zone, for formats whose bare times are local."""
    zone: tzinfo | None = None
    """The zone that the user says the file's bare times are in."""
    unit: Unit | None = None
    station: str | None = None
    tip: Decimal | None = None
    read_at: time = time(7)
    reset_minute: int | None = None
    day_first: bool = False
    progress: Callable[[float], None] | None = None
    """Told, now and then, what share of the rows has been read."""
