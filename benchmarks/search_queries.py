"""The work of `benchmarks.search`, which a peer's Python does too, with its own checkout."""

import hashlib
import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import cycle

from sqlalchemy import Connection, text

from benchmarks import synthetic
from libner.index.database import open_index
from libner.index.search import Results, SearchQuery, entity_details, search

try:
    from libner.index.lookup import top_entities
except ImportError:  # where the first release has it
    from libner.index.queries import top_entities

MOST_RUNS = 40
# The same counts as `libner entities --type PER --limit 20` gives, in their quickest form:
# SQLite needs only an index for it.
_GROUP_BY = text(
    "SELECT entity_id, count(*), count(DISTINCT document_id) FROM mentions "
    "JOIN spellings ON spellings.id = spelling_id WHERE type = 'PER' "
    "AND entity_id IS NOT NULL GROUP BY entity_id ORDER BY 2 DESC LIMIT 20"
)

Timer = Callable[[str], tuple[float, str | None]]  # a query's seconds, and a digest of its result


def queries(connection: Connection) -> dict[str, Callable[[], object]]:
    """A search has 20 hits and all facet counts."""
    names = ["{type}:{name}".format(**row) for row in top_entities(connection)]
    commonest, hundredth, middle = names[0], names[:100][-1], len(names) // 2
    medians = cycle(names[middle : middle + MOST_RUNS])  # one alone may happen to be in a letter

    def searching(*words: str, **filters: object) -> Callable[[], object]:
        return lambda: search(connection, SearchQuery(*words, **filters))

    common, rare = synthetic.word(0), synthetic.word(5000)
    work = {
        "plain GROUP BY": lambda: connection.execute(_GROUP_BY).all(),
        "top 20 of a type": lambda: top_entities(connection, "PER", 20),
        "search: commonest name": searching(entities=commonest),
        "search: 100th name": searching(entities=hundredth),
        "search: median name": lambda: searching(entities=next(medians))(),
        "search: two names, a decade": searching(
            entities=(commonest, hundredth), date_from="1860s", date_to="1860s"
        ),
        "search: commonest word": searching(common),
        "search: 100th word": searching(synthetic.word(99)),
        "search: rare word": searching(rare),
        "search: phrase of both": searching(f'"{common} {rare}"'),
        "search: one collection": searching(collections="series-1"),
        "search: no filter": searching(),
        "details of the 100th name": lambda: entity_details(connection, hundredth),
        "completion of a name": lambda: top_entities(
            connection, None, 10, next(medians).partition(":")[2][:4]
        ),
    }
    if hasattr(SearchQuery, "subjects_only"):
        as_the_site = partial(searching, public=True, subjects_only=True)
        work["the site: 100th name"] = as_the_site(entities=hundredth)
        work["the site: commonest word"] = as_the_site(common)
        work["the site: no filter"] = as_the_site()
    return work


def _digest(result: object) -> str | None:
    """Of what every version gives for a search."""
    if not isinstance(result, Results):
        return None
    hits = [(hit["id"], hit["snippet"], hit["highlights"], hit["page"]) for hit in result.hits]
    written = json.dumps([result.total, hits, result.facets], sort_keys=True)
    return hashlib.sha256(written.encode()).hexdigest()


def build(db: str, mentions: int, words_per_mention: int) -> None:
    synthetic.build(db, mentions, words_per_mention)


def serve(db: str) -> None:
    """List the queries, then time each that standard input names."""
    with open_index(db) as connection:
        work = queries(connection)
        print(json.dumps(list(work)), flush=True)
        for line in sys.stdin:
            start = time.perf_counter()
            result = work[line.strip()]()
            print(json.dumps([time.perf_counter() - start, _digest(result)]), flush=True)


def command(python: str, function: Callable[..., None], *arguments: object) -> list[str]:
    """Calls a function of this file, which then imports from the checkout that `python` has."""
    program = (
        "import libner, pathlib, runpy, sys; "
        "sys.path.insert(0, str(pathlib.Path(libner.__file__).parent.parent)); "
        f"runpy.run_path({__file__!r})[{function.__name__!r}](*{arguments!r})"
    )
    return [python, "-P", "-c", program]


@contextmanager
def timer(python: str, db: str) -> Iterator[tuple[list[str], Timer]]:
    """The names of the queries, and what times one."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command(python, serve, db), text=True, **pipes) as process:

        def run(name: str) -> tuple[float, str | None]:
            print(name, file=process.stdin, flush=True)
            seconds, digest = json.loads(process.stdout.readline())
            return seconds, digest

        yield json.loads(process.stdout.readline()), run
