"""A remote repository to a local folder."""
