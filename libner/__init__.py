"""Index the people, places and organisations in a digital library's holdings.

The public interface is the `libner` command and what it stores. Every module of this package
is private, whatever its name, and may change in any release.
"""

__all__: list[str] = []
