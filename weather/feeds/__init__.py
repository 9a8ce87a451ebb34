"""Clients for the rain services."""
