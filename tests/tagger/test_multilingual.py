"""Words, names and the int8 form of a multilingual model, without its weights."""

import json
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from libner.documents import Mention
from libner.tagger import int8
from libner.tagger.config import ModelConfig, find_model, languages_of, read_config
from libner.tagger.decoding import Span
from libner.tagger.loading import load_tagger, ship
from libner.tagger.multilingual import multilingual_cutter, multilingual_sentences
from libner.tagger.prepare import GRAPH_FILE, TABLE_FILE, prepare
from libner.tagger.tagger import WordParser, find_mentions, tag_text, words_of
from libner.tagger.text import english_sentences, join_passages, split_paragraphs
from libner.training.corpora import read_corpus
from tests.models import make_tiny_model

MULTILINGUAL = {"languages": ("mul",), "multilingual_words": True}
PIECES = ["<s>", "</s>", "<unk>", "▁", "▁a", "▁北", "北", "京", ",", "▁Wien", "ไป", "กรุงเทพ"]


@pytest.fixture
def tokenizer():
    made = Tokenizer(models.Unigram([(piece, -1.0) for piece in PIECES], 2))
    made.pre_tokenizer = pre_tokenizers.Metaspace()
    made.post_processor = processors.RobertaProcessing(("</s>", 1), ("<s>", 0))
    return made


@pytest.fixture(scope="module")
def tiny(tiny_xlnet, tmp_path_factory):
    return make_tiny_model(tiny_xlnet, tmp_path_factory.mktemp("tiny"), "nearby", **MULTILINGUAL)


def cut(text, cutter=multilingual_sentences):
    return " | ".join(" ".join(words) for part in words_of(text, cutter) for words in part)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("le roi d'Angleterre", "le roi d' Angleterre"),
        ("L’Italie, jusqu’à l’Elbe", "L’ Italie , jusqu’ à l’ Elbe"),
        ("re dell'Italia", "re dell' Italia"),
        ("aujourd'hui O'Brien's", "aujourd'hui O'Brien 's"),
        ("Hr. Moser und Frl. v. Arx. Sie", "Hr. Moser und Frl. v. Arx . | Sie"),
        ("am 14. Juli 1789. Dann", "am 14. Juli 1789 . | Dann"),
        ("в г. Туле на ул. Мира", "в г. Туле на ул. Мира"),
        ("nach Win¬\nterthur und Ba¬ sel", "nach Winterthur und Basel"),
        ("Lau-\r\nsanne, Mün⸗\nchen", "Lausanne , München"),
        ("Baden⸗Baden, Saint-\nDenis", "Baden-Baden , Saint-Denis"),
        ("Zü\u00adrich", "Zürich"),
        ("EU:n ja S:t Michel", "EU:n ja S:t Michel"),
        ("resa tillStockholm, McLeod", "resa till Stockholm , McLeod"),
        ("« Oui. » Il part. ¿Quién?", "« Oui . » | Il part . | ¿ Quién ?"),
        ("„Nein.“ Er ging.", "„ Nein . “ | Er ging ."),
        ("他於1898年到北京。「好！」她說", "他 於 1898 年 到 北 京 。 | 「 好 ！ 」 | 她 說"),
        ("東京からロンドン・パリへ", "東 京 から ロンドン ・ パリ へ"),
        ("वह दिल्ली गया। राम आया।", "वह दिल्ली गया । | राम आया ।"),
    ],
)
def test_words_and_sentences(text, words):
    assert cut(text) == words


def test_thai_is_cut_where_the_encoder_cuts_it(tokenizer):
    assert cut("ไปกรุงเทพ ไป", multilingual_cutter(tokenizer)) == "ไป กรุงเทพ ไป"


@settings(max_examples=150)
@given(st.text("adlSW1 .'’-¬⸗=:»。北ターのไป่\n\r\u00ad\u0301", max_size=30))
def test_every_letter_is_in_exactly_one_word(text):
    words = [w for part in split_paragraphs(text, multilingual_sentences) for s in part for w in s]
    assert all(word.text.strip() for word in words)
    assert all(one.end <= other.start for one, other in pairwise(words))
    assert [c for word in words for c in word.text if c.isalnum()] == [*filter(str.isalnum, text)]


def test_the_encoder_sees_no_space_before_a_comma_or_within_chinese(tokenizer):
    parser = WordParser(ModelConfig("", None, ("LOC",), arcs="nearby", **MULTILINGUAL), tokenizer)
    [window] = parser.windows([words_of("Wien, 北京", parser.cutter)])
    assert [PIECES[piece] for piece in window.pieces[1:5]] == ["▁Wien", ",", "北", "京"]
    assert sorted(zip(*window.arcs, strict=True)) == [
        (0, 1),
        (1, 0),
        (1, 2),
        (2, 1),
        (2, 3),
        (3, 2),
    ]
    assert parser.pipeline is None


@pytest.mark.parametrize(
    ("text", "start", "end", "cutter", "name"),
    [
        ("中美", 1, 2, multilingual_sentences, ["美"]),
        ("中 美", 1, 2, english_sentences, []),
        ("a B c", 1, 2, multilingual_sentences, []),
        ("на заводе «Серп» был", 1, 4, multilingual_sentences, ["заводе «Серп»"]),
        ("на заводе «Серп» был", 2, 5, multilingual_sentences, ["Серп"]),
        ('"Banca "Sella"" va', 1, 6, multilingual_sentences, ['Banca "Sella"']),
        ("in Win¬\nterthur.", 1, 2, multilingual_sentences, ["Win¬\nterthur"]),
    ],
)
def test_the_edges_of_a_name(text, start, end, cutter, name):
    [found] = find_mentions(lambda _: [[Span(start, end, "ORG")]], [text], cutter)
    assert [text[mention.start : mention.end] for mention in found] == name


def test_only_an_english_models_passages_are_mended():
    text = "Sir met Sir"
    found = [(0, [Mention(0, 3, "PER", 1.0)]), (8, [Mention(0, 3, "PER", 1.0)])]
    assert [mention.start for mention in join_passages(text, found, {8})] == [8]
    assert not join_passages(text, found)


def test_a_models_languages(tiny, tiny_xlnet, tmp_path):
    assert languages_of(find_model("base")) == languages_of(find_model("fast")) == ("en",)
    assert languages_of(tiny) == ("mul",)
    assert languages_of(make_tiny_model(tiny_xlnet, tmp_path, "none")) == ()


def test_a_large_table_is_mapped_beside_the_graph(tiny, tmp_path, converts_here, monkeypatch):
    monkeypatch.setenv("LIBNER_CACHE", str(tmp_path))
    monkeypatch.setattr(int8, "_MOST_PIECES_IN_THE_GRAPH", 10)
    prepared, text = prepare(tiny, "int8", print), "Hr. Moser kam aus d'Urville."
    shipped, exact = ship(prepared), load_tagger(prepare(tiny, "fp32", print), 1)
    assert isinstance(shipped.table.base, np.memmap)
    assert shipped.table.tobytes() in (prepared.int8_folder / TABLE_FILE).read_bytes()
    assert shipped.table.tobytes() not in (prepared.int8_folder / GRAPH_FILE).read_bytes()
    here, there = load_tagger(prepared, 1), load_tagger(shipped, 1)
    assert tag_text(here, text) == tag_text(there, text) != []
    windows = exact.windows([words_of(text, exact.cutter)])
    expected = exact.backend(windows)
    assert np.abs(here.backend(windows) - expected).max() < 0.1 * expected.std()


def test_labelled_text_is_cut_as_running_text_is(tmp_path):
    rows = "Hr/O ./O Mo/B-PER ¬/I-PER ser/I-PER l'Italie/B-LOC 北京/B-LOC 很大/O"
    (path := tmp_path / "a.conll").write_text(rows.replace("/", "\t").replace(" ", "\n"))
    [document] = read_corpus(path).cut_by(multilingual_sentences).documents
    assert document.sentences == [["Hr.", "Moser", "l'", "Italie", "北", "京", "很", "大"]]
    assert document.spans == [Span(1, 2, "PER"), Span(2, 4, "LOC"), Span(4, 6, "LOC")]
    assert read_corpus(path).cut_by(english_sentences) == read_corpus(path)


def test_a_multilingual_model_is_continued_and_scored_in_its_own_words(libner, tiny, tmp_path):
    record = {"text": "他在北京。你好。", "entities": [[2, 4, "LOC"]]}
    (path := tmp_path / "zh.jsonl").write_text(json.dumps(record))
    out = tmp_path / "model"
    libner("train", "--from", tiny, "--train", path, "--dev", path, "--epochs", 1, "--out", out)
    assert languages_of(out) == ("mul",)
    assert read_config(out).multilingual_words
    assert "| 2 | 1 | LOC |" in (card := (out / "CARD.md").read_text())
    assert "parser" not in card
    report = libner.json(
        "evaluate", path, "--model", tiny, "--backend", "fp32", "--errors", "--json"
    )
    assert "北 京" in [error["gold"]["text"] for error in report["errors"] if error["gold"]]
