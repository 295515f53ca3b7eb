"""Private: pages and a JSON API over index queries."""
