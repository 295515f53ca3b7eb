import random
import re
from collections import Counter
from dataclasses import replace

import pytest

from libner.documents import Document, Mention, Metadata
from libner.names import places
from libner.names.evidence import Evidence
from libner.names.filing import filing_keys
from libner.names.gazetteer import place_with_uri
from libner.names.place_qualifiers import qualifier_at
from libner.names.records import Record
from libner.names.referents import referents_of

PARIS = "https://sws.geonames.org/2988507/"
PARIS_TEXAS = "https://sws.geonames.org/4717560/"


class Shelf(tuple):
    def filed_under(self, keys):
        return {key: [one for one in self if key in filing_keys(one)] for key in keys}

    def with_uri(self, uri):
        return next((one for one in self if uri in one.uris), None)


def marked(text):
    """Places stand in braces, a URI after a bar."""
    plain, mentions = "", []
    for at, part in enumerate(re.split("[{}]", text)):
        name, _, uri = part.partition("|")
        if at % 2:
            mentions.append(Mention(len(plain), len(plain + name), "LOC", authority=uri or None))
        plain += name
    return plain, mentions


def identify(text, records=(), levels=lambda scope, topic: {}, **metadata):
    plain, mentions = marked(text)
    document = Document("text", plain, metadata=Metadata(**metadata))
    referents = referents_of(document, mentions)
    evidence = Evidence(plain, document.metadata, Shelf(records), levels)
    verdicts = places.link(referents, evidence)
    return [verdicts.get(referent) for referent in referents], evidence.clues


def first(text, *more, **metadata):
    verdict = identify(text, *more, **metadata)[0][0]
    return verdict.link.record if verdict and verdict.link else None


def shown(record):
    return record and f"{record.name} ({record.qualifiers[0]})"


def levels_from(texts, scope="container"):
    counts = Counter(clue.feature for text in texts for clue in identify(text)[1])
    return lambda asked, topic: places.levels(counts) if asked == scope else {}


@pytest.mark.parametrize(
    ("text", "qualifier"),
    [
        ("She left {Paris}, Texas, in May.", "Texas"),
        ("{PARIS}, TEX., May 3.", "Texas"),
        ("Write to {Paris}, TX 75460.", "Texas"),
        ("{Paris} (France)", "France"),
        ("{Springfield} (Ill.)", "Illinois"),
        ("{Alexandria}, Va. The boat was late.", "Virginia"),
        ("{Charleston}, S. C., June 2", "South Carolina"),
        ("{London}, Eng.", "England"),
        ("{Easton}, Talbot county, Maryland", "Talbot County"),
        ("{Paris}, Texas and Rome, Georgia", "Texas"),
        ("{Paris}, Texas, United States", "Texas"),
        ("He taught in {Delaware}, Ohio, for years.", "Ohio"),
        ("{Nosuchville}, Kentucky, was burnt.", "Kentucky"),
        ("{Ohio}, Indiana and Illinois", None),
        ("Iowa, {Delaware}, Ohio", None),
        ("{Delaware}, Ohio, and Maine", None),
        ("{Md.}, Va. and Del.", None),
        ("{Missouri}, Kansas, and the plains", None),
        ("{Paris}, London and Rome", None),
        ("After {France}, Germany was next.", None),
        ("At {Richmond}, Virginia Woolf set type.", None),
        ("At {Jackson}, Miss Hale got off.", None),
        ("{London}, In the year of the fire", None),
        ("{Atlanta}. Ga., May 3", "Georgia"),
        ("She saw {Paris}. Texas came next.", None),
        ("At {Nosuchville}, Russian troops camped.", None),
        ("{Paris} (see below)", None),
        ("{Paris}\n\nTexas is large.", None),
    ],
)
def test_qualifiers(text, qualifier):
    plain, (mention,) = marked(text)
    assert qualifier_at(plain, mention) == qualifier


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("{Paris}", "Paris (France)"),
        ("{Paris}, {Texas}", "Paris (Texas)"),
        ("{Alexandria}, {Va.}", "Alexandria (Virginia)"),
        ("{Wheeling}, {Va.}", "Wheeling (West Virginia)"),
        ("{Breslau}, {Germany}", "Wrocław (Poland)"),
        ("{Washington}", "Washington (District of Columbia)"),
        ("the state of {Washington}", "Washington (state)"),
        ("{Oklahoma}", "Oklahoma (state)"),
        ("{Singapore}", "Singapore (country)"),
        ("{Isle of Man}", "Isle of Man (country)"),
        ("{Constantinople}", "Istanbul (Turkey)"),
        ("{Toscana}", "Tuscany (region)"),
        ("{Paris (France)}", "Paris (France)"),
        ("{London, Eng.}", "London (England)"),
        ("{London (Ont.)}", "London (Ontario)"),
        ("{New York (N.Y.)}", "New York City (New York)"),
        ("{New York (State)}", "New York (state)"),
        ("{Georgia (Republic)}", "Georgia (country)"),
        ("{Harlem (New York, N.Y.)}", "Harlem (New York)"),
        ("{United States--Virginia--Richmond}", "Richmond (Virginia)"),
        ("{Erie, Lake}", "Lake Erie (Canada and United States)"),
        ("{Portland Me.}", "Portland (Maine)"),
        ("{Talbot} county, {Maryland}", "Talbot County (Maryland)"),
        ("{Polk}, {Story} and {Boone} counties, in {Iowa}", "Polk County (Iowa)"),
        ("We rowed up the {Hudson}, and slept.", "Hudson River (New York)"),
        ("{Portland} is north of {Kennebunk} and {Biddeford}.", "Portland (Maine)"),
        ("{Georgia} borders {Armenia} and {Azerbaijan}.", "Georgia (country)"),
        ("{Georgia} borders {Alabama} and {Florida}.", "Georgia (state)"),
        ("{northern Arkansas}", "Arkansas (state)"),
        ("{West Pakistan}", None),
        ("{Pennsylvauia}", "Pennsylvania (state)"),
        ("{Pruffia}", "Prussia (region)"),
        ("{Springfield}", None),
        ("{Biddeford}, {Nevada}", None),
        ("{Paris (Imaginary place)}", None),
        ("She lived in {Boston} street.", None),
        ("They went to the {West}, to {Texas}.", None),
        ("{Quillhaven}", None),
    ],
)
def test_choices(text, place):
    assert shown(first(text)) == place


@pytest.mark.parametrize(
    "names",
    [
        ("United States", "U.S.", "U. S.", "USA", "États-Unis", "Vereinigte Staaten", "США"),
        ("Virginia", "Va.", "VA", "State of Virginia", "VIRGINIA"),
        ("Saint Louis", "St. Louis", "St Louis"),
        ("Louisiana", "La."),
        ("Los Angeles", "L.A."),
    ],
)
def test_a_places_names_give_one_record(names):
    (record,) = {first(f"{{{name}}}") for name in names}
    assert record.name.replace("St.", "Saint") == names[0]


def test_namesakes_in_one_document():
    verdicts, _ = identify("From {Paris}, {Texas} she flew to {Paris}, {France}.")
    assert [verdicts[at].link.record.id for at in (0, 2)] == [PARIS_TEXAS, PARIS]
    assert verdicts[0].link.reason == "the text puts it in Texas"


def test_a_doubtful_place_has_ranked_candidates():
    (verdict,), clues = identify("{Springfield}")
    confidences = [one.confidence for one in verdict.candidates]
    assert 3 <= len(confidences) <= 5
    assert confidences == sorted(confidences, reverse=True)
    assert not clues


def test_a_name_that_is_spelt_a_letter_otherwise_rivals_its_exact_namesakes():
    assert first("{Balaclava} in the {Crimea}").name == "Balaklava"
    rivalled = first("{Balaclava} is far from her {Jamaica}, and near {Russia}'s {Crimea}")
    assert rivalled.name == "Balaklava"


def test_a_uri_from_the_file_is_evidence():
    verdicts, _ = identify(f"{{The town|{PARIS_TEXAS}}} lies west of {{Clarksville}}.")
    assert verdicts[0] is None
    assert shown(verdicts[1].link.record) == "Clarksville (Texas)"


@pytest.mark.parametrize("scope", ["container", "collection"])
def test_other_documents_decide(scope):
    levels = levels_from(["{Chicopee} and {Holyoke}, {Mass.}"] * 5, scope)
    (verdict,), clues = identify("{Springfield}", (), levels, container="Valley Herald")
    assert shown(verdict.link.record) == "Springfield (Massachusetts)"
    assert verdict.link.reason == f"it fits the other places of its {scope}"
    assert not clues  # none may rest on other documents


def test_a_newspapers_title_says_where_it_is_from():
    record = first("{Lexington}", container="The Weekly Caller (Lexington, Mo.)")
    assert shown(record) == "Lexington (Missouri)"


def test_an_old_document_hardly_means_a_young_town():
    assert shown(first("{Perth}", date="1990")) == "Perth (Western Australia)"
    assert shown(first("{Irvine}", date="1990")) == "Irvine (California)"
    assert shown(first("{Irvine}", date="1820")) != "Irvine (California)"


def test_other_documents_are_not_asked_about_what_is_settled():
    verdicts, _ = identify("{Alexandria}, {Va.}", (), lambda *_: pytest.fail("asked"))
    assert all(verdict.link for verdict in verdicts)


def test_levels_seldom_change_as_a_collection_grows():
    chance, counts, before, changes = random.Random(1), Counter(), {}, 0
    for number in range(8000):
        counts.update({"*", *(f"state {int(chance.paretovariate(1))}" for _ in range(3))})
        now = places.levels(counts)
        changes += number >= 4000 and now != before
        before = now
    assert 0 < changes < 10


def test_records():
    paris = place_with_uri("http://www.geonames.org/4717560/paris.html")
    assert paris == place_with_uri(PARIS_TEXAS) == place_with_uri("https://geonames.org/4717560")
    assert paris.qualifiers[:2] == ("Texas", "Lamar County, Texas")
    assert (round(paris.latitude), round(paris.longitude)) == (34, -96)
    sea = first("{North Sea}")
    assert not sea.uris
    assert place_with_uri(sea.id) == sea
    for uri in ("https://sws.geonames.org/0/", "https://example.org/4717560/", "place:", ""):
        assert place_with_uri(uri) is None


def test_the_librarys_record_stands_for_the_gazetteers():
    by_uri = Record("LOC", "https://example.org/1", "Lutetia", (), (PARIS,), None, None, 48.9, 2.3)
    assert first("{Paris}", [by_uri]) == by_uri

    heading = Record("LOC", "http://id.loc.gov/authorities/names/n0", "Paris (Tex.)")
    found = first("{Paris}, {Texas}", [heading])
    assert (found.id, round(found.latitude)) == (heading.id, 34)
    assert first("{Paris}", [heading]).id == PARIS

    country = Record("LOC", "http://id.loc.gov/authorities/names/n1", "United States")
    assert first("{U.S.}", [country]).id == country.id


def test_places_that_only_the_library_knows():
    pond = Record("LOC", "https://example.org/2", "Quill Pond", ("Quill's Hole",))
    assert first("{Quill's Hole}", [pond]) == pond
    hamlet = Record("LOC", "https://example.org/3", "Springfield", latitude=55.1, longitude=-4.4)
    assert first("{Springfield}", [hamlet]) == hamlet
    assert shown(first("{Springfield}, {Ill.}", [hamlet])) == "Springfield (Illinois)"

    twins = [
        Record("LOC", f"http://id.loc.gov/authorities/names/n{number}", f"Quill Creek ({state})")
        for number, state in enumerate(("Ohio", "Or."))
    ]
    assert first("{Quill Creek}", twins) is None
    assert first("{Quill Creek}, {Oregon}", twins) == twins[1]

    (verdict,), _ = identify("{Quill Pond}", [replace(pond, is_doubtful=True)])
    assert not verdict.link
    assert [one.record.id for one in verdict.candidates] == [pond.id]


def test_odd_names_do_no_harm():
    chance = random.Random(2)
    parts = [*"()[],.:;-' \n\0é北", "--", "Paris", "Va", "of", "County", "Lake", "city", "N", "9"]
    for _ in range(500):
        names = ["".join(chance.choices(parts, k=chance.randint(1, 6))) for _ in range(3)]
        verdicts, _ = identify(", ".join(f"{{{name}}}" for name in names), container=names[0])
        for verdict in filter(None, verdicts):
            assert bool(verdict.link) != bool(verdict.candidates)
