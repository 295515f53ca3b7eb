"""An item is the files that a repository keeps for one object: its record, copies and packaging."""
