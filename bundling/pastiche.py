"""Imitations of what libraries hold, which a language model wrote and labelled for this project.

No corpus that the bundled models may learn from has old newspapers, letters or catalogues.
"""

import gzip
from pathlib import Path

from bundling.graph.notices import marked_up
from bundling.graph.texts import Text

_KEPT_BACK = 6  # one text in this many


def _texts() -> list[Text]:
    written = gzip.decompress(Path(__file__).with_suffix(".txt.gz").read_bytes()).decode()
    return list(map(marked_up, written.split("\n===\n")))


def for_the_encoder() -> list[Text]:
    return [text for number, text in enumerate(_texts()) if number % _KEPT_BACK]


def for_the_graph() -> list[Text]:
    """It can learn to mend the encoder's errors only on text that the encoder has not learned."""
    return _texts()[::_KEPT_BACK]
