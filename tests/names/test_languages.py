"""Names by the customs of languages other than English."""

import random
import re
import subprocess
import sys

import pytest

from libner.documents import Document, Mention, Metadata
from libner.names import english, people
from libner.names.customs import FOLDER, customs_of
from libner.names.evidence import Evidence
from libner.names.forms import form_of
from libner.names.gazetteer import places_named
from libner.names.headings import inverted
from libner.names.records import Record
from libner.names.referents import aboutness, referents_of
from libner.names.spellings import name_of
from tests.names.test_people import Filed
from tests.names.test_places import first, shown

LANGUAGES = sorted(path.stem for path in FOLDER.glob("*.toml"))


def referents(marked, language, **flags):
    """Persons stand in brackets, and others have their type after a bar."""
    text, mentions = "", []
    for at, part in enumerate(re.split(r"[\[\]]", marked)):
        name, _, kind = part.partition("|")
        if at % 2:
            mentions.append(Mention(len(text), len(text + name), kind or "PER", **flags))
        text += name
    document = Document(
        "text", text, metadata=Metadata(language=language), is_description=bool(flags)
    )
    return referents_of(document, mentions)


def names(marked, language, **flags):
    """For each mention, the name of its referent."""
    found = referents(marked, language, **flags)
    pairs = sorted((one.mention.start, r.name.spelling) for r in found for one in r.mentions)
    return [name for _, name in pairs]


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("fr", "[Jean Dupont] et [M. Dupont], M. [Dupont]", ["Jean Dupont"] * 3),
        ("en", "[Jean Dupont] and [M. Dupont]", ["Jean Dupont", "M. Dupont"]),
        ("en,fr", "[Jean Dupont] and [M. Dupont]", ["Jean Dupont", "M. Dupont"]),
        ("es", "Letters and the diary of [Don Carter]", ["Don Carter"]),
        ("fr", "[Marie Roux] et [M. Roux]", ["Marie Roux", "Monsieur Roux"]),
        ("fr", "[J. M. Roux] et [M. M. Blanc]", ["J. M. Roux", "M. Blanc"]),
        ("fr", "[Jean Roux] et Mme [Jean Roux]", ["Jean Roux", "Madame Jean Roux"]),
        ("fr", "Mme de [Staël], l'oncle de [Paul]", ["Madame de Staël", "Paul"]),
        ("fr", "[M. le comte Armand Roux] et l'abbé [Roux]", ["Armand Roux"] * 2),
        (
            "de",
            "[Arthur Grau], Frau [Grau], [Herrn Grau]",
            ["Arthur Grau", "Frau Grau", "Arthur Grau"],
        ),
        ("de", "[Olga Grau] und Frau Dr. [Olga Grau], Frau [Grau]", ["Olga Grau"] * 3),
        ("de", "[Hofrat Grau] und Kaiser [Wilhelm]", ["Grau", "Kaiser Wilhelm"]),
        ("de", "Fürstin [Grau], Frau [Grau-Kahl]", ["Fürstin Grau", "Frau Grau-Kahl"]),
        ("fr", "M. le duc de [Guise]", ["Duc de Guise"]),
        ("de", "[Georg Kaiser] und [Kaiser]", ["Georg Kaiser"] * 2),
        ("es", "el señor [Vega] y la Sra. [Vega]", ["Señor Vega", "Señora Vega"]),
        ("it", "[il dott. Carlo Neri] e la sig.ra [Neri]", ["Carlo Neri", "Signora Neri"]),
        ("it", "fra [Neri] e « [Rossi] »", ["Neri", "Rossi"]),
        ("pt", "[D. Pedro Lima] e o Sr. [Lima]", ["Pedro Lima"] * 2),
        ("nl", "[Jan Smit], de heer [Smit], mevr. [Smit]", ["Jan Smit"] * 2 + ["Mevrouw Smit"]),
        ("sv", "[Karl Ek], hr [Ek] och fru [Ek]", ["Karl Ek", "Karl Ek", "Fru Ek"]),
        ("nb", "[Ole Dahl] og fru [Dahl]", ["Ole Dahl", "Fru Dahl"]),
        ("ru", "[Иванов] и госпожа [Иванова]", ["Иванов", "Госпожа Иванова"]),
        ("ja", "[夏目 漱石]と[漱石]と[夏目漱石さん]", ["夏目漱石"] * 3),
        (
            "zh",
            "[周树人]、[周作人]、[周作人先生]、[树人]",
            ["周树人", "周作人", "周作人", "周树人"],
        ),
    ],
)
def test_titles_are_read_by_the_documents_language(language, text, expected):
    assert names(text, language) == expected


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("de", "[Goethes] Werk und [Goethe]", ["Goethe"] * 2),
        ("en", "[Goethes] and [Goethe]", ["Goethes", "Goethe"]),
        ("de", "[Hans] und [Han]", ["Hans", "Han"]),
        ("de", "[Carl Peters], [Peters] und [Peter]", ["Carl Peters", "Carl Peters", "Peter"]),
        ("de", "[Arthur Graus] Buch, sagt [Grau]", ["Arthur Grau"] * 2),
        ("de", "[Wiens|LOC] [Paris|LOC] [Wels|LOC]", ["Wien", "Paris", "Wels"]),
        ("sv", "[Sveriges|LOC] [Borås|LOC] [Lindströms]", ["Sverige", "Borås", "Lindström"]),
        ("fi", "[Helsingissä|LOC] [Turkuun|LOC] [Vaasa|LOC]", ["Helsinki", "Turku", "Vaasa"]),
        ("fi", "[Venäjän|LOC] [Suomessa|LOC] [Virtaselle]", ["Venäjä", "Suomi", "Virtanen"]),
        ("fi", "[Jean Sibelius] ja [Sibeliuksen]", ["Jean Sibelius"] * 2),
        ("ru", "[Москве|LOC] [Нижнего Новгорода|LOC]", ["Москва", "Нижний Новгород"]),
        ("ru", "[Министерством обороны|ORG] [США|LOC]", ["Министерство обороны", "США"]),
        ("ru", "[Льва Толстого] и [Толстому]", ["Лев Толстой"] * 2),
        ("ru", "[Юрию Долгорукому] [МИДа|ORG]", ["Юрий Долгорукий", "МИД"]),
        ("ru", "[Анны Ивановой] и [Иванова]", ["Анна Иванова"] * 2),
        ("la", "[Romae|LOC] [Ciceronis] [Cicero]", ["Roma", "Cicero", "Cicero"]),
        ("ko", "[서울에서|LOC] [김구는] [김구]", ["서울", "김구", "김구"]),
    ],
)
def test_inflected_names_are_shown_in_their_base_form(language, text, expected):
    assert names(text, language) == expected


def test_a_cataloguers_heading_is_left_as_it_is():
    assert names("[Иванова, Анна] [M. Roux]", "ru", source="document")[0] == "Анна Иванова"
    assert names("[M. Roux]", "fr", source="document") == ["M. Roux"]


@pytest.mark.parametrize(
    ("language", "text", "role"),
    [
        ("de", "Genug.\n\nHerzlichst Ihr [Max Kahl]", "creator"),
        ("de", "Von Dr. [Max Kahl]\n\nGenug.", "creator"),
        ("de", "Von [Max Kahl] kam ein Brief.", "subject"),
        ("fr", "Votre bien dévoué,\n\n[Paul Roux]", "creator"),
        ("fr", "par M. [Paul Roux].", "creator"),
        ("en", "Von [Max Kahl]", "subject"),
    ],
)
def test_bylines_and_farewells(language, text, role):
    assert referents(text, language)[0].mentions[0].mention.role == role


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        *(
            (code, "{" + name + "}", "Vienna (Austria)")
            for code, name in {
                "de": "Wiens",
                "fr": "Vienne",
                "fi": "Wienissä",
                "ru": "Вене",
                "zh": "维也纳",
            }.items()
        ),
        ("fr", "De {Vienne} à {Paris}", "Vienna (Austria)"),
        ("fr", "{Vienne}, près de {Lyon}", "Vienne (France)"),
        ("fr", "à {Vienne} (Isère)", "Vienne (France)"),
        ("fr", "dans la {Vienne}", "Vienne (department)"),
        ("de", "im Kanton {Zürich}", "Zurich (canton)"),
        ("es", "en {EE.UU.}", "United States (country)"),
        ("fi", "{Venäjällä}", "Russia (country)"),
    ],
)
def test_a_place_is_one_in_every_language(language, text, expected):
    assert shown(first(text, language=language)) == expected


@pytest.mark.parametrize(
    ("language", "text", "record"),
    [
        ("de", "[Carl Grau]", "karl"),
        ("en", "[Carl Grau]", None),
        ("de", "[Karl Graus] Buch", "karl"),
        ("de", "Frau [Grau]", None),
        ("ja", "[夏目漱石]", "soseki"),
        ("ru", "[Льва Толстого]", "tolstoy"),
    ],
)
def test_people_are_linked(language, text, record):
    listed = {"karl": "Grau, Karl", "soseki": "夏目, 漱石", "tolstoy": "Толстой, Лев Николаевич"}
    authorities = Filed([Record("PER", *one) for one in listed.items()])
    evidence = Evidence(
        re.sub(r"[\[\]]", "", text), Metadata(language=language), authorities, lambda *_: {}
    )
    links = [verdict.link for verdict in people.link(referents(text, language), evidence).values()]
    assert [link.record.id for link in links if link] == ([record] if record else [])


def test_east_asian_names_are_whole():
    for name in ("夏目 漱石", "毛泽东", "김 구", "乔治·华盛顿"):
        assert inverted(name) == name
    assert form_of("夏目, 漱石, 1867-1916") == form_of("夏目 漱石") == form_of("夏目漱石")
    document = Document("text", "")
    [chinese], [english_name] = referents("[毛泽东]", "zh"), referents("[Ida Quill]", "en")
    assert aboutness(chinese, document) == aboutness(english_name, document)


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_shown_name_gives_its_key_again(language):
    customs, dice = customs_of(language), random.Random(language)
    assert set(customs.titles) <= english.TITLES | {"office"}
    assert all(map(places_named, customs.exonyms.values()))
    words = f"{' '.join(customs.titles.values())} {customs.titles_after}".replace(",", "").split()
    others = f"Grau Graus Hans M. la , ( Ивана Москве Wienin 漱石 {customs.particles}".split()
    for _ in range(30):
        parts = [" ".join(dice.choices(dice.choice([words, others]), k=2)) for _ in range(6)]
        text = "{} [{} {}] [{}|LOC] {} [{}]".format(*parts)
        for one in (one for referent in referents(text, language) for one in referent.mentions):
            assert name_of(one.name.spelling, one.name.type).key == one.name.key


def test_english_loads_nothing_for_other_languages():
    script = """if True:
        import sys
        from libner.dates import parse_dates
        from libner.names.customs import _files
        from tests.names.test_places import first
        assert first("{Paris}", language="en") and parse_dates("circa 3 March 1850").first
        assert not _files.cache_info().misses and not {"babel", "pymorphy3"} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=FOLDER.parents[2])
