"""The process that evaluates sites and polls the feeds."""
