"""The page that a reader means by what they type."""

import re
from collections.abc import Sequence

from libner.printing import is_time
from libner.web.answers import Answer

_WORD_FOR_PAGE = re.compile(r"\A(?:page|pg|pp?|folio|fol|f|at)\W*(?=\d)|\A(?:page|p\.) ")
_TIME = re.compile(r"(?:(\d{1,3}):)?(\d{1,3}):(\d\d)", re.ASCII)


def _bare(label: str) -> str:
    """The same for "60", "[60]" and "p. 60"."""
    return _WORD_FOR_PAGE.sub("", label.casefold().strip("[]() .")).strip().lstrip("0")


def _seconds(written: str) -> int | None:
    if not (time := _TIME.fullmatch(written)):
        return None
    return 3600 * int(time[1] or 0) + 60 * int(time[2]) + int(time[3])


def page_called(typed: str, pages: Sequence[Answer], near: int | None = None) -> Answer | None:
    """By its printed number, or else by its place in the file. Where several have that number,
    asking again from one of them, at the offset `near`, gives the next."""
    if cues := [page for page in pages if is_time(page["label"])]:
        if (wanted := _seconds(typed.removeprefix("at "))) is None:
            return None
        begun = [cue for cue in cues if (_seconds(cue["label"]) or 0) <= wanted]
        return begun[-1] if begun else cues[0]
    found = (
        [page for page in pages if page["label"] == typed]
        or [page for page in pages if page["label"] and _bare(page["label"]) == _bare(typed)]
        or [page for page in pages if str(page["page"]) == _bare(typed)]
    )
    shown = [page for page in pages if near is not None and page["start"] <= near][-1:]
    if shown and shown[0] in found:
        return found[(found.index(shown[0]) + 1) % len(found)]
    return found[0] if found else None
