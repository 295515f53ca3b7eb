"""Tag with the transformers pipeline, as the scoring tool runs it.

python -m benchmarks.peers.tag_with_pipeline TOOL MODEL DTYPE TEXTS.json TAGGED.json
"""

import json
import sys
from functools import partial
from pathlib import Path
from unittest.mock import patch

from transformers import pipeline

from benchmarks.peers.scorer import load_tool


def main(tool: str, model: str, dtype: str, source: str, target: str) -> None:
    texts = json.loads(Path(source).read_bytes())
    with patch("transformers.pipeline", partial(pipeline, dtype=dtype)):  # the tool has no option
        tagged = load_tool(Path(tool)).run_peer(texts, model)
    Path(target).write_text(json.dumps(tagged))


if __name__ == "__main__":
    main(*sys.argv[1:])
