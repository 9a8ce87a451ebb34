"""The words of Siltwatch's mail. It is plain text, so that no name can become markup."""

from collections.abc import Mapping, Sequence

from inspections.calendars import Calendar
from inspections.news import Topic
from server.alerts.outbox import Item

MOST_IN_FULL = 10
HEADINGS = {
    Topic.MISSED: "Missed",
    Topic.UNACKNOWLEDGED: "Missed, and not yet acknowledged",
    Topic.ASSIGNED: "Assigned to you",
    Topic.NO_RAIN_DATA: "No rain data",
    Topic.UNDONE: "Due again after more rain",
    Topic.OPENED: "Now due",
    Topic.REMINDER: "Due soon",
    Topic.RAIN_EXPECTED: "Heads-up",
    Topic.WITHDRAWN: "Withdrawn, not missed",
}


def news_letter(
    items: Sequence[Item], names: Mapping[str, str], calendar: Calendar, address: str
) -> tuple[str, str]:
    """Gives the subject and the body. Each duty is told once, under its gravest heading."""
    order = list(Topic)
    told: dict[tuple[str, str], Item] = {}
    for item in sorted(items, key=lambda each: (order.index(each.topic), names[each.site])):
        told.setdefault((item.site, item.about), item)
    first = next(iter(told.values()))
    site_count = len({site for site, _ in told})
    where = names[first.site] if site_count == 1 else f"{site_count} sites"
    one_thing = len({(each.topic, each.title) for each in told.values()}) == 1
    what = ": ".join(dict.fromkeys([HEADINGS[first.topic], first.title]))
    subject = f"{what}{'' if one_thing else ' and more'} at {where}"

    paragraphs, heading = [], None
    for index, item in enumerate(told.values()):
        if item.topic is not heading:
            heading = item.topic
            paragraphs.append(HEADINGS[heading].upper())
        due = f", due by {calendar.say(item.due_at)}" if item.due_at else ""
        lines = [f"{names[item.site]}: {item.title}{due}"]
        if index < MOST_IN_FULL:
            lines += [item.text, f"{address}/sites/{item.site}"]
        paragraphs.append("\n".join(lines))
    return subject, signed(paragraphs, address)


def password_letter(name: str, link: str, days: int, invited_by: str | None) -> tuple[str, str]:
    """For an invitation, or with no inviter a reset."""
    subject = "Your Siltwatch account" if invited_by else "Set a new Siltwatch password"
    why = (
        f"{invited_by} has given you an account in Siltwatch, which keeps erosion-control logs."
        if invited_by
        else "Somebody asked to reset your password. If it was not you, ignore this."
    )
    return subject, f"{name},\n\n{why}\n\nSet your password here within {days} days:\n{link}\n"


def signed(paragraphs: Sequence[str], address: str) -> str:
    return "\n\n".join([*paragraphs, f"-- \nSiltwatch, {address}"]) + "\n"
