"""Rain and its sources."""

from server.api.routes import Routes

routes = Routes("rain", "Rain and its sources.")
