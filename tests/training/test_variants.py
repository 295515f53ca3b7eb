"""What a small training set becomes in each epoch."""

from random import Random
from types import SimpleNamespace

import pytest
import torch

from libner.tagger.decoding import Span, decode
from libner.training.batches import allowed_tags
from libner.training.corpora.labelled import LabelledDocument
from libner.training.in_context import to_learn
from libner.training.train import temper
from libner.training.variants import Variants


def epochs(tagger, *documents):
    """Each is a list of documents, each a list of sentences with their names in brackets."""
    types, tags = tagger.config.types, tagger.config.tags
    learned = [to_learn(tagger, d, allowed_tags(d, frozenset(types), tags)) for d in documents]
    variants, random = Variants(learned, tagger), Random(0)

    def marked(document):
        words = [word for sentence in document.sentences for word in sentence.words]
        assert len(words) == len(document.allowed) and (document.allowed.sum(axis=1) == 1).all()
        for span in decode(9.0 * document.allowed, [False] * len(words), types):
            words[span.start] = f"[{span.type}:{words[span.start]}"
            words[span.end - 1] += "]"
        rest = iter(words)
        return [" ".join(next(rest) for _ in sentence.words) for sentence in document.sentences]

    return [[marked(document) for document in variants.draw(random)] for _ in range(80)]


def lone(text, *spans):
    return LabelledDocument([text.split()], [Span(*span) for span in spans])


def sentences_in(drawn):
    return {sentence for epoch in drawn for document in epoch for sentence in document}


def test_lone_sentences_get_neighbours_and_a_document_keeps_its_own(tagger):
    letter = LabelledDocument([["one", "Ann"], ["It", "rained", "."], ["two"]], [Span(1, 2, "PER")])
    drawn = epochs(tagger, letter, lone("three"), lone("four"))
    assert all(epoch[0] == ["one [PER:Ann]", "two"] for epoch in drawn)  # less what the gate skips
    assert {tuple(epoch[1]) for epoch in drawn} == {("three", "four"), ("four", "three")}


@pytest.mark.parametrize(
    ("document", "rejoined"),
    [
        (lone("Mr . Orr ' s dog .", (2, 3, "PER")), "Mr. [PER:Orr] 's dog ."),
        (lone("by Rye - on - Dee", (1, 6, "LOC")), "by [LOC:Rye-on-Dee]"),
        (lone("an Ely - led plan", (1, 2, "LOC")), "an [LOC:Ely] - led plan"),
    ],
)
def test_words_are_also_learned_as_annotate_cuts_them(tagger, document, rejoined):
    found = sentences_in(epochs(tagger, document))
    assert rejoined in found and len(found) <= 2


def test_only_taught_types_are_tempered_and_by_the_share_of_lone_sentences(tagger):
    config, letter = tagger.config, LabelledDocument([["one"], ["two"], ["three"]], [])
    documents = [
        to_learn(tagger, one, allowed_tags(one, frozenset(), config.tags))
        for one in (letter, lone("four"))
    ]
    model = SimpleNamespace(output=SimpleNamespace(bias=torch.zeros(len(config.tags))))
    temper(model, config, {"LOC"}, documents)
    moved = zip(config.tags, model.output.bias.tolist(), strict=True)
    assert {tag: bias for tag, bias in moved if bias} == {"B-LOC": -0.25, "I-LOC": -0.25}
