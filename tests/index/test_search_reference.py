"""Both databases against a plain Python search, on documents and queries made at random."""

import random
from collections import Counter
from dataclasses import dataclass, replace
from operator import itemgetter

import pytest
from sqlalchemy import update

from libner.index.database import open_index, write_transaction
from libner.index.holdings import change_collection, collection_named
from libner.index.search import (
    SORTS,
    SearchQuery,
    document_sets,
    facet_counts,
    matching_documents,
    name_counts,
    places,
    search,
)
from libner.index.tables import entities
from libner.names.words import search_words
from tests.indexes import marked, write_index

WORDS = ["the", "of", "Treaty", "café", "CAFE", "ſhip", "O'Brien", "AT&T", "and", "東京", "1865"]
RARE_WORDS = [f"term{number}" for number in range(30)]
NAMES = [f"{kind}:{kind.title()}{letter}" for letter in "abcdefghij" for kind in ("PER", "LOC")]
NAMES += ["ORG:Orga", "ORG:Orgb"]
ON_THE_MAP = ["Loca", "Locc", "Locd", "Locg", "Locj", "Orga"]
PLACE_COUNTS = itemgetter("type", "name", "documents", "mentions")
DATES = [(None, None), ("1859", None), ("1865-04", None), ("1865-04-14", None), ("1858", "1871")]
DAYS = {"1859": ("1859-01-01", "1859-12-31"), "1865": ("1865-01-01", "1865-12-31")}
DAYS |= {"1865-04": ("1865-04-01", "1865-04-30"), "1865-04-14": ("1865-04-14", "1865-04-14")}
DAYS |= {"1858": ("1858-01-01", "1858-12-31"), "1871": ("1871-01-01", "1871-12-31")}
DAYS |= {"1865-04-20": ("1865-04-20", "1865-04-20"), "1860s": ("1860-01-01", "1869-12-31")}
CREATORS = ["Darwin, Charles", "Darwin, Charles Galton", "Seacole, Mary"]


def rows_of(query):
    return [f" {' '.join(search_words(' '.join(phrase)))} " for phrase in query.phrases]


@dataclass
class Held:
    path: str
    collection: str
    document: object

    def __post_init__(self):
        about = self.document.metadata
        self.text = f" {' '.join(search_words(self.document.text))} "
        heading = search_words(" ".join(filter(None, [about.title, about.creator])))
        self.heading = f" {' '.join(heading)} "
        text = self.document.text
        self.mentioned = [f"{m.type}:{text[m.start : m.end]}" for m in self.document.mentions]
        roles = zip(self.mentioned, self.document.mentions, strict=True)
        self.subjects = Counter(name for name, mention in roles if mention.role == "subject")
        self.days = about.date and (DAYS[about.date][0], DAYS[about.date_end or about.date][1])
        years = range(int(self.days[0][:4]), int(self.days[1][:4]) + 1) if self.days else []
        self.values = {
            "collection": {self.collection},
            "format": {self.document.format},
            "creator": set(about.creator.split("; ") if about.creator else []),
            "language": set(about.language.split(",") if about.language else []),
            "year": set(years),
            "decade": {year - year % 10 for year in years},
        }

    def names(self, query):
        scored = zip(self.mentioned, self.document.mentions, strict=True)
        return {name for name, mention in scored if mention.score >= (query.min_score or 0)}

    def matches(self, query):
        names = self.names(query)
        text = "" if query.public and self.collection == "closed" else self.text
        lists = {"collection": query.collections, "format": query.formats}
        lists |= {"creator": query.creators, "language": query.languages}
        return all(
            [
                *(row in f"{self.heading}|{text}" for row in rows_of(query)),
                names.issuperset(query.entities),
                not query.any_entities or names.intersection(query.any_entities),
                names.isdisjoint(query.not_entities),
                not query.type or any(name.startswith(query.type) for name in names),
                not query.min_score or names,
                not query.date_from or (self.days and self.days[1] >= DAYS[query.date_from][0]),
                not query.date_to or (self.days and self.days[0] <= DAYS[query.date_to][1]),
                *(self.values[key] & set(wanted) for key, wanted in lists.items() if wanted),
            ]
        )


def random_document(rng):
    def token():
        if rng.random() > 0.05:
            return rng.choice(WORDS if rng.random() > 0.03 else RARE_WORDS)
        kind, name = NAMES[int(len(NAMES) * rng.random() ** 3)].split(":")
        return f"[{name}|{kind}|{rng.choice([0.5, 0.9, 1])}]"

    gaps = [" "] * 20 + [", ", ".\n\n"]
    date, date_end = rng.choice(DATES)
    document = marked(
        "".join(token() + rng.choice(gaps) for _ in range(rng.choice([5, 60, 900]))).strip(),
        rng.choice(["text", "pdf"]),
        title=rng.choice([None, "a letter", "Zulu", "Éire", *RARE_WORDS[:3]]),
        creator="; ".join(rng.sample(CREATORS, rng.randrange(3))) or None,
        language=rng.choice([None, "en", "enm", "fr,en"]),
        date=date,
        date_end=date_end,
    )
    roles = rng.choice([["subject"], ["subject", "speaker"]])
    document.mentions = [replace(m, role=rng.choice(roles)) for m in document.mentions]
    return document


def random_query(rng, held):
    def some(values):
        return rng.sample(values, rng.randint(1, 2))

    tokens = rng.choice(held).document.text.split()
    at = rng.randrange(len(tokens))
    phrase = " ".join(tokens[at : at + rng.choice([2, 4, 7, 20])])
    filters = {
        "entities": some(NAMES[:8]),
        "any_entities": some([*NAMES, "PER:Nobody"]),
        "not_entities": some(NAMES),
        "type": rng.choice(["PER", "LOC"]),
        rng.choice(["date_from", "date_to"]): rng.choice(list(DAYS)),
        "collections": some(["open", "closed"]),
        "formats": some(["text", "pdf"]),
        "creators": some(CREATORS),
        "languages": some(["en", "fr"]),
        "min_score": rng.choice([0.9, 0.95]),
    }
    words = rng.choice(["", "", f'"{phrase}"', " ".join(some(WORDS + RARE_WORDS))])
    chosen = dict(rng.sample(list(filters.items()), rng.randrange(4)))
    return SearchQuery(words, public=rng.random() < 0.3, subjects_only=rng.random() < 0.4, **chosen)


def expected_names(found, query):
    """In order, each as its type, name, documents and mentions."""
    documents, times, about = Counter(), Counter(), Counter()
    for held in found:
        for name in held.names(query):
            documents[name] += name in held.subjects or not query.subjects_only
            times[name] += held.mentioned.count(name)
            about[name] += min(held.subjects[name], 10)
    measure = about if query.subjects_only else documents
    ranked = sorted(+documents, key=lambda name: (-measure[name], -times[name], name[4:]))
    return [(*name.split(":"), documents[name], times[name]) for name in ranked]


def expected_facets(found, query, size):
    def listed(values, key=lambda item: (-item[1], item[0]), size=size):
        counts = sorted(Counter(values).items(), key=key)
        return [{"value": value, "documents": number} for value, number in counts[:size]]

    names = {}
    for kind, name, number, _ in expected_names(found, query):
        names.setdefault(kind, []).append({"value": name, "documents": number})
    facets = {"entities": {kind: own[:size] for kind, own in names.items()}}
    for facet in ("collection", "format", "creator", "language"):
        facets[facet] = listed(value for held in found for value in held.values[facet])
    for facet in ("year", "decade"):
        facets[facet] = listed((year for held in found for year in held.values[facet]), None, None)
    return facets


@pytest.fixture
def holdings(postgres, sqlite_db):
    rng = random.Random(5)
    homes = ["open", "open", "closed"]
    held = [Held(f"{at}.txt", rng.choice(homes), random_document(rng)) for at in range(80)]
    databases = str(sqlite_db), postgres.new_database()
    for db in databases:
        rng.shuffle(held)  # so that row ids differ
        for home in ("open", "closed"):
            replaced = [h.path for h in held[:10] if h.collection == home]
            write_index(db, {path: random_document(rng) for path in replaced}, home)
            write_index(db, {h.path: h.document for h in held if h.collection == home}, home)
        with open_index(db) as connection:
            change_collection(connection, collection_named(connection, "closed"), restricted=True)
            with write_transaction(connection):
                placed = update(entities).where(entities.c.name.in_(ON_THE_MAP))
                connection.execute(placed.values(latitude=0, longitude=9))
    with open_index(databases[0]) as first, open_index(databases[1]) as second:
        yield held, first, second


def test_both_databases_find_and_count_what_a_plain_search_does(holdings, monkeypatch):
    held, sqlite, postgres = holdings
    texts = {one.path: one.document.text.replace("\n", " ") for one in held}
    rng, totals = random.Random(6), set()
    for _ in range(200):
        # So that 80 documents take every way of counting that a million would.
        monkeypatch.setattr(document_sets, "_DOCUMENTS_AT_ONCE", rng.choice([30, 5000]))
        monkeypatch.setattr(facet_counts, "_MOST", rng.choice([0, 0.6]))
        monkeypatch.setattr(name_counts, "_LARGE", rng.choice([1 / 8, 1]))
        monkeypatch.setattr(name_counts, "_NEARLY_ALL", rng.choice([0, 7 / 8]))
        monkeypatch.setattr(name_counts, "_FIRST_LOOKED_UP", rng.choice([1, 3, 500]))
        query, size = random_query(rng, held), rng.choice([1, 2, 10])
        page = rng.randrange(3), 5, rng.choice(SORTS), size
        results = search(sqlite, query, *page)
        assert results == search(postgres, query, *page), query
        found = [one for one in held if one.matches(query)]
        assert results.total == len(found), query
        assert results.facets == expected_facets(found, query, size), query
        assert {hit["path"] for hit in results.hits} <= {one.path for one in found}, query
        assert len(results.hits) == len(found[page[0] :][:5])
        assert len(postgres.scalars(matching_documents(postgres, query)).all()) == len(found)
        if rng.random() < 0.2:
            expected = [row for row in expected_names(found, query) if row[1] in ON_THE_MAP]
            for connection in (sqlite, postgres):
                mapped = map(PLACE_COUNTS, places(connection, query, size))
                assert list(mapped) == expected[:size], query
        if rng.random() < 0.1:
            every = search(sqlite, query, 0, None, page[2], 0).hits
            assert len(every) == len(found) and every[page[0] :][:5] == results.hits, query
        totals.add(results.total)
        for hit in results.hits:
            assert hit["restricted"] == (query.public and hit["collection"] == "closed")
            assert hit["restricted"] == (hit["snippet"] is None)
            if hit["snippet"]:
                check_snippet(hit, query, texts[hit["path"]])
    assert len(totals) > 30


def check_snippet(hit, query, text):
    assert hit["snippet"].strip("…") in text
    shown = [hit["snippet"][start:end] for start, end in hit["highlights"]]
    assert not shown or any(text.startswith(one, hit["offset"]) for one in shown)
    if not query.words:
        names = {name.partition(":")[2] for name in query.entities + query.any_entities}
        assert bool(shown) == bool(names) and names.issuperset(shown)
    elif not (query.entities or query.any_entities):
        sought = set(search_words(query.words))
        assert sought.issuperset(search_words(" ".join(shown)))
        words = f" {' '.join(search_words(text))} "
        assert bool(shown) == any(row in words for row in rows_of(query))
