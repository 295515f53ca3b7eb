"""Every count on a page is the number of documents that its link gives."""

import random
import re
from dataclasses import replace
from urllib.parse import parse_qsl, urlsplit

from starlette.requests import Request

from libner.documents import Section
from libner.index.database import open_index
from libner.index.search import search
from libner.web.site import Site
from libner.web.visit import Visit
from tests.indexes import marked, write_index
from tests.web.samples import parsed, restrict

NAMES = ["Ada Quill|PER", "Tom Ferris|PER", "Jane Orde|PER", "Harbour Board|ORG", "Lima|LOC"]
NAMES += ["Oslo|LOC", "Nairobi|LOC", "Glasgow|LOC"]
DATES = [(None, None), ("1951", None), ("1955-04", None), ("1955-11-02", None), ("1992", None)]
DATES += [("1948", "1993"), ("1955-06", "1962"), ("1790", "1801")]
CREATORS = ["Quill, Ada", "Quill, Ada Mary", "Orde, Jane"]
FILTERS = [
    "q=harbour",
    "q=lima",
    "entity=PER:Ada Quill",
    "subject=PER:Tom Ferris",
    "any_entity=LOC:Lima&any_entity=PER:Jane Orde",
    "not_entity=LOC:Oslo",
    "type=ORG",
    "min_score=0.8",
    "from=1950s&to=1950s",
    "from=1955-05",
    "to=1955-05",
    "undated=1",
    "timeline=1950-1959 PER:Tom Ferris",
    "collection=closed",
    "format=ead",
    "creator=Quill, Ada",
    "creator=quill&creator=Orde, Jane",
    "language=French",
]


def random_document(rng):
    named = (f"[{name}|{rng.choice([0.5, 1])}]" for name in rng.choices(NAMES, k=rng.randrange(6)))
    date, date_end = rng.choice(DATES)
    document = marked(
        "News came from the harbour of " + " and of ".join(named),
        rng.choice(["text", "ead"]),
        creator="; ".join(rng.sample(CREATORS, rng.randrange(3))) or None,
        language=rng.choice([None, "en", "fr", "fr,en"]),
        date=date,
        date_end=date_end,
    )
    roles = ["subject", "subject", "speaker", "creator"]
    document.mentions = [replace(m, role=rng.choice(roles)) for m in document.mentions]
    if document.format == "ead":
        starts = [m.start for m in document.mentions if document.text[m.start] != "A"]
        document.layout.sections = [
            Section(at, None, "File", None, *rng.choice(DATES)) for at in starts
        ]
    return document


def counted_links(page):
    """Each address that has a number of documents beside it or in its label."""
    for link in page.xpath("//main//a[starts-with(@href, '/?')]"):
        beside = "" if link.get("class") else link.xpath("string(../span[@class='count'])")
        said = f"{link.get('aria-label', '')} {link.text_content()}"
        if count := re.search(r"(\d+) (?:undated )?document", said) or re.fullmatch(
            r"(\d+)", beside
        ):
            yield link.get("href"), int(count[1])


def test_every_link_under_every_kind_of_filter_gives_its_count(serve, db):
    is_postgres = "://" in db  # which has other documents, and only a sample of their links
    rng = random.Random(is_postgres)
    for home in ("open", "closed"):
        documents = {f"{at}.txt": random_document(rng) for at in range(25)}
        for at, document in enumerate(documents.values()):  # or a copy would be closed too
            document.text += f" {home} {at}"
        write_index(db, documents, home, identify=True)
    restrict(db, "closed")
    site = serve(db)
    pairs = ("&".join(rng.sample(FILTERS, 2)) for _ in range(4))
    paths = [f"/?view=map&{filters}" for filters in ("", *FILTERS, *pairs)]
    paths += ["/?q=ferr", "/entity?name=PER:Tom Ferris", "/entity?name=PER:Ada Quill"]
    paths += ["/entities", "/entities?collection=open", "/entities?sort=speakers&collection=closed"]
    pages = {path: parsed(site.get(path)) for path in paths}
    links = {link: path for path, page in pages.items() for link in counted_links(page)}
    assert pages[paths[0]].xpath("//ol[@id='places']/li/a")
    followed = {key for (url, _) in links for key, _ in parse_qsl(urlsplit(url).query)}
    assert len(links) > 300 and followed >= {"subject", "undated", "timeline", "from", "creator"}
    with open_index(db) as index:  # a whole page for each would take ten times as long
        for (url, count), path in list(links.items())[:: 8 if is_postgres else 1]:
            request = Request({"type": "http", "query_string": urlsplit(url).query.encode()})
            query = Visit(Site(db), request).query
            assert search(index, query, limit=0, facet_size=0).total == count, (path, url)
    for url, count in rng.sample(sorted(links), 5):
        assert parsed(site.get(url)).findtext(".//h1").split()[0] == str(count)
