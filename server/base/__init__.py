"""The data folder: its settings, rulebooks and database."""
