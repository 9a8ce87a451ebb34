"""Gauge files, given as rows of text and recognised by their content."""
