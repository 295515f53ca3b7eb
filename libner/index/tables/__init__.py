"""The index's tables. A change here needs a migration, and new files in `schemas/`."""

from libner.index.tables import corrections, holdings, names
from libner.index.tables.columns import schema

__all__ = ["corrections", "holdings", "names", "schema"]
