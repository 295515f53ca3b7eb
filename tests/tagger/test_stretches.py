from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from libner.tagger import stretches
from libner.tagger.choice import Model, Part, passages_of
from libner.tagger.stretches import find_languages
from libner.tagger.text import passage_bounds
from tests.languages import CHINESE, ENGLISH, FRENCH, GERMAN

ALL_ENGLISH, ALL_OTHER = [(0, True)], [(0, False)]


@pytest.mark.parametrize(
    ("text", "language"),
    [
        (GERMAN, "de"),
        (GERMAN.upper(), "de"),
        (GERMAN.replace("s", "ſ").replace("ch", "cb"), "de"),
        ("Goethe reiste von Weimar nach Rom.", "de"),
        ("Victor Hugo est né à Besançon.", "fr"),
        ("Cervantes nació en Alcalá de Henares y murió en Madrid.", "es"),
        ("Caesar cum legionibus in Galliam profectus est, ut hostes vinceret.", "la"),
        (FRENCH, "fr"),
        ("Пушкин родился в Москве.", "ru"),
        ("Анна Белова, Иван Петров", None),
        (CHINESE, "zh"),
        ("山田さんは昨日、京都から東京へ行きました。", "ja"),
    ],
)
def test_other_languages_are_found(text, language):
    assert find_languages(text) == (language, ALL_OTHER)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "1848 1849 1850",
        "Los Angeles, San Francisco, Santa Fe",
        "Mary Seacole sailed.",
        "Marie Curie visited Buenos Aires.",
        "COLORADO NOTES.",
        "Jean de la Fontaine\n\nLudwig van Beethoven\n\nOtto von der Gablentz\n\nAna dos Reis\n\n"
        * 9,
        "MÜLLER, HANS; SCHMIDT, GRETE; SCHNEIDER, WOLFGANG; ZIMMERMANN, JÜRGEN; BECKER, UTE",
        "Giuseppe Verdi, tenor; Giovanni Rossi, bass; Maria Bianchi, soprano; Luigi Conti, piano",
        "tbe sbip vvas lost ofF tlie coast, aud ali lier crevv vverc drovvncd iu tbe uigbt",
        "ii ,1 lli. rn iin .; ' uu li ii11 nn ;: ttt iiii ee aa rr lil ui in mm oo ^ ii il " * 20,
        "Whan that Aprille with his shoures soote the droghte of March hath perced to the roote",
        "Vnto euery man his owne dooinges seeme goode, yet oure Lorde ſercheth all hertes.",
        "The angle α is half of β, and Σ is their sum.",
        "see www.la-maison-de-la-poesie.fr/les-livres-et-les-auteurs or ask",
        f"{ENGLISH}\n\nHonni soit qui mal y pense, comme on dit chez nous.\n\n{ENGLISH}",
    ],
)
def test_what_is_no_other_language_is_tagged_as_english(text):
    found = find_languages(text)
    assert found.language in (None, "en")
    assert found.stretches == ALL_ENGLISH


@pytest.mark.parametrize(
    ("text", "declared", "language", "expected"),
    [
        (GERMAN, "en", "de", ALL_OTHER),
        (GERMAN, "fr", "de", ALL_OTHER),
        (ENGLISH, "de", "en", ALL_ENGLISH),
        (GERMAN, "gsw", "gsw", ALL_OTHER),  # which the identifier does not know
        (ENGLISH, "sco", "sco", ALL_ENGLISH),
        (GERMAN, "en,de", "en,de", ALL_OTHER),
        (ENGLISH, "mul", "mul", ALL_ENGLISH),
        ("Victor Hugo est né à Besançon.", "en", "en", ALL_ENGLISH),
        ("It is the one.", "fr", "fr", ALL_OTHER),
    ],
)
def test_only_what_is_plainly_wrong_is_overruled(text, declared, language, expected):
    assert find_languages(text, declared) == (language, expected)


def test_what_is_certain_is_never_overruled():
    assert find_languages(GERMAN, "en", is_certain=True) == ("en", ALL_ENGLISH)
    assert find_languages(ENGLISH, "de", is_certain=True) == ("de", ALL_OTHER)
    assert find_languages(GERMAN, None, is_certain=True) == (None, ALL_OTHER)


@pytest.mark.parametrize(("outer", "inner"), [(ENGLISH, GERMAN), (FRENCH, ENGLISH)])
def test_a_long_passage_stands_out(outer, inner):
    text = "\n\n".join([outer, outer, inner, outer, outer])
    start, is_english = text.index(inner), outer is ENGLISH
    assert find_languages(text) == (
        "en" if is_english else "fr",
        [(0, is_english), (start, not is_english), (start + len(inner) + 2, is_english)],
    )


def test_a_bilingual_text_has_both_languages_but_none_from_its_record():
    text = f"{FRENCH}\n\n{ENGLISH}"
    assert find_languages(text).language == "fr,en"
    assert find_languages(text, own_end=len(FRENCH) + 2).language == "fr"


def test_english_does_not_load_the_identifier(monkeypatch):
    monkeypatch.setattr(stretches, "_identifier", None)
    assert find_languages(f"{ENGLISH}\n\nAb urbe condita, et cetera.\n\n" * 50).language == "en"


@given(st.sets(st.integers(1, 30_000), max_size=5))
def test_parts_cut_only_the_passages_that_they_touch(cuts):
    text, models = f"{ENGLISH}\n\n" * 100, [Model(Path("one")), Model(Path("other"))]
    parts = [Part(start, (), models[at % 2]) for at, start in enumerate(sorted({0, *cuts}))]
    edges = sorted({*cuts, *(edge for bounds in passage_bounds(text) for edge in bounds)})
    assert passages_of(text, parts) == [
        (start, end, models[sum(cut <= start for cut in cuts) % 2])
        for start, end in pairwise(edges)
    ]
