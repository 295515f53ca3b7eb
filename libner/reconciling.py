"""Ask a service of the Reconciliation API 0.2 who the index's names are."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any
from urllib.parse import quote

from sqlalchemy import Connection

from libner.errors import IndexBusyError
from libner.fetching import (
    Client,
    FetchError,
    Manners,
    Reply,
    StatusError,
    UnavailableError,
    without_credentials,
)
from libner.index import identifying
from libner.index.authorities_asking import Question, answered_records, keep_answers, open_questions
from libner.index.authorities_loading import delivery_to
from libner.index.database import open_for_run, open_index
from libner.names.authority_files.values import is_web_address, make_record
from libner.names.records import Record

_CANDIDATES = 5
_USUAL_BATCH, _LARGEST_BATCH = 10, 50
_MOST_REFUSALS_IN_A_ROW = 12  # it takes six to find the one name in a batch that a service fails on
_REFUSING_STATUSES = (400, 413, 414, 422)
_KINDS = {
    "PER": re.compile(r"person|people|\bhuman$|\bper\b|\bq5\b", re.IGNORECASE),
    "ORG": re.compile(r"organi[sz]ation|corporate|körperschaft|\borg\b", re.IGNORECASE),
    "LOC": re.compile(r"\bplace|location|geogra(?:ph|f)i|\bloc$", re.IGNORECASE),
}
# Wikidata's manifest names only the type of everything.
_WIKIDATA_TYPES = {"PER": "Q5", "ORG": "Q43229", "LOC": "Q2221906"}


@dataclass
class Reconciled:
    asked: int = 0
    matched: int = 0
    doubtful: int = 0
    unanswered: int = 0
    records: int = 0
    documents: int = 0
    stopped_by: FetchError | None = None


def _json_object(reply: Reply) -> dict[str, Any]:
    try:
        found = json.loads(reply.body)
    except (ValueError, RecursionError):
        found = None
    if not isinstance(found, dict):
        raise FetchError(reply.url, "did not answer in JSON, as a reconciliation service does")
    return found


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _kinds_of(service_type: Any) -> set[str]:
    """Ours that one of the service's types stands for."""
    words = service_type.values() if isinstance(service_type, dict) else [service_type]
    texts = [word for word in words if isinstance(word, str)]
    return {kind for kind, pattern in _KINDS.items() if any(map(pattern.search, texts))}


class _Service:
    def __init__(self, client: Client, url: str, types: Mapping[str, str | None]) -> None:
        self._client, self._url = client, url
        manifest = _json_object(client.get(url))
        space, versions = manifest.get("identifierSpace"), _listed(manifest.get("versions"))
        if not isinstance(space, str):
            raise FetchError(url, "gave no manifest of a reconciliation service: check the address")
        if versions and not {"0.1", "0.2"} & set(map(str, versions)):
            raise FetchError(url, "does not offer version 0.2 of the Reconciliation API")
        view = manifest.get("view")
        page = view.get("url") if isinstance(view, dict) else None
        is_prefix = space.endswith(("/", "#", "=")) and is_web_address(space)
        if is_prefix or not (isinstance(page, str) and "{{id}}" in page):
            page = space + "/" * (not is_prefix) + "{{id}}"
        self._template: str = page
        size = manifest.get("batchSize")
        self.batch = min(size, _LARGEST_BATCH) if type(size) is int and size > 0 else _USUAL_BATCH
        self._types = dict(_WIKIDATA_TYPES) if "wikidata.org/" in space else {}
        for offered in _listed(manifest.get("defaultTypes")):
            if len(kinds := _kinds_of(offered)) == 1 and isinstance(offered, dict):
                self._types.setdefault(kinds.pop(), str(offered.get("id", "")))
        self._types |= {kind: own for kind, own in types.items() if own}
        self._refusals = 0

    def answers(self, questions: Sequence[Question]) -> Iterator[dict[Question, list[Record]]]:
        """A batch that is refused is asked in halves. What gets no answer is left out."""
        try:
            yield self._ask(questions)
            self._refusals = 0
        except (StatusError, UnavailableError) as error:
            status = error.reply.status if isinstance(error, StatusError) else None
            self._refusals += 1
            may_be_ours = status in _REFUSING_STATUSES or "answered HTTP 500" in str(error)
            if not may_be_ours or self._refusals > _MOST_REFUSALS_IN_A_ROW:
                raise
            if half := len(questions) // 2:
                self.batch = min(self.batch, half) if status == 413 else self.batch
                yield from self.answers(questions[:half])
                yield from self.answers(questions[half:])

    def _ask(self, questions: Sequence[Question]) -> dict[Question, list[Record]]:
        queries = {
            f"q{number}": {"query": name, "limit": _CANDIDATES}
            | ({"type": self._types[kind]} if self._types.get(kind) else {})
            for number, (kind, name) in enumerate(questions)
        }
        reply = _json_object(self._client.post(self._url, {"queries": json.dumps(queries)}))
        results = (reply.get(key) for key in queries)
        return {
            question: self._records(question, result["result"])
            for question, result in zip(questions, results, strict=True)
            if isinstance(result, dict) and isinstance(result.get("result"), list)
        }

    def _records(self, question: Question, results: list[Any]) -> list[Record]:
        """The match, if there is just one; or else the candidates."""
        offered = [result for result in results if isinstance(result, dict)]
        matches = [result for result in offered if result.get("match") is True]
        is_sure = len(matches) == 1
        found = (self._record(question, one, is_sure) for one in matches or offered)
        return list(islice(filter(None, found), _CANDIDATES))

    def _record(self, question: Question, result: dict[str, Any], is_sure: bool) -> Record | None:
        kind, asked = question
        key, name, description = result.get("id"), result.get("name"), result.get("description")
        kinds = set[str]().union(*map(_kinds_of, _listed(result.get("type"))))
        if type(key) not in (str, int) or key == "" or not isinstance(name, str):
            return None
        if kinds and kind not in kinds and not self._types.get(kind):
            return None
        uri = str(key)
        if not is_web_address(uri):
            uri = self._template.replace("{{id}}", quote(uri, safe="/:", errors="replace"))
        return make_record(
            kind,
            [uri if is_web_address(uri) else uri.replace("://", ":")[:2000]],
            [name[:1000], asked],  # the name that was asked finds the record again
            description=description if isinstance(description, str) else None,
            is_doubtful=not is_sure,
        )


def _ask_all(
    index: Connection,
    name: str,
    service: _Service,
    questions: Iterator[Question],
    tally: Reconciled,
) -> None:
    silent = 0
    while batch := list(dict.fromkeys(islice(questions, service.batch))):
        before = tally.asked
        for answers in service.answers(batch):
            keep_answers(index, name, answers)
            firsts = [records[0] for records in answers.values() if records]
            tally.asked += len(answers)
            tally.doubtful += sum(record.is_doubtful for record in firsts)
            tally.matched += sum(not record.is_doubtful for record in firsts)
        tally.unanswered += len(batch) - (tally.asked - before)
        silent = 0 if tally.asked > before else silent + 1
        if silent > _MOST_REFUSALS_IN_A_ROW:
            raise FetchError(name, "has stopped answering the names that it is asked")


def reconcile(
    db: str,
    url: str,
    types: Mapping[str, str | None],
    limit: int | None,
    manners: Manners,
    say: Callable[[str], None],
) -> Reconciled:
    """`types` has ours that are to be asked, each with the service's own if the user gave that.

    The run's lock is held only to store the records, so that slow asking delays no nightly run.
    """
    name, tally = without_credentials(url.strip()), Reconciled()
    with open_for_run(db, create=False):
        pass
    with open_index(db) as index, Client(url, manners, say) as client:
        service = _Service(client, url, types)
        try:
            _ask_all(index, name, service, islice(open_questions(index, name, types), limit), tally)
        except FetchError as error:
            tally.stopped_by = error
    try:
        with open_for_run(db, create=False) as index:
            with delivery_to(index) as delivery:
                tally.records = delivery.take(
                    name, answered_records(index, name), lambda: "service"
                )
            tally.documents = identifying.identify(index)
    except IndexBusyError as error:
        raise IndexBusyError(f"{error} The answers are kept for the same command.") from error
    return tally
