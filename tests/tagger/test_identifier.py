from libner.tagger.identifier import identifier
from tests.languages import FRENCH


def test_the_kept_tables_answer_alike_and_are_made_again_if_damaged(tmp_path, monkeypatch):
    monkeypatch.setenv("LIBNER_CACHE", str(tmp_path))
    load = identifier.__wrapped__
    ranking = load().rank(FRENCH)
    [kept] = tmp_path.iterdir()
    size = kept.stat().st_size
    assert ranking[0][0] == "fr"
    assert load().rank(FRENCH) == ranking
    kept.write_bytes(kept.read_bytes()[:1000])
    assert (load().rank(FRENCH), kept.stat().st_size) == (ranking, size)
    monkeypatch.setenv("LIBNER_CACHE", str(kept))  # where no folder can be made
    assert load().rank(FRENCH) == ranking
