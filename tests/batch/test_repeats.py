"""A passage that comes again while its first copy is still with a worker."""

from tests.batch.samples import DARWIN, counts


def test_copies_are_tagged_once_and_share_the_outcome(libner, sqlite_db, folder, quick):
    for number in range(2):
        (folder / f"copy-{number}.txt").write_text(DARWIN)
        (folder / f"bad-{number}.txt").write_text("A deadly text.")

    assert counts(libner.annotate(sqlite_db, folder, status=3)) == {"added": 4, "failed": 2}

    assert len(quick.tagged) == len(set(quick.tagged)) == 3
    found = {document["path"]: document["mentions"] for document in libner.export(sqlite_db)}
    assert found["copy-0.txt"] == found["copy-1.txt"] == found["darwin.txt"] != []
