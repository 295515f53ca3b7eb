from random import Random

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from bundling import calibrate, distil, teach
from bundling.common_words import common_words
from bundling.material import TYPES, Names, Text, read_material, spans_in, write_material
from bundling.variation import varied
from libner.tagger.decoding import Span
from libner.tagger.folder import load_model
from libner.tagger.windows import Sentence

NAMES = Names([(["Amara"], ["Okafor"])], [["Enugu", "Port Harcourt"]], ["Ghana", "Turkey"])


def text(weight=1, labelled=True):
    lines = ["Then Mary Seacole reached The Hague .", "The good nurse Seacole slept ."]
    sentences = [Sentence(line.split(), [0] * len(line.split())) for line in lines]
    spans = [Span(1, 3, "PER"), Span(4, 6, "LOC"), Span(10, 11, "PER")]
    return Text("diary", weight, sentences, spans * labelled, list(TYPES) * labelled)


@settings(max_examples=200)
@given(st.integers(0, 10**6))
def test_variation_leaves_each_label_on_one_word(seed):
    own = text()
    changed = varied(own.sentences, own.spans, NAMES, Random(seed))
    assert [len(each.words) for each in changed] == [7, 6]
    assert all(word.split() == [word] for each in changed for word in each.words)


def test_a_word_that_opens_a_name_can_be_common_and_one_that_ends_it_cannot():
    assert common_words([(text(), text().spans)] * 100) == ("The", "Then")


def test_sure_scores_are_lowered_only_if_some_are_wrong():
    tags = [0, 7, 8, 0, 1, 2, 0, 0, 0, 0, 7, 0, 0]
    right, wrong = (6 * np.eye(9, dtype=np.float32)[[*tags[:10], last, 0, 0]] for last in (7, 5))
    assert calibrate.best_temperature([text()], [right]) < 1
    assert calibrate.best_temperature([text()], [wrong]) > 1.5


def test_the_recipe_makes_a_model_that_loads(tiny_xlnet, tmp_path, monkeypatch):
    def run(step, *arguments):
        monkeypatch.setattr("sys.argv", ["step", *map(str, arguments)])
        step.main()

    material, labels, out = tmp_path / "material.gz", tmp_path / "labels.npz", tmp_path / "out"
    write_material([text(), text(labelled=False), text(weight=0)], NAMES, material)
    run(teach, material, "fast", labels)
    for shares in teach.read_labels(read_material(material)[0][:2], labels):
        assert spans_in(text(), np.log(shares + 1e-4))[0][:3] == (1, 3, "PER")

    run(distil, material, labels, "tiny", tiny_xlnet, out, "--steps", 2)
    monkeypatch.setattr("libner.tagger.folder.fetch_encoder", lambda *_: tiny_xlnet)
    model, _ = load_model(out)
    assert model.piece_shapes.weight.abs().sum() > 0
