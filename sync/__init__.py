"""A journal that is never edited, and the push and pull that keep devices in step with it."""
