import shutil
from dataclasses import replace

import numpy as np
import pytest

from libner.errors import LibnerError
from libner.tagger.config import (
    PASSAGE_GRAPH_FILE,
    find_model,
    fingerprint,
    read_config,
    write_config,
)
from libner.tagger.decoding import log_shares
from libner.tagger.known_names import pack_names
from libner.tagger.passage_graph import TAGS, PassageGraph, nodes_of


@pytest.fixture(scope="module", params=["base", "fast"])
def config(request):
    return read_config(find_model(request.param))


def scored(text, tags=TAGS, **opinions):
    """Words, and logits that are sure of O except where an opinion by place says otherwise."""
    sentences = [sentence.split() for sentence in text.split("|")]
    logits = np.zeros((sum(map(len, sentences)), len(tags)), np.float32)
    logits[:, 0] = 12
    for place, opinion in opinions.items():
        logits[int(place[1:])] = [opinion.get(tag, 0) for tag in tags]
    return sentences, logits


def odds_of_place(config, text, **opinions):
    """Against a person, for the third word, of which the encoder cannot tell."""
    logits = PassageGraph(config)(*scored(text, w2={"B-LOC": 6, "B-PER": 6}, **opinions))
    return logits[2, TAGS.index("B-LOC")] - logits[2, TAGS.index("B-PER")]


def test_edges_join_neighbours_repeats_and_near_repeats():
    [words], logits = scored("Mary Seacole , SEACOLE and the nurse Seacolc")
    nodes = nodes_of([words], log_shares(logits), (), None)
    assert nodes.words.tolist() == [0, 1, 3, 7]
    assert nodes.edges[1].tolist() == [1, 0, -1, -1, 2, 2, -1, -1, -1, -1, -1, 3, -1]


@pytest.mark.parametrize("again", ["Zorvath", "ZORVATH", "Zorvatb"])
def test_a_doubtful_word_leans_to_the_type_of_its_repeat(config, again):
    text = f"we saw Zorvath . | it was {again} ."
    place, person = (odds_of_place(config, text, w6={tag: 12}) for tag in ("B-LOC", "B-PER"))
    assert place > person + 0.2


def test_the_gazetteer_speaks_for_a_town(config):
    passages = (scored(f"we saw {w} .", w2={"B-LOC": 6, "O": 6}) for w in ("Wigan", "Wugon"))
    town, nowhere = (log_shares(PassageGraph(config)(*each)) for each in passages)
    assert town[2, TAGS.index("B-LOC")] > nowhere[2, TAGS.index("B-LOC")] + 0.2


def test_a_librarys_own_names_are_heeded(config):
    place, person = (
        odds_of_place(replace(config, known_names=pack_names([("Zorvath", kind)])), "so , Zorvath")
        for kind in ("LOC", "PER")
    )
    assert place > odds_of_place(config, "so , Zorvath") > person


def test_a_type_that_was_added_later_is_left_alone(config):
    config = replace(config, types=("BOAT", *config.types))
    sentences, logits = scored("aboard the London .", config.tags, w2={"B-BOAT": 5, "B-LOC": 4})
    assert config.tags[PassageGraph(config)(sentences, logits)[2].argmax()] == "B-BOAT"


@pytest.mark.parametrize("text", ["nothing here", "X", "- ¬ .", "Łódź 北京 Ⅷ", "Aa " * 3000])
def test_odd_passages_get_a_score_for_every_word(config, text):
    sentences, logits = scored(text)
    joined = PassageGraph(config)(sentences, logits)
    assert joined.shape == logits.shape
    assert np.isfinite(joined).all()


def test_the_graph_is_part_of_the_folder_and_a_runs_names_are_not(config, tmp_path):
    folder = shutil.copytree(find_model("fast"), tmp_path / "model")
    write_config(replace(config, known_names=pack_names([("Zorvath", "PER")])), folder)
    assert read_config(folder) == config
    before = fingerprint(folder)
    write_config(replace(config, passage_graph=config.passage_graph + b" "), folder)
    assert fingerprint(folder) != before
    (folder / PASSAGE_GRAPH_FILE).unlink()
    with pytest.raises(LibnerError, match=r"graph\.safetensors is missing"):
        read_config(folder)
