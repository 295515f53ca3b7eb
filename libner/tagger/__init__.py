"""Private: text to mentions. Knows nothing of files, Ray or SQL."""
