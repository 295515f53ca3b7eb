"""Index the people, places and organisations in a digital library's holdings.

Only the names in `__all__` are public. Every module of this package is private, whatever its
name, and may change in any release.
"""

from typing import TYPE_CHECKING, Any

from libner.errors import IndexBusyError, LibnerError

if TYPE_CHECKING:
    from libner._api import annotate, curate, entities, search, tag

__all__ = ["IndexBusyError", "LibnerError", "annotate", "curate", "entities", "search", "tag"]


def __getattr__(name: str) -> Any:
    """Every command and worker imports this package, and few need what the functions import."""
    if name not in __all__:
        raise AttributeError(f"module 'libner' has no attribute '{name}'")
    from libner import _api

    return getattr(_api, name)
