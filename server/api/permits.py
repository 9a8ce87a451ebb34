"""The permit record."""

from server.api.routes import Routes

routes = Routes("permits", "The permit record.")
