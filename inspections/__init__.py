"""Every decision, as pure functions of the facts, a rulebook and a moment."""
