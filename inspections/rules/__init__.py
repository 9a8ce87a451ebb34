"""Each rule is a function from a case to its duties."""
