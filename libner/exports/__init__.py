"""Private: formats over index queries."""
