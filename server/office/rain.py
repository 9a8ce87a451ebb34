"""Rain and its sources."""

from flask import Blueprint

pages = Blueprint("rain", __name__)
