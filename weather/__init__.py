"""Rain: readings, the feeds and files they come from, and the storms they make."""
