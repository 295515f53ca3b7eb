from random import Random

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from bundling import distil, teach
from bundling.common_words import common_words
from bundling.lessons import Lesson
from bundling.material import TYPES, Names, Text, read_material, write_material
from bundling.variation import varied
from libner.tagger.config import read_config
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
    own = text()
    lesson = Lesson(own, own.spans, np.zeros(0))
    assert common_words([lesson] * 100) == ("The", "Then")


def test_the_recipe_makes_a_model_that_loads(tiny_xlnet, tmp_path, monkeypatch):
    material, labels, out = tmp_path / "material.gz", tmp_path / "labels.npz", tmp_path / "out"
    texts = [text(), *[text(labelled=False)] * 3, text(weight=0)]
    write_material(texts, NAMES, material)
    brief = ["--seconds", 0.5, "--feeders", 1]
    steps = {
        teach: [material, tiny_xlnet, labels],
        distil: [material, labels, "tiny", tiny_xlnet, out],
    }
    for step, arguments in steps.items():
        monkeypatch.setattr("sys.argv", ["step", *map(str, arguments + brief)])
        step.main()

    [of_labelled, *_] = teach.read_labels(read_material(material)[0][:4], labels)
    tags = read_config(out).tags
    assert [tags[row.argmax()] for row in of_labelled[:4]] == ["O", "B-PER", "I-PER", "O"]
    monkeypatch.setattr("libner.tagger.folder.fetch_encoder", lambda *_: tiny_xlnet)
    model, _ = load_model(out)
    assert model.piece_shapes.weight.abs().sum() > 0
