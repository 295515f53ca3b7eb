"""Make, list and undo corrections. Each call is one transaction, and may come during a run."""

from libner.index.corrections.actions import (
    Within,
    WouldMergeError,
    add_names,
    block,
    dismiss,
    merge,
    move,
    reject,
    rename,
    retype,
    set_authority,
    split,
    unlink,
)
from libner.index.corrections.correction import COLUMNS, describe
from libner.index.corrections.history import list_corrections, undo
from libner.index.corrections.sheets import add_name_list, export_csv, import_csv
from libner.index.corrections.suggestions import SUGGESTION_COLUMNS, suggestions

__all__ = [
    "COLUMNS",
    "SUGGESTION_COLUMNS",
    "Within",
    "WouldMergeError",
    "add_name_list",
    "add_names",
    "block",
    "describe",
    "dismiss",
    "export_csv",
    "import_csv",
    "list_corrections",
    "merge",
    "move",
    "reject",
    "rename",
    "retype",
    "set_authority",
    "split",
    "suggestions",
    "undo",
    "unlink",
]
