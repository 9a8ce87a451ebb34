"""The siltwatch command."""
