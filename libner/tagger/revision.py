"""Revise a passage's mentions by conventions of English print that the encoders did not learn."""

from libner.documents import Mention
from libner.tagger.text import mend


def revised(text: str, mentions: list[Mention]) -> list[Mention]:
    return mend(text, mentions)
