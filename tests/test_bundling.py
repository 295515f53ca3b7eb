import json
import sys
from dataclasses import replace
from random import Random
from types import SimpleNamespace

import numpy as np
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.torch import load_file, save

from bundling import calibrate, distil, pastiche, polish, teach
from bundling.common_words import common_words
from bundling.graph.disguise import StandIns, disguised
from bundling.graph.encoded import Encoded
from bundling.graph.fitting import Design, Output, corrected, fitted, graph_of
from bundling.graph.notices import column
from bundling.material import TYPES, Names, Text, read_material, spans_in, write_material
from bundling.variation import varied
from libner.tagger.config import WEIGHTS_FILE, find_model, read_config
from libner.tagger.decoding import Span, log_shares
from libner.tagger.folder import load_model
from libner.tagger.passage_graph import PassageGraph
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


STAND_INS = StandIns(["Amara", "Ngozi"], ["Okafor", "Adeyemi"], ["Enugu", "Port Harcourt"])


@settings(max_examples=100)
@given(st.integers(0, 10**6))
def test_a_disguise_keeps_each_label_on_its_name(seed):
    plain = column(STAND_INS, Random(seed))
    changed = disguised(plain, STAND_INS, Random(seed))
    assert not set("{}[]|") & set(plain.text)
    assert [name.type for name in changed.names] == [name.type for name in plain.names]
    for name in changed.names:
        assert changed.text[name.start].isalnum()
        assert not changed.text[name.end : name.end + 1].isalnum()


def test_the_graph_that_is_fitted_is_the_graph_that_tags():
    random, config = np.random.default_rng(0), read_config(find_model("fast"))
    words = ["Mary", "Seacole", ",", "SEACOLE", "left", "New", "York", "and", "Seacolc"]
    allowed = np.eye(9, dtype=bool)[[7, 8, 0, 7, 0, 1, 2, 0, 7]]
    states = random.normal(size=(9, 9)).astype(np.float16)
    passage = Encoded(0, "", [words], states, allowed)
    output = Output(np.eye(9, dtype=np.float32), np.zeros(9, np.float32))
    graphs, design = [graph_of(passage, output, config.common_words, None)], Design(epochs=150)
    weights = fitted(graphs, design, seed=0)
    [learned] = corrected(graphs, weights, design)
    file = save(weights | {"temperature": torch.ones(1)})
    tagged = PassageGraph(replace(config, passage_graph=file))([words], graphs[0].logits)
    assert (learned.argmax(axis=1) == allowed.argmax(axis=1)).all()
    assert np.allclose(log_shares(tagged), log_shares(learned), atol=1e-3)


def test_the_pastiche_is_well_labelled_and_the_graph_has_its_own():
    learned, kept_back = pastiche.for_the_encoder(), pastiche.for_the_graph()
    assert not {each.text for each in learned} & {each.text for each in kept_back}
    for each in learned + kept_back:
        assert not any(f"[{kind} " in each.text for kind in TYPES)
        names = [each.text[name.start : name.end] for name in each.names]
        assert all(name and name == name.strip() for name in names)


def test_the_parse_joins_words_only_within_their_sentence():
    sentences = [["Mary", "sailed", "."], ["Enugu"], ["She", "came", "home"]]
    arcs = Encoded(0, "", sentences, np.empty((7, 0)), np.empty((7, 0))).arcs
    assert {(0, 1), (1, 0), (4, 5), (5, 4)} <= set(zip(*arcs.tolist(), strict=True))
    sentence_of = np.repeat(range(3), [3, 1, 3])
    assert (sentence_of[arcs[0]] == sentence_of[arcs[1]]).all()


def test_drawing_back_keeps_a_share_of_the_old_weights(tmp_path):
    for name, value in (("old", 0.0), ("new", 1.0)):
        (tmp_path / name).mkdir()
        (tmp_path / name / WEIGHTS_FILE).write_bytes(save({"delta": torch.tensor([value])}))
    polish.draw_back(tmp_path / "new", tmp_path / "old", 0.25)
    assert load_file(tmp_path / "new" / WEIGHTS_FILE)["delta"].tolist() == [0.75]


def test_polishing_changes_a_model_that_still_loads(tmp_path, monkeypatch):
    record = {"text": "Mary Seacole reached Enugu.", "entities": [[0, 12, "PER"], [21, 26, "LOC"]]}
    for name, split in polish._CORPORA:
        (tmp_path / name).mkdir()
        (tmp_path / name / f"{split}.text.jsonl").write_text(json.dumps(record))
    (tmp_path / "more").mkdir()
    (tmp_path / "more/letter.txt").write_text("We sailed from Lagos with Ngozi Okafor.")
    stand_ins = SimpleNamespace(gather_stand_ins=lambda: STAND_INS)  # the real ones need Faker
    monkeypatch.setitem(sys.modules, "bundling.graph.stand_ins", stand_ins)
    monkeypatch.setattr(pastiche, "for_the_encoder", list)
    monkeypatch.setattr(polish, "_COLUMNS", 1)
    start, out = find_model("fast"), tmp_path / "out"
    arguments = [tmp_path, start, out, "--teacher", "fast", "--unlabelled", tmp_path / "more"]
    monkeypatch.setattr("sys.argv", ["polish", *map(str, arguments), "--rounds", "2"])
    polish.main()
    before, after = (load_model(folder)[0].state_dict() for folder in (start, out))
    changes = [(after[name].float() - before[name].float()).abs().max() for name in before]
    assert 0 < max(changes) < 0.05
