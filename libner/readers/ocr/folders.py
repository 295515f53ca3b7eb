"""The images and marked-up files of a folder, and the folders that hold the same pages."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache
from pathlib import Path

IMAGE_NAME = re.compile(r"\.(tiff?|png|jp[2xf]|j2[kc]|jpe?g|jpe)\Z", re.IGNORECASE)
MARKUP_NAME = re.compile(r"\.(xml|alto|mets|tei|hocr|x?html?)(\.gz)?\Z", re.IGNORECASE)

_BEST_FIRST = ("ti", "pn", "jp2", "jpx", "jpf", "j2", "jp")  # of one page's several forms
# Words in a name that tell a page's form, and not which page it is.
_FORM = re.compile(
    r"alto|h?ocr|page(xml)?|xml|x?html?|gz|gt|tei|(full)?text|txt|transcriptions?|images?|imgs?"
    r"|tiff?s?|jpe?gs?|jp2s?|pngs?|masters?|scans?|originals?|access|default|max|bin|facs(imiles?)?"
)
_NUMBERED = re.compile(
    r"(?P<series>.*?)(?<!\d)(?P<number>\d{1,18})(?:[ _-]?of[ _-]?\d+)?"
    r"(?P<side>[a-z]|[ _-]?(?:[rv]|recto|verso|front|back|cover|title|blank|left|right))?"
    r"(?P<rest>(?![a-z])\D*)"
)
_ENDS_IN_A_DAY = re.compile(r"(?<!\d)(1[5-9]|20)\d\d([-_.]?)(0[1-9]|1[0-2])\2[0-3]\d\Z")
_SIDES = {"front": "a", "left": "a", "back": "z"}


def essence(name: str) -> str:
    """What `0012.tif` shares with `PAGE_0012.alto.xml`, or `diary_tiff` with `diary-alto`."""
    words = re.findall(r"[^\W_]+", name.casefold())
    return " ".join(word for word in words if not _FORM.fullmatch(word))


def page_key(name: str) -> str:
    return essence(name) or name.casefold().partition(".")[0]


def stem_of(name: str) -> str:
    return name.casefold().rpartition(".")[0]


def _quality(name: str) -> tuple[int, str]:
    suffix = name.casefold().rpartition(".")[2]
    return next(at for at, start in enumerate(_BEST_FIRST) if suffix.startswith(start)), name


def series_of(stem: str) -> tuple[tuple[str, str], tuple[int, str]]:
    """What the pages of one work share, and this one's place among them."""
    match = None if _ENDS_IN_A_DAY.search(stem) else _NUMBERED.fullmatch(stem)
    if not match:
        return (stem, "/"), (0, "")
    side = (match["side"] or "").lstrip(" _-")
    return (match["series"], match["rest"]), (int(match["number"]), _SIDES.get(side, side))


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.leaders: dict[tuple[str, str], Path | None] = {}  # of `series`, as they are found
        self._files: list[str] = []
        self._folders: list[str] = []
        try:
            with os.scandir(path) as entries:
                for entry in entries:
                    if not entry.name.startswith((".", "~$")):
                        (self._folders if entry.is_dir() else self._files).append(entry.name)
        except OSError:
            pass  # the run reports a folder that cannot be listed

    @cached_property
    def images(self) -> dict[str, list[str]]:
        """By `page_key`, the best form first."""
        return _by_page(sorted(filter(IMAGE_NAME.search, self._files), key=_quality))

    @cached_property
    def markup(self) -> dict[str, list[str]]:
        """By `page_key`."""
        return _by_page(sorted(filter(MARKUP_NAME.search, self._files)))

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(self._files)

    @cached_property
    def forms(self) -> dict[str, list[str]]:
        """The images of each stem, the best first."""
        forms = defaultdict(list)
        for name in sorted(filter(IMAGE_NAME.search, self._files), key=_quality):
            forms[stem_of(name)].append(name)
        return dict(forms)

    @cached_property
    def series(self) -> dict[tuple[str, str], list[str]]:
        """The stems of each, in order."""
        series = defaultdict(list)
        for (key, _), stem in sorted((series_of(stem), stem) for stem in self.forms):
            series[key].append(stem)
        return dict(series)

    @cached_property
    def inner(self) -> dict[str, list[Path]]:
        """The folders in it, by `essence`."""
        inner = defaultdict(list)
        for name in sorted(self._folders):
            inner[essence(name)].append(self.path / name)
        return dict(inner)


def _by_page(names: list[str]) -> dict[str, list[str]]:
    found = defaultdict(list)
    for name in names:
        found[page_key(name)].append(name)
    return dict(found)


@lru_cache(maxsize=64)
def _listed(path: Path, modified: int) -> Folder:
    return Folder(path)


def folder_at(path: Path) -> Folder:
    try:
        return _listed(path, path.stat().st_mtime_ns)
    except OSError:
        return Folder(path)


def folders_alike(path: Path, root: Path) -> Iterator[Folder]:
    """This one, and those that hold its pages in another form, as `alto` does beside `images`."""
    yield (own := folder_at(path))
    yield from map(folder_at, own.inner.get("", ()))
    if root in path.parents:
        outer, shared = folder_at(path.parent), essence(path.name)
        yield from (folder_at(other) for other in outer.inner.get(shared, ()) if other != path)
        if not shared:
            yield outer
