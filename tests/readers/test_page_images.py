"""Where each page's image is, and which images need no OCR."""

import pytest

from libner.readers import NoTextError, UnsupportedError
from tests.readers.samples import SAMPLES, alto, alto_line, mets, tei
from tests.readers.scans import scan

IMAGE = scan("York")
SERVICE = "https://example.org/iiif/2/a.jp2"


def alto_of(image):
    named = f"<sourceImageInformation><fileName>{image}</fileName></sourceImageInformation>"
    return alto(alto_line(["York."], 400), head=f"<Description>{named}</Description>")


def page_of(image, line=""):
    return (
        f'<PcGts><Page imageFilename="{image}"><TextRegion><TextLine {line}><TextEquiv>'
        "<Unicode>At York.</Unicode></TextEquiv></TextLine></TextRegion></Page></PcGts>"
    )


def hocr_of(*images):
    pages = (
        f"""<div class="ocr_page" title='image "{image}"; bbox 0 0 9 9'>Leaf {"abc"[at]}.</div>"""
        for at, image in enumerate(images)
    )
    return f"<html><body>{''.join(pages)}</body></html>"


def images(document):
    return [(page.image_kind, page.image, page.image_frame) for page in document.layout.pages]


@pytest.mark.parametrize(
    ("name", "content", "image"),
    [
        ("a.xml", SAMPLES["alto.xml"], "a.png"),
        ("b/alto/0001.alto.xml", alto_of(""), "b/images/0001.PNG"),
        ("b_ocr/PAGE_7.xml", alto_of("gone.tif"), "b_tiff/img_7.tif"),
        ("a.xml", alto_of(r"D:\Scans\Leaf One.tif"), "leaf one.jp2"),
        ("b/page/a.xml", page_of("x.png"), "b/x.png"),
        ("a.hocr", hocr_of("/tmp/job/my scan.png"), "my scan.png"),
        ("a.xml", tei('<pb facs="pictures/x%201.png"/><p>York</p>'), "pictures/x 1.png"),
    ],
)
def test_an_image_that_has_its_text_is_recorded_and_not_read(shelf, name, content, image):
    shelf.put(image, IMAGE)
    assert images(shelf.one(name, content)) == [("file", image, None)]
    with pytest.raises(UnsupportedError, match="belongs to"):
        shelf.read(image, IMAGE)


def test_a_namesake_in_another_book_or_a_record_is_not_an_image_s_text(shelf):
    shelf.put("one/0001.xml", alto_of("0001.png"))
    shelf.put("two/0001.xml", SAMPLES["mods.xml"])
    with pytest.raises(NoTextError, match="needs OCR"):
        shelf.read("two/0001.png", IMAGE)
    assert images(shelf.one("one/0001.xml", alto_of("0001.png"))) == [(None, None, None)]


@pytest.mark.parametrize(
    ("reference", "image"),
    [
        (f"{SERVICE}/full/max/0/default.jpg", ("iiif", SERVICE)),
        (f"{SERVICE}/info.json", ("iiif", SERVICE)),
        ("http://example.org/a.jpg?size=2", ("url", "http://example.org/a.jpg?size=2")),
        ("https://ann:secret@example.org/a.jpg", (None, None)),
        ("javascript:alert(1)//a.jpg", (None, None)),
        ("../outside.png", (None, None)),
        ("link.png", (None, None)),
        ("{outside}", (None, None)),
    ],
)
def test_addresses_and_paths_that_lead_outside(shelf, reference, image):
    outside = shelf.put("../outside.png", IMAGE).resolve()
    (shelf.root / "link.png").symlink_to(outside)
    reference = reference.format(outside=outside)
    assert images(shelf.one("a.xml", alto_of(reference))) == [(*image, None)]


def test_pages_of_one_tiff(shelf):
    shelf.put("all.tif", IMAGE)
    found = images(shelf.one("a.hocr", hocr_of("all.tif", "all.tif")))
    assert found == [("file", "all.tif", 1), ("file", "all.tif", 2)]


def test_tei_points_into_its_facsimile(shelf):
    shelf.put("2.png", IMAGE)
    facsimile = (
        f'<facsimile><graphic xml:id="g" url="{SERVICE}/info.json"/>'
        '<surface><graphic url="2.png"/><zone xml:id="z"/></surface></facsimile><text>'
    )
    text = tei('<pb facs="#g"/><p>York</p><pb facs="#z"/><p>Bath</p><pb facs="#no"/><p>Hull</p>')
    assert images(shelf.one("a.xml", text.replace("<text>", facsimile))) == [
        ("iiif", SERVICE, None),
        ("file", "2.png", None),
        (None, None, None),
    ]


def with_images(text, **groups):
    for use, reference in groups.items():
        group = f'<fileGrp USE="{use}"><file ID="{use}"><FLocat xlink:href="{reference}"/></file>'
        text = text.replace("</fileSec>", f"{group}</fileGrp></fileSec>")
        text = text.replace('<fptr FILEID="f1"/>', f'<fptr FILEID="f1"/><fptr FILEID="{use}"/>')
    return text


def test_mets_gives_a_page_its_best_image(shelf):
    shelf.put("text/a.xml", alto_of(""))
    shelf.put("small/b.png", IMAGE)
    text = with_images(
        mets(["text/a.xml"]),
        THUMBS="small/b.png",
        DEFAULT="https://example.org/b.jpg",
        IIIF="https://example.org/iiif/b.xml",
        MASTER="large/c.png",
    )
    assert images(shelf.one("mets.xml", text)) == [("iiif", "https://example.org/iiif/b.xml", None)]
    assert not shelf.warnings
    with pytest.raises(UnsupportedError, match=r"belongs to 'mets\.xml'"):
        shelf.read("large/c.png", IMAGE)
    assert images(shelf.one("mets.xml", text)) == [("file", "large/c.png", None)]


def test_mets_of_services_alone_says_how_to_fetch_them(shelf):
    with pytest.raises(NoTextError, match="harvest iiif --images") as raised:
        shelf.read("mets.xml", with_images(mets([""]), IIIF=SERVICE))
    assert raised.value.needs_ocr


@pytest.mark.parametrize(
    "content",
    [
        page_of("a.png", 'custom="blackening {offset:3; length:4;}"'),
        tei('<pb facs="a.png"/><p>At <seg audience="internal">York</seg></p>'),
    ],
)
def test_no_image_shows_what_the_text_withholds(shelf, content):
    shelf.put("a.png", IMAGE)
    document = shelf.one("a.xml", content)
    assert (document.text, images(document)) == ("At", [(None, None, None)])
