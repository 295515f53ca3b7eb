"""Private: the run, in which readers, tagger and index meet."""
