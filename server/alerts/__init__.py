"""Alerts on missed deadlines, kept in step with the results."""
