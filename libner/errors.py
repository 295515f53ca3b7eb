"""Errors whose message is a sentence for the user: what went wrong and what to do."""


class LibnerError(Exception):
    """The command could not run."""


class IndexBusyError(LibnerError):
    """Another run is writing to this index."""
