"""The stand-in for the tagger, which the benchmarks of long runs use."""

from benchmarks import runs


def test_a_run_takes_the_stand_in(libner, tmp_path):
    runs.fill(tmp_path / "texts", files=1, words=200)
    runs.annotate(
        tmp_path / "texts", db := str(tmp_path / "index.sqlite"), "--workers=0", "--model=fast"
    )
    assert libner.json("entities", "--db", db, "--format", "json")
