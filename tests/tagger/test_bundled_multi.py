"""The real `multi`, on the path that a run takes."""

import pytest

from libner.tagger.config import MULTILINGUAL_MODEL
from libner.tagger.loading import open_tagger
from libner.tagger.tagger import tag_text


@pytest.fixture(scope="module")
def multi():
    return open_tagger(MULTILINGUAL_MODEL, "auto", print)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Lieber Herr Kollege, ich danke Ihnen für den Brief.", ""),
        (
            "Hr. Dr. Anton Moser reiste am 14. Juli nach Win¬\nterthur.",
            "Anton Moser=PER|Win¬\nterthur=LOC",
        ),
        (
            "M. Jules Perrin, maire de la ville, revient d'Angleterre.",
            "Jules Perrin=PER|Angleterre=LOC",
        ),
        (
            "Giulia Conti lavora alla Fiat, nel nord dell'Italia.",
            "Giulia Conti=PER|Fiat=ORG|Italia=LOC",
        ),
        ("EL PINTOR DIEGO ROMERO LLEGA A SEVILLA", "DIEGO ROMERO=PER|SEVILLA=LOC"),
        ("Gisteren vertrok Pieter de Vries naar Utrecht.", "Pieter de Vries=PER|Utrecht=LOC"),
        (
            "Kauppias Matti Virtanen muutti Turusta Ouluun.",
            "Matti Virtanen=PER|Turusta=LOC|Ouluun=LOC",
        ),
        ("Писатель Иван Соколов долго жил в Москве.", "Иван Соколов=PER|Москве=LOC"),
        ("王小明出生於上海，後來移居法國。", "王小明=PER|上海=LOC|法國=LOC"),
        ("张伟去年从广州搬到了德国。", "张伟=PER|广州=LOC|德国=LOC"),
        ("田中さんは東京からロンドンへ行きました。", "田中=PER|東京=LOC|ロンドン=LOC"),
        ("Mary Seacole sailed from Jamaica.", "Mary Seacole=PER|Jamaica=LOC"),
    ],
)
def test_it_finds_names_without_their_titles(multi, text, names):
    assert "|".join(f"{text[m.start : m.end]}={m.type}" for m in tag_text(multi, text)) == names
