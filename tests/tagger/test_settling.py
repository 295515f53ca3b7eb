import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from bundling.settle import fit_settling, write_settling
from bundling.settle_states import observe
from libner.errors import LibnerError
from libner.tagger.config import ModelConfig, find_model, fingerprint, read_config, write_config
from libner.tagger.folder import load_tokenizer
from libner.tagger.hardware import choose_backend
from libner.tagger.int8 import export_int8
from libner.tagger.joint import collate
from libner.tagger.loading import OnnxBackend, load_tagger
from libner.tagger.prepare import prepare
from libner.tagger.settling import SETTLING_FILE, read_settling
from libner.tagger.tagger import words_of
from libner.tagger.windows import Sentence, WindowMaker
from libner.training.settings import TrainingSettings
from libner.training.start import begin
from tests.tagger.test_int8 import random_model

TEXT = "Ada met Lord Byron 's son in Zambézia , and the Bank of England paid 40 pounds ."
WORDS = TEXT.split()


def windows_of(maker, count):
    random = np.random.default_rng(count)
    drawn = (random.choice(WORDS, random.integers(1, 12)).tolist() for _ in range(count))
    return [w for words in drawn for w in maker.windows([Sentence(words, [0] * len(words))], 99)]


@pytest.mark.parametrize(
    ("kind", "options"),
    [("roberta", {"branches": "encoder"}), ("bert", {"shapes_in_encoder": True})],
)
def test_words_in_doubt_follow_torch_and_the_others_are_no_name(
    tiny_xlnet, tmp_path, kind, options
):
    tokenizer, graph = load_tokenizer(tiny_xlnet), tmp_path / "model.onnx"
    config = ModelConfig("", None, ("LOC", "PER"), **options)
    model = random_model(kind, tokenizer.get_vocab_size(), config, layers=4)
    maker = WindowMaker(tokenizer, config)
    seen = observe(model, windows_of(maker, 60))
    # As if only a capital could make a name.
    shapes = [np.zeros(len(window.pieces)) for window in seen.windows]
    for own, window in zip(shapes, seen.windows, strict=True):
        own[window.piece_positions] = window.shapes[window.piece_words] // 2
    chances = 0 * seen.chances + torch.from_numpy(np.concatenate(shapes) == 5) * 0.4
    write_config(config, tmp_path)
    write_settling(fit_settling(model, seen._replace(chances=chances), [1, 2]), tmp_path)
    settling = read_settling(tmp_path, read_config(tmp_path).settling)
    for way_out in settling.exits.values():
        way_out.limits.fill_(1e4)[10:12] = -1e4
        way_out.heed.fill_(1)
    windows = windows_of(maker, 30)
    expected = np.concatenate([model(*collate([one], torch.device("cpu"))) for one in windows])

    export_int8(model, tokenizer, graph, False, settling)

    found = OnnxBackend(graph, 1)(windows)
    shapes = np.concatenate([window.shapes for window in windows])
    goes_on = (shapes // 2 == 5) | (shapes % 2 == 1)  # a window's first word always does
    assert np.abs(found - expected)[goes_on].max() < 0.2 * expected.std()
    assert (found[~goes_on] == [30, 0, 0, 0, 0]).all()
    assert 0.3 < goes_on.mean() < 0.7


@pytest.fixture(scope="module", params=[("base", 1), ("fast", 1), ("fast", 3)], ids=str)
def bundled(request, tagger):
    name, threads = request.param
    if name == "base":
        return tagger
    return load_tagger(prepare(find_model(name), choose_backend("int8"), print), threads)


@settings(max_examples=8)
@given(st.lists(st.lists(st.sampled_from(WORDS), min_size=1, max_size=4), min_size=8), st.randoms())
def test_no_window_changes_another_by_a_bit(bundled, scraps, random):
    scraps = [*scraps, *(random.sample(WORDS, len(WORDS)) for _ in range(2))]
    random.shuffle(scraps)
    windows = bundled.windows([[[words]] for words in scraps])
    alone = np.concatenate([bundled.backend([window]) for window in windows])
    assert bundled.backend(windows).tobytes() == alone.tobytes()


def test_windows_of_one_length_share_a_call(tagger):
    windows = tagger.windows([[[["Rome"]]], [[["Rome", "fell"]]], [[["Paris"]]]])
    assert list(tagger.backend._batches(windows)) == [[0, 2], [1]]


def test_most_of_plain_prose_is_settled_but_no_name_in_small_letters(bundled):
    text = "i wrote to mary seacole and asked if she would be so good as to come and see us soon"
    [[words]] = passage = words_of(text)
    is_settled = bundled.backend(bundled.windows([passage]))[:, 0] == 30
    assert is_settled.mean() > 0.5
    assert not is_settled[[words.index("mary"), words.index("seacole")]].any()


@pytest.mark.parametrize("spoil", [lambda path: path.unlink(), lambda path: path.write_text("?")])
def test_a_lost_file_is_named_and_can_be_done_without(tmp_path, converts_here, monkeypatch, spoil):
    monkeypatch.setenv("LIBNER_CACHE", str(tmp_path / "cache"))
    folder = shutil.copytree(find_model("fast"), tmp_path / "model")
    spoil(folder / SETTLING_FILE)
    with pytest.raises(LibnerError, match=f"{SETTLING_FILE} is missing, damaged"):
        prepare(folder, "int8", print)
    write_config(replace(read_config(folder), settling=""), folder)
    assert fingerprint(folder) != fingerprint(find_model("fast"))


def test_a_model_trained_from_a_bundled_one_does_not_inherit_it(tmp_path):
    asked = TrainingSettings((), tmp_path, start=("fast",))
    assert read_config(find_model("fast")).settling
    assert not begin(asked, {"PER"}).config.settling
