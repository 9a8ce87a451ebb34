"""When an alert changes state. A duty has at most one alert, raised when its deadline passes."""

from enum import StrEnum

from inspections.duties import Duty, Status


class AlertState(StrEnum):
    ACTIVE = "active"
    ACKNOWLEDGED = "acknowledged"
    RESOLVED = "resolved"
    """The deadline was truly missed, and nothing is left to chase."""
    WITHDRAWN = "withdrawn"
    """The record now shows that nothing was missed."""


def next_state(current: AlertState | None, duty: Duty | None) -> AlertState | None:
    """`duty` is None once the facts no longer give rise to it. None back means no alert."""
    status = duty.status if duty else None
    if status is Status.LATE or (status is Status.MISSED and duty and duty.caught_up):
        return AlertState.RESOLVED
    if status is Status.MISSED:
        return current if current is AlertState.ACKNOWLEDGED else AlertState.ACTIVE
    if current is None:
        return None
    if status is Status.WAIVED and current is not AlertState.WITHDRAWN:
        return AlertState.RESOLVED
    return AlertState.WITHDRAWN
