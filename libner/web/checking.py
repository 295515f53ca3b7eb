"""The page on which a curator checks a random sample of sentences, and its form."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise
from random import Random
from typing import NamedTuple

import regex
from sqlalchemy import Connection, select
from starlette.exceptions import HTTPException
from starlette.responses import RedirectResponse, Response

from libner.errors import LibnerError
from libner.exports.checked import stream_checked
from libner.exports.sampling import Population, sentence_at
from libner.index import checked
from libner.index.checked import Name, Sentence
from libner.index.database import write_transaction
from libner.index.holdings import all_collections
from libner.index.search import SearchQuery
from libner.index.tables import runs
from libner.index.types import entity_types
from libner.stamps import digest_of
from libner.web import labels
from libner.web.accuracy import precision_and_recall
from libner.web.answers import Answer
from libner.web.rendering import page
from libner.web.visit import Fields, Visit

_LISTED = 10  # checked sentences on a page
_BESIDE = 200  # characters of context that are shown
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_PIECE = regex.compile(rf"(?:(?!{_UNSPACED})[\p{{L}}\p{{N}}]\p{{M}}*)+|(?=[^\s\p{{C}}])\X")
_NAME = re.compile(r"([0-9]{1,6})-([0-9]{1,6}):([^,]+)")


class Piece(NamedTuple):
    """The least that a curator can mark."""

    start: int
    end: int
    gap: str  # before it
    text: str


def _pieces(sentence: Sentence) -> list[Piece]:
    text, names = sentence.text, (*sentence.found, *(sentence.names or ()))
    edges, pieces = sorted({edge for name in names for edge in name[:2]}), list[Piece]()
    for match in _PIECE.finditer(text):
        inside = edges[bisect_right(edges, match.start()) : bisect_right(edges, match.end() - 1)]
        for start, end in pairwise([match.start(), *inside, match.end()]):
            gap = text[pieces[-1].end if pieces else 0 : start]
            pieces.append(Piece(start, end, gap, text[start:end]))
    return pieces


def _written(names: Sequence[Name]) -> str:
    return ",".join(f"{start}-{end}:{kind}" for start, end, kind in names)


def _types(index: Connection, sentence: Sentence) -> list[str]:
    own = (name.type for name in (*sentence.found, *(sentence.names or ())))
    return labels.in_type_order([*entity_types(index), *own])


def _names_sent(index: Connection, form: Fields, sentence: Sentence) -> list[Name]:
    names, types = list[Name](), _types(index, sentence)
    for written in filter(None, form.text("names").split(",")):
        if not (match := _NAME.fullmatch(written)) or match[3] not in types:
            raise LibnerError(f"A name is written as 0-4:PER, with one of {', '.join(types)}.")
        name = Name(int(match[1]), int(match[2]), match[3])
        is_in_place = (names[-1].end if names else 0) <= name.start < name.end <= len(sentence.text)
        if not (is_in_place and _PIECE.search(sentence.text, name.start, name.end)):
            raise LibnerError("Names must lie in the sentence, in order and apart.")
        names.append(name)
    return names


def _state(sentence: Sentence) -> str:
    return digest_of(sentence.id, sentence.found, sentence.checked)


def _runs(sentence: Sentence) -> list[tuple[str, str | None]]:
    """Its text in stretches, each with its type if it is a name."""
    text, at, stretches = sentence.text, 0, list[tuple[str, str | None]]()
    for start, end, kind in sentence.names or ():
        stretches += [(text[at:start], None), (text[start:end], kind)]
        at = end
    return [*stretches, (text[at:], None)]


def _to_check(index: Connection, sentence: Sentence) -> Answer:
    before, after = sentence.before[-_BESIDE:], sentence.after[:_BESIDE]
    seen = {"sentence": sentence.id, "document": sentence.document, "start": sentence.start}
    return {
        "own": sentence,
        "before": re.sub(r"^\S{0,30}", "…", before) if before != sentence.before else before,
        "after": re.sub(r"\S{0,30}\Z", "…", after, count=1) if after != sentence.after else after,
        "pieces": _pieces(sentence),
        "names": _written(sentence.found if sentence.names is None else sentence.names),
        "types": _types(index, sentence),
        "seen": [*seen.items(), ("state", _state(sentence)), ("collection", sentence.collection)],
    }


def _scores(verdicts: Sequence[checked.Verdict]) -> Answer:
    pairs = [(one.found, one.names) for one in verdicts if one.names is not None]
    types = labels.in_type_order(name.type for pair in pairs for own in pair for name in own)
    return {
        "checked": len(pairs),
        "passed": len(verdicts) - len(pairs),
        "scores": [(kind, *precision_and_recall(pairs, kind)) for kind in (*types, None)],
    }


class Checker:
    """It remembers each collection's slots until the next run, since listing them takes a while."""

    def __init__(self) -> None:
        self._populations: dict[str, tuple[str, Population]] = {}

    def _population(self, index: Connection, collection: str) -> Population:
        last_run = index.execute(select(runs).order_by(runs.c.id.desc()).limit(1)).first()
        stamp = repr((last_run, all_collections(index)))
        known = self._populations.get(collection)
        if not known or known[0] != stamp:
            known = stamp, Population(index, SearchQuery(collections=(collection,), public=True))
            self._populations[collection] = known
        return known[1]

    def _next(self, index: Connection, collection: str, done: int) -> Sentence | None:
        """Reloading gives the same one, so that nobody picks the easy sentences."""
        drawn = self._population(index, collection).draw(index, Random(f"{collection} {done}"))
        return next((one for one in drawn if not checked.is_kept(index, one.id)), None)

    def check(self, visit: Visit, index: Connection) -> Answer:
        return self._view(index, visit.fields)

    def _view(self, index: Connection, fields: Fields) -> Answer:
        counts = checked.counts(index)
        names = [one.name for one in all_collections(index) if not one.restricted]
        collection = fields.text("collection") or (names[0] if len(names) == 1 else None)
        answer: Answer = {"collection": collection, "refusal": None}
        answer["collections"] = [(name, counts.get(name, 0)) for name in names]
        if not collection:
            return answer
        verdicts, paging = checked.verdicts(index, collection), fields.paging(_LISTED)
        sentence = checked.open_sentence(index, fields.text("sentence"))
        sentence = sentence or self._next(index, collection, len(verdicts))
        listed = checked.latest(index, collection, _LISTED + 1, (paging["page"] - 1) * _LISTED)
        return (
            answer
            | _scores(verdicts)
            | {
                "sentence": sentence and _to_check(index, sentence),
                "latest": [(one, _runs(one)) for one in listed[:_LISTED]],
                "page": paging["page"],
                "has_more": len(listed) > _LISTED,
            }
        )

    def take(self, visit: Visit, form: Fields) -> Response:
        try:
            with visit.index() as index, write_transaction(index):
                _carry_out(index, form)
        except HTTPException as error:
            if error.status_code == 503:
                raise
            with visit.index() as index:
                values = self._view(index, Fields(form.kept("collection", "sentence")))
            return page(visit, "check", values | {"refusal": error.detail}, error.status_code)
        return RedirectResponse(visit.url("check", form.kept("collection")), 303)


def _carry_out(index: Connection, form: Fields) -> None:
    action, key = form.required("action"), form.required("sentence")
    if action not in ("keep", "pass", "forget"):
        raise LibnerError("The action must be keep, pass or forget.")
    if action == "forget":
        checked.forget(index, key)
        return
    place = form.required("document"), form.number("start", least=0) or 0
    sentence = checked.open_sentence(index, key) or sentence_at(index, *place)
    if not sentence or sentence.id != key:
        raise HTTPException(409, "Since that page was shown, its text has changed or been closed.")
    names = _names_sent(index, form, sentence) if action == "keep" else None
    if sentence.checked and sentence.names == names:  # as after a double click
        return
    if _state(sentence) != form.text("state"):
        what = "been checked already" if sentence.checked else "been given other names"
        raise HTTPException(409, f"Since that page was shown, its sentence has {what}.")
    checked.keep(index, sentence, names)


def download_checked(visit: Visit) -> Response:
    with visit.index() as index:
        lines = "".join(stream_checked(index, "doccano", visit.fields.all("collection"), True))
    headers = {"Content-Disposition": 'attachment; filename="libner-checked.jsonl"'}
    return Response(lines, headers=headers, media_type="application/x-ndjson")
