"""Private: corpora, the training loop and scores."""
