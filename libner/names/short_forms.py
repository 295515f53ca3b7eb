"""Within one document, `Holmes` joins `Sherlock Holmes` when there is no other candidate."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from libner.documents import Mention
from libner.names import english
from libner.names.forenames import is_forename, other_forms
from libner.names.spellings import PERSON, Name, is_single

_MOST_NAMESAKES = 50  # beyond that the document is a directory, where nothing is short for anything
_FEW = 3  # mentions
_MOST_AFTER, _MOST_AROUND = 20, 4  # bare surnames to a full name, if it comes first and if not
_SIDE_BY_SIDE = 150  # characters
_DOMINANT = 8  # times as often as all its namesakes
_GENERATIONS = ("jr", "sr", "jun", "sen")
_MENS = english.MISTER | english.OFFICES
_WOMENS = english.MAIDENS | english.WIVES

_Starts = Mapping[Name, Sequence[int]]  # where each name stands, in order


class _Person:
    """The names in a document that have one key."""

    def __init__(self, names: _Starts) -> None:
        self.mentions = sum(map(len, names.values()))
        self.first_at = min(starts[0] for starts in names.values())
        self.name = min(names, key=lambda name: (name.spelling.isupper(), name.spelling))
        self.titles = {name.title for name in names}
        words = self.name.words
        self.words = words[:-1] if len(words) > 2 and words[-1] in _GENERATIONS else words
        self.is_wife = self.name.title in english.WIVES and (
            self.name.key.startswith(f"{self.name.title} ") or bool(self.name.in_english)
        )
        self.is_woman = bool(self.titles & _WOMENS) or (
            english.may_be_a_womans(words[0]) and not self.titles & (english.MISTER | english.RANKS)
        )

    def spells_out(self, other: "_Person") -> bool:
        """As `William Henry Seward` does `W. H. Seward`. John Adams is not John Quincy Adams."""
        short, full = other.name.words, self.name.words
        if len(short) == 2 < len(full) and all(len(word) == 1 for word in full[1:-1]):
            # A middle initial is often left out, but side by side it tells father from son.
            full = (full[0], full[-1])
            is_shorter = len(full[0]) > 1 and abs(self.first_at - other.first_at) > _SIDE_BY_SIDE
        else:
            is_shorter = short != full
        if short[1:] == full[1:] and short[0] in other_forms(full[0]):  # the commoner is kept
            is_shorter = (self.mentions, len(full[0])) > (other.mentions, len(short[0]))
            short = full
        return (
            is_shorter
            and len(short) == len(full)
            and self.is_wife == other.is_wife
            and all(part in (word, word[0]) for part, word in zip(short, full, strict=True))
            and not (other.titles & english.MISTER and self.is_woman)
            and not (other.titles & _WOMENS and not self.is_woman)
        )

    def has_surname(self, words: tuple[str, ...]) -> bool:
        return self.words[-len(words) :] == words

    def is_known_enough_for(self, short: tuple[str, ...], starts: Sequence[int]) -> bool:
        """Forenames are widely shared: one passing Joseph Lister does not claim every Joseph."""
        mentions = len(starts)
        if self.words == short:  # nor one Queen Mary every Mary
            return mentions <= _FEW * self.mentions
        if self.mentions == 1 and not self.has_surname(short):
            return mentions <= _FEW
        # Nor does a slip of the tagger claim a surname that the text was using all along.
        is_introduced = sum(start < self.first_at for start in starts) <= 1 + mentions / 5
        if is_forename(self.words[0]) or len(self.words[0]) == 1:
            return is_introduced or mentions <= _MOST_AFTER * self.mentions
        return mentions <= (_MOST_AFTER if is_introduced else _MOST_AROUND) * self.mentions**2

    def takes_over(self, short: Name, starts: Sequence[int]) -> bool:
        """A Dr. Grey who was there before a passing Edward Grey is another man. Miss Bennet is the
        eldest daughter, and it is her sisters who need a forename."""
        if short.title in english.MAIDENS and not self.is_woman:
            return False
        earlier = sum(start < self.first_at for start in starts) * self.has_surname(short.words)
        if short.title == "miss":
            return not earlier or len(starts) == 1
        return earlier < 2 or self.mentions > 1 or short.title in self.titles

    def answers_to(self, short: Name) -> bool:
        title, as_surname = short.title, self.has_surname(short.words)
        if title in _MENS or (title in english.RANKS and as_surname):
            return as_surname and not self.is_wife and (title in self.titles or not self.is_woman)
        if title in english.MAIDENS:
            return not self.is_wife and (self.is_woman or len(self.words[0]) == 1)
        if title:  # Mrs. Bennet is not Elizabeth Bennet, nor King John John Smith
            return title in self.titles
        return not self.is_wife


def _people(names: Iterable[Name], mentions: _Starts) -> list[_Person]:
    by_key: dict[str, dict[Name, Sequence[int]]] = defaultdict(dict)
    for name in names:
        by_key[name.key][name] = mentions[name]
    return [_Person(same) for same in by_key.values()]


def _join_initials(people: list[_Person]) -> dict[str, _Person]:
    """The fuller name for each key that has just one."""
    by_surname, joined = defaultdict(list), {}
    for person in people:
        by_surname[person.words[-1]].append(person)
    for family in by_surname.values():
        if 1 < len(family) <= _MOST_NAMESAKES:
            fullest = [one for one in family if not any(p.spells_out(one) for p in family)]
            for person in family:
                if len(fuller := [one for one in fullest if one.spells_out(person)]) == 1:
                    joined[person.name.key] = fuller[0]
                    fuller[0].titles |= person.titles
            for person in family:
                if fuller_one := joined.get(person.name.key):
                    fuller_one.mentions += person.mentions
                    fuller_one.first_at = min(fuller_one.first_at, person.first_at)
    return joined


def _without_strays(people: list[_Person]) -> list[_Person]:
    total = sum(person.mentions for person in people)
    return [p for p in people if p.mentions >= _DOMINANT * (total - p.mentions)] or people


def _join_singles(singles: _Starts, candidates: list[_Person]) -> dict[Name, _Person]:
    """`singles` have the same words, under one title or another or none."""
    joined, left = {}, []
    for name in filter(lambda name: name.title, singles):
        fitting = _without_strays([person for person in candidates if person.answers_to(name)])
        if len(fitting) == 1 and fitting[0].takes_over(name, singles[name]):
            joined[name] = fitting[0]
        else:
            left.append(name)
    bare = [name for name in singles if not name.title]
    if not bare or any(name.title in _MENS for name in left):
        return joined
    fitting = [person for person in candidates if person.answers_to(bare[0])]
    is_hers = bare[0].words[0] in english.WOMENS_FORENAMES
    # Lincoln is not Mrs. Lincoln, but Victoria may be Queen Victoria.
    fitting += _people((n for n in left if is_hers or n.title in english.RANKS), singles)
    fitting = _without_strays(fitting)
    is_family = not is_hers and any(name.title in _WOMENS for name in left)
    if len(fitting) == 1 and not (is_family and fitting[0].is_woman):
        joined.update(dict.fromkeys(bare, fitting[0]))
    return joined


def _is_run_together(person: _Person, singles: Mapping[tuple[str, ...], _Starts]) -> bool:
    """Two who were each named before, and once stand side by side."""
    return person.mentions == 1 and all(
        any(starts[0] < person.first_at for starts in singles.get((word,), {}).values())
        for word in person.words
    )


def full_names(persons: Mapping[Name, int]) -> dict[Name, Name]:
    """As `full_names_in`, from the number of each name's mentions alone."""
    return _full_names({name: [0] * count for name, count in persons.items()})


def full_names_in(named: Iterable[tuple[Mention, Name]]) -> dict[Name, Name]:
    """For each short form among a document's persons, the name that it stands for."""
    persons = defaultdict(list)
    for mention, name in named:
        if name.type == PERSON:
            persons[name].append(mention.start)
    return _full_names(persons)


def _full_names(persons: _Starts) -> dict[Name, Name]:
    singles: dict[tuple[str, ...], dict[Name, Sequence[int]]] = defaultdict(dict)
    longer = []
    for name, mentions in persons.items():
        if is_single(name.words):
            singles[name.words][name] = mentions
        elif "and" not in name.words and "&" not in name.words:
            longer.append(name)
    people = [one for one in _people(longer, persons) if not _is_run_together(one, singles)]
    fuller = _join_initials(people)
    joined = {name: fuller[name.key].name for name in longer if name.key in fuller}
    by_word = defaultdict(list)
    for person in people:
        if person.name.key not in fuller:
            for word in {person.words[0], person.words[-1]}:
                by_word[word].append(person)
    for words, same in singles.items():
        is_name = words and len(words[-1]) > 1 and words[-1] not in english.NO_SURNAMES
        if is_name and len(by_word[words[-1]]) <= _MOST_NAMESAKES:
            starts = [start for own in same.values() for start in own]
            own = [p for p in by_word[words[-1]] if p.words[:1] == words or p.has_surname(words)]
            for name, person in _join_singles(same, own).items():
                if person.is_known_enough_for(words, starts):
                    joined[name] = person.name
    return joined
