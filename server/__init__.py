"""Wiring and what faces people. No rule is decided here."""
