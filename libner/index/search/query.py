"""What a search asks for."""

import re
from dataclasses import dataclass, fields

from libner.dates import Dates, parse_dates
from libner.errors import LibnerError
from libner.index.bulk import storable
from libner.names.words import search_words, whole_words

MOST_WORDS = 64
MOST_CHARACTERS = 2000
MOST_VALUES = 50  # of one filter
_QUOTES = '"“”„«»「」『』'
_QUOTED_OR_BARE = re.compile(rf"[{_QUOTES}]([^{_QUOTES}]*)[{_QUOTES}]|([^\s，、；{_QUOTES}]+)")
_BAR = re.compile(r"(?:([0-9]{4})-([0-9]{4})|undated) (.+)", re.DOTALL)

Phrase = tuple[str, ...]


def _dates(given: object) -> Dates:
    written = str(given)  # Python callers give numbers and dates too
    is_year = re.fullmatch("[0-9]{3,4}", written)  # also 800, or 9999 for no end
    dates = Dates(written.zfill(4)) if is_year else parse_dates(written)
    if dates.doubt or not dates.first:
        raise LibnerError(
            f"Cannot search by the date '{written}' ({dates.doubt or 'it has no year'}): "
            "write it like 1865, 1865-04, 1865-04-14 or 1860s."
        )
    return dates


@dataclass(frozen=True)
class SearchQuery:
    """A document must pass every filter that is given, and match any one value of a list."""

    words: str = ""
    entities: tuple[str, ...] = ()  # as TYPE:NAME; here alone, all of them
    any_entities: tuple[str, ...] = ()
    not_entities: tuple[str, ...] = ()
    type: str | None = None
    date_from: str | None = None
    date_to: str | None = None
    collections: tuple[str, ...] = ()
    formats: tuple[str, ...] = ()
    creators: tuple[str, ...] = ()
    languages: tuple[str, ...] = ()
    min_score: float | None = None
    public: bool = False  # neither show nor search the text of restricted collections
    subjects_only: bool = False  # list the names that documents are about; it filters no document
    subjects: tuple[str, ...] = ()  # like `entities`, but not as a speaker or creator alone
    undated: bool = False
    timeline: str | None = None  # a bar of a name's: `1860-1869 TYPE:NAME` or `undated TYPE:NAME`

    def __post_init__(self) -> None:
        for field in fields(self):
            object.__setattr__(self, field.name, _tidy(getattr(self, field.name), field.default))
        if len(search_words(self.words)) > MOST_WORDS:
            raise LibnerError(f"A search takes at most {MOST_WORDS} words: leave some out.")
        if self.min_score is not None and not 0 <= self.min_score <= 1:
            raise LibnerError("The least score is a number from 0 to 1, such as 0.9.")
        first, last = self.period
        if first and last and first[: len(last)] > last:
            raise LibnerError(f"The period from {first} to {last} is empty: swap the two dates.")

    @property
    def period(self) -> tuple[str | None, str | None]:
        """Its first and last date in ISO form, each as precise as it was given."""
        end = _dates(self.date_to) if self.date_to else Dates()
        return _dates(self.date_from).first if self.date_from else None, end.last or end.first

    @property
    def bar(self) -> tuple[str, tuple[int, int] | None]:
        """The name in `timeline`, and its first and last year."""
        if not (match := _BAR.fullmatch(self.timeline or "")):
            raise LibnerError("Write a bar of a timeline like '1860-1869 PER:Mary Seacole'.")
        return match[3], (int(match[1]), int(match[2])) if match[1] else None

    @property
    def phrases(self) -> list[Phrase]:
        """A word is a phrase of one, and `AT&T` of two. A quote with no partner is left out."""
        parts = (quoted or bare for quoted, bare in _QUOTED_OR_BARE.findall(self.words))
        return list(dict.fromkeys(filter(None, (tuple(whole_words(part)) for part in parts))))

    @property
    def signs(self) -> str:
        """What was typed, if there is no word in it: `%` or `§` is sought as it stands."""
        return "" if self.phrases else self.words.strip(f"{_QUOTES} ") or self.words

    @property
    def is_everything(self) -> bool:
        return self == SearchQuery(public=self.public, subjects_only=self.subjects_only)


def _tidy(value: object, default: object) -> object:
    """A blank, as an empty form field sends it, is no filter; one value may stand for a list."""
    if default == ():
        listed = value if isinstance(value, list | tuple | set) else [value]
        values = tuple(dict.fromkeys(filter(None, (_tidy(one, None) for one in listed))))
        if len(values) > MOST_VALUES:
            raise LibnerError(f"A filter takes at most {MOST_VALUES} values: leave some out.")
        return values
    if isinstance(value, str):
        if len(value) > MOST_CHARACTERS:
            raise LibnerError(f"A search takes at most {MOST_CHARACTERS} characters: shorten it.")
        return storable(value).strip() or default
    return value or default
