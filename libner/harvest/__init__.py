"""A remote repository to a local folder."""

import os
from pathlib import Path

STATE = ".libner-harvest"  # hidden, so that `annotate` passes over it
FEW_ITEMS = 10  # whose loss is no sign of a fault, even if they are most of a mirror


def is_in_mirror(folder: Path) -> bool:
    """Whether a harvest keeps it, which shows too that its disk is there."""
    return any(os.path.isdir(up / STATE) for up in (folder, *folder.parents))  # noqa: PTH112
