"""What some formats need to be told."""

from collections.abc import Callable
from dataclasses import dataclass


def _nothing(message: str) -> None:
    pass


@dataclass(frozen=True)
class ExportSettings:
    canvas: str | None = None  # annotations: a pattern for the URI of a page's IIIF canvas
    manifest: str | None = None  # annotations: a pattern for the path of a IIIF manifest
    max_subjects: int | None = None  # marcxml
    upgrade_alto: bool = False
    note: Callable[[str], None] = _nothing  # hears what is worth knowing
    fail: Callable[[str], None] = _nothing  # hears of a file that let the export down
