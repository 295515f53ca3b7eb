"""Private: the `libner` command, installed as `libner_cli`."""
