import subprocess
import sys

import spacy

from libner.tagger.config import BUNDLED_PARSER
from libner.tagger.parser import load_pipeline, parse

SENTENCES = [
    ["The", "nurse", "opened", "a", "hotel", "(", "in", "1855", ")", "."],
    ["Balaclava"],
    ["Write", "to", "mary@example.org", "for", "£", "5", "!"],
]
WITHOUT_TORCH = """
import sys
from libner.tagger.parser import import_spacy_without_torch, load_pipeline, parse
import_spacy_without_torch()
assert parse(load_pipeline("bundled"), [["Mary", "sailed"]])[0].heads == [1, 1]
assert "torch" not in sys.modules
"""


def test_a_parse_depends_on_neither_its_neighbours_nor_the_attributes_left_out():
    pipeline, whole = load_pipeline(BUNDLED_PARSER), load_pipeline(BUNDLED_PARSER)
    whole.vocab.lex_attr_getters = spacy.blank("en").vocab.lex_attr_getters
    together = parse(pipeline, SENTENCES)
    assert together == [parse(whole, [sentence])[0] for sentence in SENTENCES]
    assert together[0].heads[:3] == [1, 2, 2]
    assert together[0].relations[:3] == ["det", "nsubj", "ROOT"]


def test_the_bundled_parser_runs_without_torch():
    assert subprocess.run([sys.executable, "-c", WITHOUT_TORCH]).returncode == 0
