import json
from random import Random
from unicodedata import normalize

import numpy as np

from libner.documents import Document
from libner.exports.sampling import Population
from libner.index import checked
from libner.index.database import open_index, write_transaction
from libner.index.search import SearchQuery
from libner.tagger.multilingual import multilingual_sentences
from libner.tagger.tagger import tag_text
from libner.training.batches import epoch_batches
from libner.training.corpora import read_corpus
from libner.training.evaluate import predict
from libner.training.in_context import to_learn
from tests.indexes import write_index

# Alone, the short sentences would not show what their names are.
TEXT = """The brig Halcyon sailed from Kelby under Captain Orme, Jr. with coal for Wick.
Orme was ill. The owners, Marsh and Tarn of Leeds, had insured her at Lloyd's. Tarn paid.

The village of Ashlow lies two miles from St. Orrin. It was wet. Ashlow suffered most."""


def corpus_of(tmp_path, **record):
    (file := tmp_path / "one.jsonl").write_text(json.dumps(record))
    return read_corpus(file)


def test_a_model_finds_its_own_names_again_in_their_context(libner, tagger, sqlite_db, tmp_path):
    document = Document("text", TEXT)
    document.mentions = tag_text(tagger, TEXT)
    write_index(sqlite_db, {"a.txt": document})
    libner("to-label", "--db", sqlite_db, "--output", file := tmp_path / "tasks.conll")
    documents = read_corpus(file).documents
    assert sum(len(one.spans) for one in documents) == len(document.mentions) > 8
    for one in documents:
        assert [span[:3] for span in predict(tagger, one)] == [span[:3] for span in one.spans]


def test_train_and_evaluate_take_an_index(libner, sqlite_db, tiny_xlnet, tmp_path):
    places = ["Kelby", "Tarn", "Wick", "Orme", "Lune", "Ashlow"]
    write_index(sqlite_db, {name: f"It rained. We went to [{name}|LOC] then." for name in places})
    with open_index(str(sqlite_db)) as index, write_transaction(index):
        for one in list(Population(index, SearchQuery()).draw(index, Random(0))):
            checked.keep(index, one, one.found)
    out, options = tmp_path / "model", ["--encoder", tiny_xlnet, "--epochs", 1]
    trained = libner.json("train", "--train", sqlite_db, "--out", out, *options, "--json")
    assert trained["strict"]["support"] == 1
    scores = libner.json("evaluate", sqlite_db, "--model", out, "--backend", "fp32", "--json")
    assert scores["strict"]["support"] == 6


def test_the_context_is_read_but_not_learned(tagger, tmp_path):
    around = "Tom rode on and on to Kelby. " * 30
    record = {"text": "Tarn paid.", "label": [[0, 4, "PER"]], "before": around, "after": around}
    [document] = corpus_of(tmp_path, **record).documents
    own = np.eye(len(tagger.config.tags), dtype=bool)[[1, 0, 0]]
    learned = to_learn(tagger, document, own)
    words = [word for sentence in learned.sentences for word in sentence.words]
    assert len(words) == 43 and words[18:24] == ["Kelby", ".", "Tarn", "paid", ".", "Tom"]
    assert (learned.allowed[20:23] == own).all() and learned.allowed.all(axis=1).sum() == 40
    [[sample]] = epoch_batches([learned], tagger.window_maker, 16, 512, Random(0))
    assert not sample.allowed.all()


def test_a_context_survives_loose_accents_and_another_cutter(tmp_path):
    text = normalize("NFD", "Zoë vient d'Angleterre.")
    corpus = corpus_of(tmp_path, text=text, label=[[0, 4, "PER"]], before="Bon. ", after="")
    [document] = corpus.cut_by(multilingual_sentences).documents
    assert document.words == ["Zoë", "vient", "d'", "Angleterre", "."]
    assert document.context.bounds_of(document.words)[2:4] == [(10, 12), (12, 22)]


def test_a_sentence_whose_words_were_edited_loses_its_context(tmp_path):
    lines = "-DOCSTART- before=Oh.+&after=&text=Kclby+fell\tO\n\n{}\tB-LOC\nfell\tO\n\n"
    (file := tmp_path / "tasks.conll").write_text(lines.format("Kclby") + lines.format("Kelby"))
    contexts = [document.context for document in read_corpus(file).documents]
    assert contexts == [("Oh. ", "Kclby fell", ""), None]
