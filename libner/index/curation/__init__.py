"""Make, list and undo corrections. Each call is one transaction, and may come during a run."""

from libner.index.curation.actions import (
    add_names,
    block,
    merge,
    reject,
    rename,
    retype,
    set_authority,
)
from libner.index.curation.correction import COLUMNS, describe
from libner.index.curation.history import list_corrections, undo
from libner.index.curation.sheets import add_name_list, export_csv, import_csv
from libner.index.curation.suggest import SUGGESTION_COLUMNS, suggestions

__all__ = [
    "COLUMNS",
    "SUGGESTION_COLUMNS",
    "add_name_list",
    "add_names",
    "block",
    "describe",
    "export_csv",
    "import_csv",
    "list_corrections",
    "merge",
    "reject",
    "rename",
    "retype",
    "set_authority",
    "suggestions",
    "undo",
]
