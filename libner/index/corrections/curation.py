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
from libner.index.corrections.effects import Effect, measuring
from libner.index.corrections.history import (
    last_change,
    list_corrections,
    list_undone,
    redo,
    try_writing,
    undo,
)
from libner.index.corrections.sheets import add_name_list, export_csv, import_csv
from libner.index.corrections.suggestions import SUGGESTION_COLUMNS, suggestions

__all__ = [
    "COLUMNS",
    "SUGGESTION_COLUMNS",
    "Effect",
    "Within",
    "WouldMergeError",
    "add_name_list",
    "add_names",
    "block",
    "describe",
    "dismiss",
    "export_csv",
    "import_csv",
    "last_change",
    "list_corrections",
    "list_undone",
    "measuring",
    "merge",
    "move",
    "redo",
    "reject",
    "rename",
    "retype",
    "set_authority",
    "split",
    "suggestions",
    "try_writing",
    "undo",
    "unlink",
]
