"""What a file's name says of its part in an item, and which files may therefore belong together."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

# A `form` or `packaging` is that only in an item; text is `extracted` wherever it lies.
Role = Literal["content", "record", "form", "extracted", "packaging"]

BAG_DECLARATION, BAG_RECORD = "bagit.txt", "bag-info.txt"
DSPACE_RECORD, DSPACE_LIST, DSPACE_HANDLE = "dublin_core.xml", "contents", "handle"
ISLANDORA_RECORDS = ("MODS.xml", "DC.xml")

_FEW_STEMS = 100
_IMAGE = r"\.(?:jpe?g|png|gif|jp2|tiff?)"
_OF_A_PAGE = re.compile(rf"OBJ{_IMAGE}|H?OCR\.\w+")
_ORIGINAL = r"\.(?:pdf|docx?|odt|rtf|pptx?|odp|xlsx?|epub|html?)"
_DATASTREAM = r"(?:^|(?<=[_-]))(?-i:{})"  # of Islandora, alone or after the object's name
_ENDINGS: dict[Role, list[str]] = {
    "packaging": [
        rf"{_ORIGINAL}(?:\.preview)?\.(?:jpg|png|webp)",
        r"_(?:files|reviews|scandata|metasource|toc)\.xml|_meta\.(?:sqlite|mrc)|_archive\.torrent",
        r"_(?:page_numbers|hocr_pageindex|events|scandata)\.json(?:\.gz)?|\.\w+_meta\.txt",
        r"^__ia_thumb\.jpg|^licen[cs]e(?:\.txt|_rdf|_text|_url)?|^foxml\.xml",
        _DATASTREAM.format("(?:TN|PREVIEW|MEDIUM_SIZE)") + _IMAGE,
        _DATASTREAM.format("(?:RELS-(?:EXT|INT)|TECHMD|FITS|POLICY|AUDIT)") + r"(?:\.rdf|\.xml)+",
    ],
    "extracted": [
        rf"{_ORIGINAL}\.txt",
        r"_(?:djvu\.(?:txt|xml)|abbyy(?:\.xml)?|c?hocr\.html|hocr_searchtext\.txt)(?:\.gz)?",
    ],
    "form": [
        r"_(?:bw|text)\.pdf|_(?:(?:orig_|raw_)?(?:jp2|jpg|tif)|images|daisy)\.(?:zip|tar)",
        _DATASTREAM.format("(?:FULL_TEXT|EXTRACTED_TEXT|TEXT|H?OCR|ALTO|PDFA?|JP2|JPG)") + r"\.\w+",
    ],
    "record": [
        rf"(?:{_ORIGINAL}|{_IMAGE})?(?:(?:^|[._-])(?:mods|q?dc|marc(?:xml)?|meta(?:data)?))?\.xml",
        r"\.mods|^dublin_core\.xml|^metadata_[\w.-]+\.xml",
    ],
    "content": [_DATASTREAM.format("OBJ") + r"(?:\.\w+)?", r"\.\w+(?:\.gz)?"],
}
_ENDING = re.compile(
    "(?=^|[._-]|(?<=[_-]))(?:{})\\Z".format(
        "|".join(f"(?P<{role}>{'|'.join(endings)})" for role, endings in _ENDINGS.items())
    ),
    re.IGNORECASE,
)


class Name(NamedTuple):
    stem: str  # shared by the files of one work; empty for one that speaks of its whole folder
    role: Role


@lru_cache(maxsize=1024)
def parse(name: str) -> Name:
    if not (ending := _ENDING.search(name)):
        return Name(name.casefold(), "content")
    role: Role = next(role for role in _ENDINGS if ending[role])
    stem = name[: ending.start()]
    return Name((stem if ending[0][0] in "._-" else stem[:-1]).casefold(), role)


def speaks_for_folder(name: str, folder: Path) -> bool:
    is_archive_org_record = name == f"{folder.name}_meta.xml"
    return is_archive_org_record or name.lower() == DSPACE_LIST or bool(_ENDING.match(name))


def _listing(folder: Path) -> tuple[list[str], list[str]]:
    """The names of its files and of its folders."""
    files, folders = list[str](), list[str]()
    try:
        with os.scandir(folder) as entries:
            for entry in entries:
                if entry.name.startswith((".", "~$")):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.name)
                elif entry.is_file() if not entry.is_symlink() else os.path.isfile(entry):  # noqa: PTH113
                    files.append(entry.name)
    except OSError:  # the scan reports it
        return [], []
    return sorted(files), sorted(folders)


def _is_bag(folder: Path) -> bool:
    return os.path.isfile(folder / BAG_DECLARATION)  # noqa: PTH113 (it bears any fault)


def is_page(folder: Path, names: Iterable[str]) -> bool:
    """Whether a folder with these files is laid out as a page of a book is in Islandora."""
    return folder.name.isdecimal() and any(map(_OF_A_PAGE.fullmatch, names))


def _is_page(folder: Path) -> bool:
    files, folders = _listing(folder) if folder.name.isdecimal() else ([], [])
    return not folders and BAG_DECLARATION not in files and is_page(folder, files)


def _has_record(folder: Path) -> bool:
    return any(os.path.isfile(folder / name) for name in ISLANDORA_RECORDS)  # noqa: PTH113


class Neighbourhoods:
    """Finds the files whose part in an item may depend on those that have changed."""

    def __init__(self, root: Path, enters: Callable[[Path], bool] = lambda _: True) -> None:
        self._root, self._enters = root, enters
        self._done: set[Path] = set()  # bags, books and pages

    def around(self, folder: Path, changed: Collection[str]) -> Iterator[list[Path]]:
        """Each list is a bag, a book, a folder, or the files of one stem. None is given twice."""
        upwards = (up for up in (folder, *folder.parents) if up.is_relative_to(self._root))
        if bag := next(filter(_is_bag, upwards), folder if BAG_DECLARATION in changed else None):
            if bag not in self._done:
                self._done.add(bag)
                yield self._files_under(bag)
            return
        if folder in self._done:
            return
        is_in_book = folder != self._root and _is_page(folder) and _has_record(folder.parent)
        is_in_book = is_in_book and not folder.is_symlink()  # which no listing gives
        whole = folder.parent if is_in_book else folder
        names, folders = _listing(whole)
        is_described = not {*names, *changed}.isdisjoint(ISLANDORA_RECORDS)
        inner = (whole / name for name in folders if is_described)
        if pages := [one for one in inner if self._enters(one) and _is_page(one)]:
            self._done.update([whole, *pages])
            yield [one / name for one in (whole, *pages) for name in _listing(one)[0]]
            return
        if any(speaks_for_folder(name, folder) for name in (*names, *changed)):
            yield [folder / name for name in names]
            return
        stems, families = {parse(name).stem for name in changed}, defaultdict[str, list[Path]](list)
        starts = tuple(stems) if len(stems) <= _FEW_STEMS else ""  # quicker than parsing each name
        for name in names:
            if name.casefold().startswith(starts) and (stem := parse(name).stem) in stems:
                families[stem].append(folder / name)
        yield from families.values()

    def _files_under(self, bag: Path) -> list[Path]:
        found, waiting = list[Path](), [bag]
        while waiting:
            folder = waiting.pop()
            files, folders = _listing(folder)
            found += (folder / name for name in files)
            inner = (folder / name for name in reversed(folders))
            waiting += (one for one in inner if self._enters(one) and not _is_bag(one))
        return found
