"""Items in a run: which files are read together, and what becomes of each."""
