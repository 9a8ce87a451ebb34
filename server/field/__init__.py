"""The tablet app: static files that speak to the API, and the worker that keeps them offline."""
