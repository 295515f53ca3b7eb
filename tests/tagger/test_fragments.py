import pytest

from libner.tagger.fragments import mend
from tests.indexes import marked


@pytest.mark.parametrize(
    ("found", "mended"),
    [
        ("to [St.|PER] [Louis|LOC] by boat", "to [St. Louis|LOC] by boat"),
        ("the [Castle of|LOC] [St.|PER] [Angelo|PER]", "the [Castle of St. Angelo|LOC]"),
        ("the [Senate of the|ORG] day", "the [Senate|ORG] of the day"),
        ("[Army and|ORG] [Navy|ORG]", "[Army|ORG] and [Navy|ORG]"),
        ("Baker [St.|LOC]\n\n[Paris|LOC]", "Baker St.\n\n[Paris|LOC]"),
        ("[Baker St.|LOC] [London|LOC]", "[Baker St.|LOC] [London|LOC]"),
    ],
)
def test_fragments_are_joined_trimmed_or_dropped(found, mended):
    document = marked(found)
    assert mend(document.text, document.mentions) == marked(mended).mentions
