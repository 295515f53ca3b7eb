"""What the site shows of the images that real runs have met."""

import shutil

import pytest

from libner.web.server import create_app
from libner.web.site import Site
from tests.readers.samples import alto, alto_line, drawn, mets, pdf
from tests.web.conftest import running
from tests.web.samples import document_id
from tests.web.scanned import SIZE, leaf, picture, shade


@pytest.fixture
def scans(tmp_path, quick):
    (folder := tmp_path / "scans").mkdir()
    return folder


@pytest.fixture
def site(sqlite_db):
    with running(create_app(Site(str(sqlite_db)))) as client:
        client.image = lambda word: client.get(
            f"/documents/{document_id(client, q=word)}/pages/1.jpg"
        )
        yield client


def write_page(folder, word):
    leaf(len(word)).save(folder / f"{word}.png")
    (folder / f"{word}.xml").write_text(alto(alto_line(["A", word, "swam"])))


def test_an_image_shows_unless_it_is_a_copy_of_a_restricted_one(libner, sqlite_db, scans, site):
    for word in ("walrus", "narwhal", "seal"):
        write_page(scans, word)
    (scans / "mets.xml").write_text(mets(["seal.xml"]))
    (closed := scans.with_name("closed")).mkdir()
    shutil.copy(scans / "narwhal.png", closed / "photograph.png")
    libner.annotate(sqlite_db, scans)
    assert [picture(site.image(word)).size for word in ("narwhal", "seal")] == [SIZE, SIZE]
    libner.annotate(sqlite_db, closed, "--restricted")
    assert [site.image(word).status_code for word in ("walrus", "narwhal")] == [200, 404]
    leaf(1).save(scans / "walrus.png")
    assert site.image("walrus").status_code == 404
    libner.annotate(sqlite_db, scans)
    assert site.image("walrus").status_code == 200


def test_a_pdf_shows_only_while_it_is_the_one_that_was_read(libner, sqlite_db, scans, site):
    (path := scans / "seal.pdf").write_bytes(pdf(drawn(100, 700, "A seal swam", 40)))
    libner.annotate(sqlite_db, scans)
    placed = site.get(f"/api/documents/{document_id(site)}/pages/1?q=seal").json()
    assert shade(picture(site.image("seal")), placed["matches"][0]["boxes"][0]) < 230
    path.write_bytes(b"%PDF-1.4 cut off")
    libner.annotate(sqlite_db, scans, status=3)
    assert site.image("seal").status_code == 404
