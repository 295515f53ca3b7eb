from random import Random

import pytest

from bundling.multi_corpora import Source, read_source
from bundling.multi_titles import name_within


@pytest.mark.parametrize(
    ("span", "is_french", "name"),
    [
        ("Herr Hofrat Dr. Anton Moser", False, "Anton Moser"),
        ("ungarische Handelsminister v. Arx", False, "v. Arx"),
        ("Karl König", False, "Karl König"),
        ("M. Moser", False, "M. Moser"),
        ("M. de Lorme , maire de Sens", True, "de Lorme"),
        ("préfet de police", True, ""),
        ("skollärare J. Ek", False, "J. Ek"),
    ],
)
def test_titles_and_functions_are_trimmed(span, is_french, name):
    words = span.split()
    assert " ".join(words[at] for at in name_within(words, is_french)) == name


def test_a_corpus_is_cut_as_the_tagger_cuts_text(tmp_path):
    rows = "Hr/B-PER ./I-PER Mo¬/I-PER ser/I-PER lobt/O Wien/B-LOC -/O Freunde/O ./O"
    (tmp_path / "a.conll").write_text(rows.replace("/", "\t").replace(" ", "\n"))
    [cut] = read_source(tmp_path, Source("a.conll", 1, is_ocr=True, misses_names=True), Random(0))
    assert cut.document.sentences == [["Hr.", "Moser", "lobt", "Wien-Freunde", "."]]
    assert [span[:3] for span in cut.document.spans] == [(1, 2, "PER")]
    assert cut.doubtful == {3}
