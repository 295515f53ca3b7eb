"""Private: the tables, their one writer, and queries."""
