"""Tag with a spaCy model. It runs in another Python, so it imports nothing of the project's.

python tag_with_spacy.py MODEL CORES TEXTS.json SPANS.json
"""

import json
import re
import sys
from pathlib import Path

import spacy

_PARAGRAPH = re.compile(r"\S.*?(?=\n\s*\n|\Z)", re.DOTALL)
# The small model's `ner` has a tok2vec of its own.
_NOT_FOR_NER = ["tok2vec", "tagger", "parser", "senter", "attribute_ruler", "lemmatizer"]


def main(model: str, cores: str, source: str, target: str) -> None:
    texts = json.loads(Path(source).read_bytes())
    # A line break would be a token, and would split the names that it falls in.
    paragraphs = [
        (match.group().replace("\n", " "), (number, match.start()))
        for number, text in enumerate(texts)
        for match in _PARAGRAPH.finditer(text)
    ]
    nlp = spacy.load(model, exclude=_NOT_FOR_NER)
    if nlp.has_pipe("transformer"):  # torch uses every core, and like lengths need less padding
        paragraphs.sort(key=lambda paragraph: len(paragraph[0]))
        options = {"batch_size": 16}
    else:
        options = {"batch_size": 64, "n_process": int(cores)}
    spans: list[list[tuple[int, int, str]]] = [[] for _ in texts]
    for doc, (number, at) in nlp.pipe(paragraphs, as_tuples=True, **options):
        spans[number] += [(at + e.start_char, at + e.end_char, e.label_) for e in doc.ents]
    Path(target).write_text(json.dumps(spans))


if __name__ == "__main__":
    main(*sys.argv[1:])
