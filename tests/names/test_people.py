from collections import Counter, defaultdict
from dataclasses import replace
from random import Random

import pytest

from libner.names import people
from libner.names.evidence import Evidence, Verdict
from libner.names.filing import census_key, filing_keys
from libner.names.records import Record
from tests.names.test_referents import document_of, referents


class Filed:
    def __init__(self, records, is_large=False):
        self.records, self.filed = {record.id: record for record in records}, defaultdict(list)
        for record in sorted(records, key=lambda record: record.id):
            for key in filing_keys(record):
                self.filed[key].append(record)
        if is_large:
            self.filed[census_key("")] = [None] * 201

    def __bool__(self):
        return bool(self.records)

    def filed_under(self, keys):
        return {key: self.filed[key] if len(self.filed[key]) <= 200 else None for key in keys}

    def with_uri(self, uri):
        return self.records.get(uri)


def person(id_, name, *variants, **more):
    return Record("PER", id_, name, variants, **more)


RECORDS = [
    person("president", "Adams, John, 1735-1826", description="President of the United States"),
    person("composer", "John Adams", born=1947, description="Composer"),
    person("ritchie", "Ritchie, Dennis M.", born=1941, died=2011),
    person("thompson", "Ken Thompson"),
    person("seward", "Seward, William H. (William Henry), 1801-1872"),
    person("twain", "Twain, Mark, 1835-1910", "Clemens, Samuel Langhorne, 1835-1910"),
    person("jefferson", "Thomas Jefferson", born=1743, died=1826),
    person("franklin", "Benjamin Franklin", born=1706, died=1790),
    person("grant", "Grant, Lowell"),
    person("wood", "Wood, Henry, Mrs., 1814-1887"),
    person("henry", "Henry VIII, King of England, 1491-1547"),
    person("elford", "Sir William Orme", born=1749, died=1837),
    person("muller", "Müller, Gustav"),
    person("voltaire", "Voltaire, 1694-1778"),
    person("guess", "Ida Quill", is_doubtful=True),
    Record("ORG", "faa", "United States. Federal Aviation Administration"),
    Record("ORG", "dublin", "Trinity College (Dublin, Ireland)"),
    Record("ORG", "hartford", "Trinity College (Hartford, Conn.)"),
    Record("ORG", "orme", "Orme & Co., Ltd.", born=1900),
    Record("SHIP", "beagle", "Beagle"),
]
SMALL = Filed(RECORDS)


def identified(documents, authorities):
    """As the index does it: the clues of all, then the links. A verdict for each referent."""
    counts = defaultdict(Counter)

    def link(document, levels):
        found = referents(document)
        evidence = Evidence(document.text, document.metadata, authorities, levels)
        verdicts = people.link(found, evidence)
        return [verdicts.get(one, Verdict()) for one in found], evidence.clues

    clues = [link(document, lambda scope, topic: {})[1] for document in documents]
    for topic, feature in (clue for own in clues for clue in own):
        counts[topic][feature] += 1
    again = [link(one, lambda scope, topic: people.levels(counts[topic])) for one in documents]
    assert [own for _, own in again] == clues
    return [verdicts for verdicts, _ in again]


def links(text, authorities=SMALL, among=(), **metadata):
    documents = [document_of(text, **metadata), *map(document_of, among)]
    return [one.link and one.link.record.id for one in identified(documents, authorities)[0]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[Dennis Ritchie]", ["ritchie"]),
        ("[D. M. Ritchie]", ["ritchie"]),
        ("[Dennis MacAlistair Ritchie]", ["ritchie"]),
        ("[Dennis R. Ritchie]", [None]),
        ("[Thompson, Ken L.]", ["thompson"]),
        ("[Kenneth Thompson]", ["thompson"]),
        ("[Wm. Henry Seward]", ["seward"]),
        ("[Bill Seward]", ["seward"]),
        ("[Jonathan Adams]", [None]),
        ("[Samuel Clemens]", ["twain"]),
        ("[Thomas Randolph Jefferson]", [None]),
        ("Dr. and Mrs. [Lowell Grant]", ["grant", None]),
        ("[Henry Wood] and Mrs. [Henry Wood]", [None, "wood"]),
        ("King [Henry VIII], [Henry VII]", ["henry", None]),
        ("Sir [William]", ["elford"]),
        ("[Gustav Mueller]", ["muller"]),
        ("[Voltaire]", ["voltaire"]),
        ("[Thompson], [Mark], Mrs. [Seward]", [None, None, None]),
        ("[Federal Aviation Administration|ORG]", ["faa"]),
        ("[Trinity College|ORG]", [None]),
        ("[Trinity College|ORG] in [Hartford|LOC]", ["hartford", None]),
        ("[Trinity College (Dublin, Ireland)|ORG]", ["dublin"]),
        ("[Orme and Company|ORG]", ["orme"]),
        ("[Beagle|SHIP], [Beagle|ORG]", ["beagle", None]),
    ],
)
def test_names_are_matched(text, expected):
    assert links(text) == expected


@pytest.mark.parametrize(
    ("text", "date", "expected"),
    [
        ("[John Adams] spoke.", "1790-05-01", "president"),
        ("[John Adams] spoke.", "1990", "composer"),
        ("[John Adams] spoke.", "1900", "president"),
        ("[John Adams] spoke.", "1700", None),
        ("[John Adams] spoke.", None, None),
        ("Mr. [Adams] spoke.", "1790", "president"),
        ("President [John Adams] spoke.", "1990", "president"),
        ("General [John Adams] spoke.", "1990", None),
        ("In 1776 [John Adams] spoke.", "1990", "president"),
        ("[John Adams] met [Thomas Jefferson] and [Benjamin Franklin].", "1990", "president"),
        ("[John Adams] composed it.", None, "composer"),
        ("[Adams, John, 1735-1826]", "1990", "president"),
        ("[Adams, John, 1850-1920]", "1990", None),
        ("[Tom Jefferson] scored.", "1990", None),
        ("[Thomas K. Jefferson] scored.", "1990", None),
        ("Major [T. K. Jefferson] rode.", "1800", None),
        ("[Orme and Company|ORG]", "1850", None),
    ],
)
def test_namesakes_are_told_by_their_years(text, date, expected):
    assert links(text, date=date)[0] == expected


def test_the_creator_is_the_likeliest_of_namesakes():
    assert links("[John Adams]", creator="Adams, John, 1735-1826", date="1990") == ["president"]


def test_verdicts_say_why_and_how_surely():
    [[sure], [open_, guess]] = identified(
        [document_of("[John Adams]", date="1990"), document_of("[John Adams], [Ida Quill]")], SMALL
    )
    assert sure.link.confidence >= 0.75 and "alive" in sure.link.reason and not sure.candidates
    assert {one.record.id for one in open_.candidates} == {"president", "composer"}
    assert not guess.link and [one.record.id for one in guess.candidates] == ["guess"]


def test_two_lives_do_not_share_a_record_without_dates():
    assert links("[Grant, Lowell, 1850-1920]") == ["grant"]
    assert links("[Grant, Lowell, 1850-1920]", among=["[Grant, Lowell, 1947-]"]) == [None]


def test_a_surname_is_linked_where_the_list_is_the_collection_s_own():
    assert links("[Thompson]", among=["[Mark Twain]", "[Dennis Ritchie]"] * 2) == ["thompson"]
    assert links("Mr. [Seward]", among=["[Ann Lee]"] * 10, date="1860") == [None]


def test_a_forename_is_linked_to_one_whom_the_collection_knows():
    assert links("[Dennis]", among=["[Dennis Ritchie]"] * 3) == ["ritchie"]


def test_a_surname_joins_the_collection_s_only_full_name():
    nobody, lincoln = Filed([]), ["[Abraham Lincoln]"] * 3
    assert links("[Lincoln]", nobody, lincoln) == ["name:abraham lincoln"]
    assert links("[Lincoln]", nobody, lincoln[:2]) == [None]
    assert links("[Lincoln]", nobody, [*lincoln, "[Robert Lincoln]"]) == [None]
    assert links("[God]", nobody, ["[Almighty God]"] * 3) == [None]
    assert links("Mrs. [Lincoln], [Abraham]", nobody, lincoln) == [None, None]
    assert links("[Lincoln], [Ann Lincoln], [Tom Lincoln]", nobody, lincoln)[0] is None


def test_a_large_file_needs_more():
    smiths = [person(f"s{n}", f"Smith, John {'ABC'[n % 3]}.", born=1000 + n) for n in range(250)]
    rare = person("rare", "Smith, John Q.", born=1900)
    large = Filed([*RECORDS, *smiths, rare, person("mary", "Smith, Mary")], is_large=True)
    known = ["[Mark Twain]", "[Dennis Ritchie]"] * 2
    text = "[John Smith], [Mary Smith], [Thompson], Mr. [Seward], [T. Jefferson]"
    assert links(text, large, known, date="1950") == [None] * 5
    assert links("[Dennis Ritchie], [Voltaire]", large, date="1990") == ["ritchie", "voltaire"]
    assert links("[Smith, John, 1100-]", large) == ["s100"]
    assert links("[John Adams]", large, date="1790") == ["president"]


def test_the_order_of_documents_and_records_does_not_matter():
    random = Random(0)
    names = ["John Adams", "Adams", "Dennis", "Dennis Ritchie", "Ann Lee", "Lee", "Ida Quill", "J."]
    for _ in range(20):
        documents = [
            document_of(
                ", ".join(f"[{name}]" for name in random.sample(names, 3)),
                date=random.choice([None, "1790", "1990"]),
            )
            for _ in range(6)
        ]
        records = [replace(one, is_doubtful=random.random() < 0.2) for one in RECORDS]
        verdicts = identified(documents, Filed(records))
        assert identified(documents[::-1], Filed(records[::-1]))[::-1] == verdicts
        for verdict in (verdict for own in verdicts for verdict in own):
            assert not (verdict.link and (verdict.candidates or verdict.link.record.is_doubtful))
            chances = [one.confidence for one in verdict.candidates]
            assert chances == sorted(chances, reverse=True) and all(c < 0.75 for c in chances)
