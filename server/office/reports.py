"""Reports to print or download."""

from flask import Blueprint

pages = Blueprint("reports", __name__)
