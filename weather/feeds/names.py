"""The feeds, in the order that a new site needs them."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class FeedName:
    title: str
    setting: str
    """The entry of `weather.feeds` that allows it."""


FEEDS = {
    "stations": FeedName("Nearest stations (NWS)", "nws"),
    "gauges": FeedName("Airport gauges (IEM)", "iem"),
    "stand_in": FeedName("Airport gauges (NWS, standing in)", "nws"),
    "radar": FeedName("Radar (IEM)", "radar"),
    "forecasts": FeedName("Forecasts (NWS)", "nws"),
}
