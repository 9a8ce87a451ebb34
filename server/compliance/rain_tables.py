"""The tables that tie sites to their rain."""

from sqlite_utils import Migrations

migrations = Migrations("site_rain")
