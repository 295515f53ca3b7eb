"""Sentences of an index for a labelling tool: drawn at random, or the most doubtful."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from heapq import heapify, heappop, heappush, nlargest
from itertools import groupby, islice
from pathlib import Path
from random import Random
from typing import Any, NamedTuple
from unicodedata import normalize

import regex
from sqlalchemy import Connection

from libner.errors import LibnerError
from libner.exports.conll import TaggedWord, fit_for_training, note_untagged, tagged_sentences
from libner.exports.output import output_path, write_stream
from libner.exports.sampling import Population, context_of
from libner.exports.tasks import WRITERS, Task, task_of
from libner.index.checked import Sentence
from libner.index.database import open_index
from libner.index.exported import WholeDocument, whole_documents
from libner.index.lookup import types_by_key
from libner.index.search import SearchQuery
from libner.index.types import BUNDLED_TYPES, type_named
from libner.names.english import TITLES
from libner.names.spellings import name_of

_CALENDAR = """monday tuesday wednesday thursday friday saturday sunday january february march
    april may june july august september october november december jan feb aug sept oct nov dec"""
_NO_NAMES = TITLES | {"esq", "messrs", *_CALENDAR.split()}
# Each doubt runs from 0 to 1. The weights say how often such a sign goes with a mistake.
_OTHER_TYPE_ELSEWHERE, _TAGGED_ELSEWHERE, _CAPITAL = 0.8, 0.6, 0.15
_UNASKED_TYPE = 0.3  # an unsure name of another type may be of the one that is asked for

Sentences = Iterable[Iterable[str]]  # a document, in words

_WITH_CAPITAL_NOUNS = {"de", "lb", "gsw"}  # languages in which a capital tells nothing
_FEWEST_WORDS, _MOST_WORDS = 4, 80
_LEAST_LEGIBLE = 0.75
_MOST_PARTS = 3  # that another cutter makes of one of our sentences
_LOWER_CASE_WORD = regex.compile(r"(?<!\p{L})\p{Ll}{3,}")
_PART = r"(?:\p{Lu}\p{Ll}*|(?:Ma?c|D[ae]|L[ae])\p{Lu}\p{Ll}+|\p{Ll}+|\p{Lu}+)"
_WELL_FORMED = regex.compile(
    rf"""[aAIO&£$] | (?:\p{{L}}\.)+ | \d[\d,.:/]{{0,8}}(?:st|nd|rd|th|[sd])?
    | [àáåæèéeiouôyавиксоуяАВИКСОУЯÀÈÉEUY] | \p{{L}}{{1,6}}['’] | \p{{Lo}}[\p{{Lo}}\p{{Lm}}\p{{M}}]*
    | ['’]\p{{L}}{{1,2}} | (?=\p{{L}}.){_PART}(?:[-'’]{_PART})*\.?""",
    regex.VERBOSE,
)
_PUNCTUATION = regex.compile(r"""[-–—,.;:!?()"'‘’“”«»„¿¡。，、；：！？（）「」《》·،।]+""")
# Labelling tools disagree on the offsets that follow these.
_MISCOUNTED = regex.compile(r"[\r\n]")

_SHORTLIST = 10  # candidates kept for each that is wanted
_WEIGHTS = (1, 0.5, 0.25)  # of a sentence's greatest doubts; a list of names earns no more
_CROWDING = 0.25  # what each further sentence of a document loses
_PHRASE = 4  # words


def write_tasks(
    db: str,
    format: str,
    output: Path | None,
    query: SearchQuery,
    *,
    count: int,
    doubtful: bool,
    types: Sequence[str],
    skip: Sequence[Path],
    read_labelled: Callable[[Path], Iterable[Sentences]],
    note: Callable[[str], None],
) -> None:
    output, skip = output_path(output), [path.expanduser() for path in skip]
    if output and output.exists() and any(map(output.samefile, filter(Path.exists, skip))):
        raise LibnerError(f"{output} holds your labels: give --output another file.")
    labelled = _labelled_sentences(document for path in skip for document in read_labelled(path))
    with open_index(db) as connection:
        kinds = {type_named(connection, kind) for kind in types}
        take = _doubtful if doubtful else _at_random
        lack = "No other has a doubt that these lack." if doubtful else "There are no more."

        def pieces() -> Iterator[str]:  # lazy, so that a bad --output is refused before the work
            chosen = take(connection, query, _Wanted(format, count, kinds, labelled), note)
            sources = len({task.source["document"] for task in chosen})
            shortfall = f" {lack}" * (len(chosen) < count)
            yield from WRITERS[format](chosen)
            note(f"Sentences: {len(chosen):,}. Documents: {sources:,}.{shortfall}")
            if format == "label-studio" and (added := _added_types(chosen)):
                note(f"Add to your project's labelling configuration: {', '.join(added)}.")

        write_stream(connection, db, pieces(), output)


class _Wanted(NamedTuple):
    format: str
    size: int
    types: Collection[str]  # none means all
    labelled: Collection[str]  # the letters of the sentences to leave out


def _at_random(
    connection: Connection, query: SearchQuery, wanted: _Wanted, note: Callable[[str], None]
) -> list[Task]:
    population = Population(connection, query)
    note_untagged(population.untagged, note)
    fresh = (
        task_of(one, (name for name in one.found if name.type in (wanted.types or [name.type])))
        for one in population.draw(connection, Random(0))
        if _keeps_offsets(wanted.format, one) and _letters(one.text) not in wanted.labelled
    )
    return list(islice(fresh, wanted.size))


def _doubtful(
    connection: Connection, query: SearchQuery, wanted: _Wanted, note: Callable[[str], None]
) -> list[Task]:
    documents = fit_for_training(whole_documents(connection, query), note)
    found = (_candidates(connection, one, wanted.types, wanted.labelled) for one in documents)
    chosen = choose(
        (filter(partial(_keeps_offsets, wanted.format), own) for own in found), wanted.size
    )
    tasks = []
    for one in chosen:
        context = context_of(connection, *(one.source[key] for key in ("document", "start", "end")))
        tasks.append(
            Task(one.text, one.words, {"doubt": one.doubts[0].text, **one.source, **context})
        )
    return tasks


class Suspect(NamedTuple):
    """A mention, or capitalised words that are none."""

    key: str
    text: str
    type: str | None = None
    score: float = 1.0
    has_telling_capital: bool = False


def _suspects(
    text: str, words: Sequence[TaggedWord], ordinary: Collection[str], capitals_tell: bool
) -> Iterator[Suspect]:
    """`ordinary` are the words that the document also has in lower case."""

    def is_loose(word: TaggedWord) -> bool:
        plain = word.text.lower().rstrip(".")
        if word.mention or not word.text[0].isupper() or len(plain) < 3:
            return False
        return plain not in _NO_NAMES and plain not in ordinary

    first = next((word for word in words if word.text[0].isalpha()), None)
    for (mention, loose), group in groupby(words, lambda word: (word.mention, is_loose(word))):
        if mention and mention["source"] == "model":
            written, kind = mention["text"], mention["type"]
            yield Suspect(name_of(written, kind).key, written, kind, mention["score"])
        elif loose:
            run = list(group)
            written = text[run[0].start : run[-1].end]
            tells = capitals_tell and run[-1] is not first and not written.isupper()
            yield Suspect(name_of(written, "LOC").key, written, has_telling_capital=tells)


def _doubt(suspect: Suspect, tagged_as: Counter[str], types: Collection[str]) -> float:
    """`tagged_as` counts the name's mentions in the index. No `types` means all."""
    is_asked = not types or suspect.type in types
    against = sum(
        count
        for kind, count in tagged_as.items()
        if kind != suspect.type and (is_asked or kind in types)
    )
    if suspect.type is None:
        own, other = _CAPITAL * suspect.has_telling_capital, _TAGGED_ELSEWHERE
        share = against / (tagged_as.total() + 1)
    else:
        # At a score of a half, another reading is as likely as this one.
        own = min(1, 2 * (1 - suspect.score)) * (1 if is_asked else _UNASKED_TYPE)
        other, share = _OTHER_TYPE_ELSEWHERE, against / (tagged_as.total() or 1)
    return own + (1 - own) * other * share


class Doubt(NamedTuple):
    size: float
    key: str
    text: str


class Candidate(NamedTuple):
    text: str
    words: list[TaggedWord]  # with only those mentions that are to be checked
    source: dict[str, Any]
    doubts: list[Doubt]  # one for each name, the greatest first
    ease: float  # up to 1, for a short and legible sentence


def _letters(words: Iterable[str]) -> str:
    """The same however a file cuts its words and stores its accents."""
    return "".join(filter(str.isalnum, normalize("NFKD", "".join(words)))).casefold()


def _labelled_sentences(documents: Iterable[Sentences]) -> set[str]:
    found: set[str] = set()
    for sentences in documents:
        own = list(map(_letters, sentences))
        sizes = range(1, _MOST_PARTS + 1)
        found.update("".join(own[at : at + n]) for at in range(len(own)) for n in sizes)
    return found


def _ease(words: Sequence[TaggedWord]) -> float:
    """0 for scraps, run-on tables and OCR debris."""
    solid = [word.text for word in words if not _PUNCTUATION.fullmatch(word.text)]
    if sum(word[0].isalpha() for word in solid) < _FEWEST_WORDS or len(solid) > _MOST_WORDS:
        return 0
    stray_marks = max(0, len(words) - 2 * len(solid))
    legible = sum(bool(_WELL_FORMED.fullmatch(word)) for word in solid) / (len(solid) + stray_marks)
    # A longer sentence has more doubts by chance, and is more work.
    return legible**4 / (1 + len(solid) / _MOST_WORDS) if legible >= _LEAST_LEGIBLE else 0


def _candidates(
    connection: Connection,
    document: WholeDocument,
    types: Collection[str],
    labelled: Collection[str],
) -> Iterator[Candidate]:
    whole, about = document.text, document.fields
    ordinary = {match[0] for match in _LOWER_CASE_WORD.finditer(whole)}
    capitals_tell = _WITH_CAPITAL_NOUNS.isdisjoint((about["language"] or "").split(","))
    found = []
    for words in tagged_sentences(document):
        text = whole[words[0].start : words[-1].end]
        own = list(_suspects(whole, words, ordinary, capitals_tell))
        is_open = own and not (_MISCOUNTED.search(text) or _letters(text) in labelled)
        if is_open and (ease := _ease(words)):
            found.append((text, words, own, ease))
    keys = {suspect.key for _, _, own, _ in found for suspect in own}
    tagged_as = types_by_key(connection, keys) if keys else {}
    source = {"document": about["id"], "collection": about["collection"], "path": about["path"]}
    source["record"] = about["record"] or ""
    for text, words, own, ease in found:
        rising = sorted(Doubt(_doubt(s, tagged_as[s.key], types), s.key, s.text) for s in own)
        if doubts := {one.key: one for one in rising if one.size > 0}:
            shown = [
                word._replace(mention=None)
                if types and word.mention and word.mention["type"] not in types
                else word
                for word in words
            ]
            place = {"start": words[0].start, "end": words[-1].end}
            greatest_first = sorted(doubts.values(), reverse=True)
            yield Candidate(text, shown, source | place, greatest_first, ease)


def _worth(candidate: Candidate, covered: Collection[str] = (), neighbours: int = 0) -> float:
    fresh = (doubt.size for doubt in candidate.doubts if doubt.key not in covered)
    total = sum(weight * size for weight, size in zip(_WEIGHTS, fresh, strict=False))
    return total * candidate.ease / (1 + _CROWDING * neighbours)


def _shortlist(documents: Iterable[Iterable[Candidate]], size: int) -> list[Candidate]:
    """The best sentence for each of the most doubtful names. No long book can fill it."""
    best: dict[str, tuple[float, Candidate]] = {}
    for document in documents:
        seen: set[str] = set()
        for candidate in sorted(document, key=_worth, reverse=True):
            name, worth = candidate.doubts[0].key, _worth(candidate, neighbours=len(seen))
            seen.add(name)
            if name not in best or worth > best[name][0]:
                best[name] = worth, candidate
            if len(best) > 2 * size:
                best = dict(nlargest(size, best.items(), key=lambda item: item[1][0]))
    return [candidate for _, candidate in nlargest(size, best.values(), key=lambda pair: pair[0])]


def _phrases(candidate: Candidate) -> set[tuple[str, ...]]:
    words = [word.text.casefold() for word in candidate.words if word.text[0].isalnum()]
    return {tuple(words[at : at + _PHRASE]) for at in range(max(1, len(words) - _PHRASE + 1))}


def choose(documents: Iterable[Iterable[Candidate]], count: int) -> list[Candidate]:
    """The most useful first. Each is judged by what it adds to those before it."""
    shortlist = _shortlist(documents, _SHORTLIST * count)
    waiting = [(-_worth(candidate), at) for at, candidate in enumerate(shortlist)]
    heapify(waiting)
    chosen: list[Candidate] = []
    covered: set[str] = set()
    said: set[tuple[str, ...]] = set()
    taken: Counter[str] = Counter()
    while waiting and len(chosen) < count:
        promised, at = heappop(waiting)
        candidate = shortlist[at]
        document, phrases = candidate.source["document"], _phrases(candidate)
        # A notice that is printed every week is misread in a new way every week.
        if candidate.doubts[0].key in covered or 2 * len(phrases & said) > len(phrases):
            continue
        worth = _worth(candidate, covered, taken[document])
        if worth < -promised:  # worth only falls, so the rest need no second look yet
            heappush(waiting, (-worth, at))
            continue
        chosen.append(candidate)
        covered.update(doubt.key for doubt in candidate.doubts)
        said |= phrases
        taken[document] += 1
    return chosen


def _keeps_offsets(format: str, sentence: Candidate | Sentence) -> bool:
    """Label Studio counts an emoji as one character, as we do; doccano may count two."""
    return format != "doccano" or max(sentence.text) <= "\uffff"


def _added_types(tasks: Iterable[Task]) -> list[str]:
    """Those that the manual's configuration lacks. Label Studio would show them nameless."""
    return sorted({kind for one in tasks for _, _, kind in one.labels} - {*BUNDLED_TYPES})
