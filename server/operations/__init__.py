"""Backups, restores, checks and exports of a whole data folder."""
