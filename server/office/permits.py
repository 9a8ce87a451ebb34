"""The permit record."""

from flask import Blueprint

pages = Blueprint("permits", __name__)
