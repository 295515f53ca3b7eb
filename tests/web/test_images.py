import io

import pytest
from PIL import ExifTags, Image
from starlette.applications import Starlette
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from libner.index.database import open_for_run, open_index
from libner.index.holdings import FileRecord, collection_named
from libner.index.restrictions import restrict as restrict_paths
from libner.index.writer import IndexWriter, Provenance
from libner.readers import Limits, read, showing
from tests.indexes import write_index
from tests.readers.samples import drawn, pdf, stream
from tests.readers.scans import saved
from tests.web.samples import document_id, parsed, restrict
from tests.web.scanned import SIZE, box_of, diary, leaf, picture, shade, write_diary

WORD, GAP = box_of(1, 0)._asdict(), box_of(1, 40)._asdict()


@pytest.fixture
def scans(tmp_path):
    return tmp_path / "scans"


@pytest.fixture
def site(serve, sqlite_db, scans):
    write_diary(sqlite_db, scans)
    client = serve(sqlite_db)
    client.id = document_id(client)
    return client


def statuses(site, key, page=1):
    """Of every address that shows a page, or what stands on it."""
    paths = [f"/documents/{key}/pages/{page}.jpg", f"/api/documents/{key}/pages/{page}"]
    paths += [f"/iiif/{key}/{page}{end}" for end in ("", "/image.jpg", "/annotations")]
    paths += [f"/documents/{key}/clipping.jpg?at=0"] * (page == 1)
    return {site.get(path).status_code for path in paths}


def test_names_and_matches_are_boxed_where_they_are_printed(serve, db, scans):
    write_diary(db, scans)
    site = serve(db)
    path = f"/documents/{document_id(site)}"
    [source] = parsed(site.get(path, params={"q": "army"})).xpath("//*[@class='sheet']/img/@src")
    assert source == f"{path}/pages/2.jpg"
    assert shade(picture(site.get(source)), WORD) < 20
    placed = site.get(f"/api{path}/pages/1", params={"find": "from Jamaica with"}).json()
    assert [one["name"] for one in placed["mentions"]] == ["Mary Seacole", "Jamaica"]
    assert placed["matches"][0]["boxes"] == [
        box_of(1, 3)._replace(width=0.8)._asdict() | {"y": 0.15}
    ]
    first, *_ = site.get(f"/api{path}").json()["part"]["mentions"]
    assert first["boxes"] == placed["mentions"][0]["boxes"] == [WORD | {"width": 0.5}]
    assert site.get(f"{path}/pages/3.jpg").status_code == 404


def test_a_hit_shows_its_lines_with_the_match_marked(site):
    [source] = parsed(site.get("/?q=chest")).xpath("//*[@class='clipping']/img/@src")
    clipping = picture(site.get(source))
    assert clipping.width > 5 * clipping.height
    assert parsed(site.get("/entity?name=LOC:Jamaica")).find_class("clipping")
    assert not parsed(site.get("/?q=diary")).find_class("clipping")


def test_a_restriction_closes_an_image_that_was_shown(site, sqlite_db):
    assert statuses(site, site.id) == {200}
    path = f"/documents/{site.id}/pages/1.jpg"
    known = {"If-None-Match": site.get(path).headers["etag"]}
    assert site.get(path, headers=known).status_code == 304
    restrict(sqlite_db, "scans")
    assert statuses(site, site.id) == {404}
    assert site.get(path, headers=known).status_code == 404
    assert site.get(f"/iiif/{site.id}/manifest").status_code == 404


@pytest.mark.parametrize("name", ["closed/1.png", "link.png", "outside.png", "../beside.png"])
def test_an_open_text_shows_no_image_from_a_closed_place(serve, sqlite_db, scans, name):
    (scans / "closed").mkdir(parents=True)
    for path in (scans / "closed/1.png", scans.parent / "beside.png"):
        leaf().save(path)
    (scans / "link.png").symlink_to("closed/1.png")
    (scans / "outside.png").symlink_to("../beside.png")
    write_diary(sqlite_db, scans, (name, "2.png"))
    with open_index(str(sqlite_db)) as index:
        restrict_paths(index, collection_named(index, "scans"), ["closed/"])
    site = serve(sqlite_db)
    key = document_id(site)
    assert statuses(site, key) == {404}
    assert site.get(f"/api/documents/{key}/pages/2").status_code == 200
    assert not parsed(site.get("/?q=chest")).find_class("clipping")


def test_a_page_that_a_restricted_article_shares_is_not_shown(serve, db, scans):
    write_diary(db, scans)
    notice = diary(("file", "1.png", None), leaves=["A private notice."])
    notice.record = "notice"
    with open_for_run(str(db)) as index:
        home, writer = collection_named(index, "scans"), IndexWriter(index, 9)
        writer.add_document(home, FileRecord(home.id, "diary.xml"), 1, notice, Provenance(1))
        writer.commit()
    write_index(db, {"copy.txt": notice.text}, "closed")
    with open_index(str(db)) as index:
        restrict_paths(index, collection_named(index, "closed"), [""])
    site = serve(db)
    path = f"/api/documents/{document_id(site, q='army')}/pages"
    assert [site.get(f"{path}/{page}").status_code for page in (1, 2)] == [404, 200]


def test_a_changed_image_waits_for_the_next_run(site, scans):
    path = f"/documents/{site.id}/pages/1.jpg"
    picture(site.get(path))
    leaf(3).save(scans / "1.png")
    assert statuses(site, site.id) == {404}
    assert not parsed(site.get(f"/documents/{site.id}")).xpath("//img/@src")


def test_a_bad_or_slow_image_costs_only_itself(serve, sqlite_db, scans, monkeypatch, caplog):
    scans.mkdir()
    (scans / "1.png").write_bytes(saved(leaf())[:200])
    write_diary(sqlite_db, scans)
    site = serve(sqlite_db)
    path = f"/documents/{document_id(site)}/pages"
    refused = site.get(f"{path}/1.jpg")
    assert refused.status_code == 502
    assert str(scans) in caplog.text and str(scans) not in refused.text
    with monkeypatch.context() as patch:
        patch.setattr("libner.web.pictures._SECONDS_TO_DRAW", 0)
        assert site.get(f"{path}/1.jpg").status_code == 502
    assert site.get(f"{path}/1.jpg").status_code == 502
    assert "too long a moment ago" in caplog.text
    picture(site.get(f"{path}/2.jpg"))


def test_remote_images_come_only_from_allowed_hosts(serve, run_app, sqlite_db):
    asked = []

    def server(answer):
        def endpoint(request):
            asked.append(request.url.path)
            return answer(request.url.path)

        return run_app(Starlette(routes=[Route("/{path:path}", endpoint)])).origin

    def unscaled(path):
        return Response(saved(leaf()), 501 if "!" in path else 200)

    other = server(lambda _: Response(saved(leaf())))
    own = server(lambda path: RedirectResponse(other) if "moved" in path else unscaled(path))
    images = ("iiif", f"{own}/one", None), ("url", f"{own}/moved.jpg", None)
    write_index(sqlite_db, {"diary.xml": diary(*images)})
    closed = serve(sqlite_db, image_hosts=(other,))
    key = document_id(closed)
    assert (statuses(closed, key), asked) == ({404}, [])
    site = serve(sqlite_db, image_hosts=(own,))
    assert shade(picture(site.get(f"/documents/{key}/pages/1.jpg")), WORD) < 20
    assert site.get(f"/documents/{key}/pages/2.jpg").status_code == 502
    assert len(site.get(f"/iiif/{key}/manifest").json()["items"]) == 2
    sizes = [f"/one/full/{size}/0/default.jpg" for size in ("!4000,4000", "max")]
    assert asked == [*sizes, "/moved.jpg"]


def test_a_manifest_leads_to_images_and_names_that_fit_each_other(site):
    sent = site.get(f"/iiif/{site.id}/manifest")
    assert sent.headers["access-control-allow-origin"] == "*"
    assert "access-control-allow-origin" not in site.get(f"/documents/{site.id}").headers
    manifest = sent.json()
    assert manifest["id"] == str(sent.url)
    assert [canvas["label"] for canvas in manifest["items"]] == [{"none": ["11"]}, {"none": ["12"]}]
    canvas = manifest["items"][0]
    assert site.get(canvas["id"]).json().items() >= canvas.items()
    body = canvas["items"][0]["items"][0]["body"]
    assert picture(site.get(body["id"])).size == (canvas["width"], canvas["height"]) == SIZE
    notes = site.get(canvas["annotations"][0]["id"]).json()["items"]
    assert {note["body"][0]["value"]: note["target"] for note in notes} == {
        "Mary Seacole": f"{canvas['id']}#xywh=100,140,500,28",
        "Jamaica": f"{canvas['id']}#xywh=400,210,200,28",
    }


def drawing_of(path, kind="file", frame=None, **how):
    return Image.open(io.BytesIO(showing.picture_of(kind, str(path), frame, 700, **how)))


def turned(form):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    return saved(leaf().transpose(Image.Transpose.ROTATE_90), form, exif=exif)


KINDS_OF_SCAN = {
    **{f"turned {form}": lambda form=form: turned(form) for form in ("JPEG", "TIFF", "PNG")},
    "bitonal": lambda: saved(leaf().convert("1"), "TIFF", compression="group4"),
    "16 bits": lambda: saved(leaf().convert("I").point(lambda v: 16 * v).convert("I;16"), "TIFF"),
    "CMYK": lambda: saved(leaf().convert("CMYK"), "JPEG"),
    "JPEG 2000": lambda: saved(leaf(), "JPEG2000"),
    "clear": lambda: saved(
        Image.merge("LA", [Image.new("L", SIZE), leaf().point(lambda v: 255 - v)])
    ),
    "fax": lambda: saved(leaf().resize((1000, 700)), "TIFF", dpi=(200, 100)),
}


@pytest.mark.parametrize("kind", KINDS_OF_SCAN)
def test_every_kind_of_scan_is_shown_as_its_boxes_see_it(tmp_path, kind):
    (path := tmp_path / "scan").write_bytes(KINDS_OF_SCAN[kind]())
    image = drawing_of(path)
    assert (image.size, showing.size_of("file", str(path), None)) == ((500, 700), SIZE)
    assert shade(image, WORD) < 40 and shade(image, GAP) > 240
    assert not image.getexif()


def test_a_frame_a_region_and_a_mark_are_where_they_are_asked_for(tmp_path):
    leaf(0).save(path := tmp_path / "two.tif", save_all=True, append_images=[leaf()])
    assert shade(drawing_of(path, frame=1), WORD) > 240
    region, mark = (0.1, 0.1, 0.5, 0.12), (0.3, 0.1, 0.4, 0.12)
    clipping = drawing_of(path, frame=2, region=region, marks=[mark])
    assert clipping.size == (400, 28)
    assert max(clipping.getpixel((100, 14))) < 20
    assert clipping.getpixel((250, 14)) == pytest.approx((255, 226, 122), abs=8)


def test_an_image_of_too_many_pixels_is_not_decoded(tmp_path):
    Image.new("1", (13_000, 13_000)).save(path := tmp_path / "huge.tif", compression="group4")
    with pytest.raises(Exception, match="pixels"):
        drawing_of(path)


def test_a_pdf_shows_the_entries_that_are_indexed_and_no_notes(tmp_path):
    def annotation(row, entries):
        return f"<</Type/Annot/F 4/Rect[100 {700 - 100 * row} 300 {750 - 100 * row}]{entries}>>"

    ink = stream("0 0 200 50 re f", "/Type/XObject/Subtype/Form/BBox[0 0 200 50]")
    field = "/Subtype/Widget/FT/Tx/AP<</N 5 0 R>>"
    kinds = [f"{field}/T(a)/V(Seacole)", f"{field}/T(b)/V(secret)/Ff 8192"]
    kinds += [f"/Subtype/{kind}/Contents(private)/AP<</N 5 0 R>>" for kind in ("FreeText", "Stamp")]
    content = pdf(
        drawn(100, 100, "A form"),
        page_entries="/Annots[6 0 R 7 0 R 8 0 R 9 0 R]",
        catalog="/AcroForm<</Fields[6 0 R 7 0 R]>>",
        more=[ink, *map(annotation, range(4), kinds)],
    )
    (path := tmp_path / "form.pdf").write_bytes(content)
    [document] = read(path, tmp_path, Limits(), print)
    assert sorted(document.text.split()) == ["A", "Seacole", "form"]
    image = drawing_of(path, "pdf", 1)
    places = [{"x": 0.2, "y": 0.07 + row / 8, "width": 0.2, "height": 0.04} for row in range(4)]
    assert [shade(image, place) < 250 for place in places] == [True, False, False, False]
