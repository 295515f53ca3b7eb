"""Searches over namesakes, roles, places and the components of finding aids."""

from dataclasses import replace

from libner.documents import Page, Section
from libner.index.database import open_index
from libner.index.holdings import change_collection, collection_named
from libner.index.lookup import top_entities
from libner.index.search import SearchQuery, entity_details, places, search
from tests.indexes import marked, write_index


def with_first(document, **changes):
    document.mentions[0] = replace(document.mentions[0], **changes)
    return document


def restrict(connection):
    change_collection(connection, collection_named(connection, "letters"), restricted=True)


def test_a_bare_name_finds_all_who_bear_it(db):
    records = {
        path: with_first(marked(f"[Quill, Ada, {dates}|PER]", "marc"), source="document")
        for path, dates in {"elder": "1735-1826", "younger": "1947-"}.items()
    }
    write_index(db, records | {"other": "[Tom Ferris|PER] wrote."}, identify=True)
    with open_index(db) as connection:
        found = search(connection, SearchQuery(entities="PER:Ada Quill"))
        assert sorted(hit["path"] for hit in found.hits) == ["elder", "younger"]
        assert all(hit["highlights"] for hit in found.hits)
        for name in found.facets["entities"]["PER"]:
            assert search(connection, SearchQuery(entities=f"PER:{name['value']}")).total == 1
        assert search(connection, SearchQuery(not_entities="Ada Quill")).total == 1


def test_subjects_only_leaves_speakers_out_of_the_facets_but_not_of_the_hits(db):
    minutes = with_first(marked("[Jane Orde|PER]: We thank [Tom Ferris|PER]."), role="speaker")
    life = marked("[Edith Marlow|PER] left. " * 3)
    write_index(db, {"a": minutes, "b": minutes, "c": life})
    with open_index(db) as connection:

        def people(**filters):
            found = search(connection, SearchQuery(**filters))
            return found.total, [name["value"] for name in found.facets["entities"]["PER"]]

        assert people() == (3, ["Jane Orde", "Tom Ferris", "Edith Marlow"])
        assert people(subjects_only=True) == (3, ["Edith Marlow", "Tom Ferris"])
        listed = [row["name"] for row in top_entities(connection, sort="about")]
        assert listed == ["Edith Marlow", "Tom Ferris"]
        assert people(entities="Jane Orde", subjects_only=True) == (2, ["Tom Ferris"])
        assert entity_details(connection, "Tom Ferris", subjects_only=True)["related"] == {}


def test_a_map_has_the_places_of_a_search_and_cannot_probe_restricted_text(db):
    letters = {
        "a": "A secret from [Reykjavik|LOC], [Iceland|LOC], to [Glorbwick|LOC].",
        "b": "Snow in [Iceland|LOC], as ever in [Iceland|LOC].",
    }
    write_index(db, letters, identify=True)
    with open_index(db) as connection:
        country, town = places(connection, SearchQuery(), 10)
        assert (country["name"], country["documents"], country["mentions"]) == ("Iceland", 2, 3)
        assert (round(town["latitude"]), round(town["longitude"])) == (64, -22)
        assert search(connection, SearchQuery(entities=town["id"])).total == 1
        assert places(connection, SearchQuery("snow"), 10) == [
            country | {"documents": 1, "mentions": 2}
        ]
        restrict(connection)
        assert len(places(connection, SearchQuery("secret"), 1)) == 1
        assert places(connection, SearchQuery("secret", public=True), 10) == []


def test_a_hit_in_a_component_gives_it_in_place_of_a_page(db):
    aid = marked("Papers. From [Tom Ferris|PER].", title="Quill")
    aid.layout.pages = [Page(0, 1)]
    aid.layout.sections = [Section(8, "Letters", "From Tom Ferris", "Box 3", "1891", None)]
    write_index(db, {"aid": aid})
    with open_index(db) as connection:
        [before] = search(connection, SearchQuery("papers")).hits
        assert (before["section"], before["page"]) == (None, 1)
        about = entity_details(connection, "Tom Ferris")
        assert about["years"] == [{"value": 1891, "documents": 1}]
        for hit in search(connection, SearchQuery("ferris")).hits + about["contexts"]:
            assert (hit["section"]["location"], hit["page"]) == ("Box 3", None)
        restrict(connection)
        [closed] = search(connection, SearchQuery(entities="Tom Ferris", public=True)).hits
        assert closed["section"] is None


def test_a_long_creator_and_a_large_facet_size_are_no_trouble(db):
    creator = "".join(chr(0x4E00 + number * 7919 % 20_000) for number in range(5000))
    write_index(db, {"a": marked("[Rome|LOC]", creator=creator)})
    with open_index(db) as connection:
        facets = search(connection, SearchQuery(), facet_size=2**31 - 1).facets
        assert facets["creator"] == [{"value": creator, "documents": 1}]
        assert facets["entities"] == {"LOC": [{"value": "Rome", "documents": 1}]}
