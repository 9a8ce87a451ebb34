"""What goes back out to people and their systems."""
