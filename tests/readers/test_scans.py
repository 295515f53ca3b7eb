"""Page images through a real Tesseract."""

import contextlib
import random

import pytest
from PIL import Image, ImageOps

from libner.readers import Limits, NoTextError, UnreadableError, UnsupportedError, parts, read
from libner.readers.ocr.languages import Languages, script_in
from libner.readers.ocr.words import reading_of
from tests.readers.checks import assert_sound, boxes_of, page_of
from tests.readers.samples import alto, alto_line, drawn, mets, pdf, stream
from tests.readers.scans import INSTALLED, Tesseract, leaves, page, saved, scan
from tests.readers.test_hidden import RIGHTS
from tests.readers.test_properties import MUTATIONS, mutated

LINE, OTHER = "Mary Seacole left Jamaica.", "Then she reached London."
PAGE = page(LINE)


@pytest.fixture
def ocr(shelf):
    def one(name, content=None, recogniser=None, **limits):
        path = shelf.root / name if content is None else shelf.put(name, content)
        found = read(
            path, shelf.root, Limits(**limits), shelf.warnings.append, ocr=recogniser or Tesseract()
        )
        (document,) = found
        assert_sound(document)
        return document

    return one


def turned(form):
    exif = Image.Exif()
    exif[0x0112] = 6
    return saved(PAGE.rotate(90, expand=True), form, exif=exif)


def ink_on_nothing():
    black = Image.new("L", PAGE.size, 0)
    return saved(Image.merge("RGBA", [black, black, black, ImageOps.invert(PAGE)]))


def deep(form, brightest):
    return saved(PAGE.convert("I").point(lambda v: v * brightest / 255).convert("I;16"), form)


FORMS = {
    "colour.jpg": saved(PAGE.convert("RGB"), "JPEG"),
    "cmyk.jpg": saved(PAGE.convert("CMYK"), "JPEG"),
    "turned.jpg": turned("JPEG"),
    "turned.tif": turned("TIFF"),
    "plain.jp2": saved(PAGE, "JPEG2000"),
    "deep.jp2": deep("JPEG2000", 65535),
    "bare.j2k": saved(PAGE, "JPEG2000", no_jp2=True),
    "alpha.png": ink_on_nothing(),
    "deep.png": deep("PNG", 65535),
    "twelve-bits.tif": deep("TIFF", 4095),
    "bilevel.tif": saved(PAGE.convert("1", dither=0), "TIFF", compression="group4"),
    "pyramid.tif": saved(PAGE, "TIFF", save_all=True, append_images=[PAGE.reduce(2)]),
    "no-extension": saved(PAGE),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_of_a_page_gives_its_words_and_boxes(ocr, name):
    document = ocr(name, FORMS[name])
    assert (document.format, document.text) == ("image", LINE)
    assert [tuple(one)[3:] for one in document.layout.pages] == [("file", name, None)]
    assert boxes_of(document, "Mary") == [pytest.approx((1, 0.1, 0.44, 0.12, 0.14), abs=0.03)]


def test_a_tiff_of_several_pages_stands_alone(ocr, shelf):
    shelf.put("letter2.tif", scan("Bath", "TIFF"))
    document = ocr("letter1.tif", leaves(LINE, "", OTHER))
    assert [(one.number, one.image_frame) for one in document.layout.pages] == [(1, 1), (3, 3)]
    assert document.layout.pages_without_text == [] and "Bath" not in document.text


def test_numbered_images_are_one_document_in_order(ocr, shelf):
    shelf.put("diary/p10.png", scan(OTHER))
    shelf.put("diary/p10.jpg", scan(OTHER, "JPEG"))
    shelf.put("diary/p9.png", scan(LINE)[:400])
    shelf.put("diary/cover.png", scan(OTHER))
    document = ocr("diary/p2.png", scan(LINE))
    assert [(one.number, one.image) for one in document.layout.pages] == [
        (1, "diary/p2.png"),
        (3, "diary/p10.png"),
    ]
    assert document.layout.pages_without_text == [2]
    assert shelf.warnings == [
        "OCR failed on page 2: 'p9.png': the image is damaged or cut off; copy the file again"
    ]


@pytest.mark.parametrize(
    ("first", "followers", "strangers"),
    [
        ("1r.png", ["1v.png", "2r.png", "10.png"], ["a1.png", "1_thumb.png"]),
        ("MS 12_001.PNG", ["ms 12_002.png"], ["MS 13_001.png"]),
        ("page1of2.png", ["page2of2.png"], []),
        ("0000_cover.png", ["0001.png"], []),
        ("1923-04-01.png", [], ["1923-04-02.png"]),
    ],
)
def test_which_images_follow_one(shelf, first, followers, strangers):
    for name in (first, *followers, *strangers):
        shelf.put(name, saved(PAGE))
    found = {
        name: [part.name for part in parts(shelf.root / name, shelf.root, Limits())]
        for name in (first, *followers)
    }
    assert found == {first: followers, **{name: [] for name in followers}}


@pytest.mark.parametrize("name", ["a.tif", "mets.xml", "a.pdf"])
def test_without_ocr_the_remedy_is_named(shelf, name):
    shelf.put("1.png", saved(PAGE))
    content = {"a.tif": leaves(LINE), "mets.xml": mets(["1.png"]), "a.pdf": saved(PAGE, "PDF")}
    with pytest.raises(NoTextError, match="needs OCR; give --ocr") as raised:
        shelf.read(name, content[name])
    assert raised.value.needs_ocr


def test_mets_of_images_is_one_document_in_its_own_script(ocr, shelf):
    shelf.put("scans/z.png", scan(LINE))
    shelf.put("scans/a.png", scan(OTHER))
    language = "<language><languageTerm>ger</languageTerm><scriptTerm>Latf</scriptTerm></language>"
    text = mets(["scans/z.png", "scans/a.png"]).replace("<titleInfo>", f"{language}<titleInfo>")
    document = ocr("mets.xml", text, recogniser := Tesseract())
    assert (document.metadata.title, recogniser.models) == ("The Times", ["frk"])
    assert page_of(document, "London") == (2, "12")
    owned = parts(shelf.root / "mets.xml", shelf.root, Limits())
    assert [part.name for part in owned] == ["z.png", "a.png"]


def test_mets_with_text_for_some_pages(ocr, shelf):
    shelf.put("a.png", scan(LINE))
    shelf.put("b.xml", alto(alto_line(["York."], 400)))
    assert ocr("mets.xml", mets(["a.png", "b.xml"])).text == f"{LINE}\n\nYork."
    assert shelf.one("mets.xml", mets(["a.png", "b.xml"])).layout.pages_without_text == [1]


def test_a_closed_page_of_a_mets_file_is_neither_read_nor_shown(ocr, shelf):
    shelf.put("a.png", scan(LINE))
    shelf.put("b.png", scan(OTHER))
    text = mets(["a.png", "b.png"]).replace("<fileSec>", RIGHTS)
    document = ocr("mets.xml", text.replace(' ID="p2"', ' ID="p2" ADMID="shut"'))
    assert (document.text, [one.image for one in document.layout.pages]) == (LINE, ["a.png"])
    with pytest.raises(UnsupportedError):
        ocr("b.png")


def scanned_pdf(*more, **options):
    picture = stream(
        saved(PAGE, "JPEG").hex() + ">",
        "/Subtype/Image/Width 600/Height 200/ColorSpace/DeviceGray/BitsPerComponent 8"
        "/Filter[/ASCIIHexDecode/DCTDecode]",
    )
    content = "q 600 0 0 200 0 300 cm /Scan Do Q\n"
    return pdf(*more, content, resources="/XObject<</Scan 5 0 R>>", more=[picture], **options)


def test_only_a_pdf_s_pages_without_text_are_read(ocr):
    document = ocr("a.pdf", scanned_pdf(drawn(50, 400, "It was typed.")))
    assert document.text == f"It was typed.\n\n{LINE}" and not document.layout.pages_without_text
    assert tuple(document.layout.pages[1])[1:] == (2, None, "pdf", "a.pdf", 2)
    assert boxes_of(document, "Mary") == [pytest.approx((2, 0.1, 0.485, 0.12, 0.04), abs=0.02)]


def test_what_is_marked_for_redaction_on_a_scan_is_not_read_or_shown(ocr):
    marked = "/Annots[<</Subtype/Redact/Rect[50 370 255 430]>>]"
    document = ocr("a.pdf", scanned_pdf(page_entries=marked))
    assert (document.text, document.layout.pages[0].image) == ("left Jamaica.", None)


def table(*lines):
    rows = (
        f"1\t{at}\t1\t{10 * column}\t{10 * at}\t9\t9\t{confidence}\t{word}"
        for at, (text, confidence) in enumerate(lines)
        for column, word in enumerate(text.split())
    )
    return "\n".join(["0\t0\t0\t0\t0\t500\t500\t-1\t", *rows])


PRINT, JUNK = ("They sailed from Bristol with their cargo " * 2, 95), ("Wee Ane Rete", 35)


@pytest.mark.parametrize(
    ("lines", "kept", "is_unsure"),
    [
        ([JUNK, ("Sy Ea", 90)], [], False),
        ([JUNK, ("Harbour at Whitby", 92)], ["Harbour at Whitby"], False),
        ([PRINT, JUNK, ("to us", 95)], [PRINT[0].strip(), "to us"], False),
        ([("speq puesnoy elaass aney " * 3, 30)], [], True),
    ],
)
def test_noise_is_left_out_and_illegible_writing_is_reported(lines, kept, is_unsure):
    reading = reading_of(table(*lines))
    assert [line.text for block in reading.blocks for line in block.lines] == kept
    assert reading.is_unsure == is_unsure


def test_a_picture_gives_no_text_and_needs_no_more_ocr(ocr):
    picture = Image.effect_mandelbrot((500, 400), (-0.8, 0.05, -0.7, 0.15), 200)
    with pytest.raises(NoTextError, match="no legible text") as raised:
        ocr("IMG_0001.JPG", saved(picture, "JPEG"))
    assert not raised.value.needs_ocr


@pytest.mark.parametrize(
    ("option", "language", "script", "models"),
    [
        (None, None, None, "eng"),
        (None, "de", None, "deu+frk"),
        (None, "de", "de-Latn", "deu"),
        (None, "de,la", "217", "frk"),
        (None, "fr,en", None, "fra+eng"),
        (None, "zh", "zh-Hant", "chi_tra"),
        ("frk", "de", None, "frk"),
        ("frk", "en", None, "eng"),
        ("eng+frk", None, None, "eng+frk"),
        ("German (Fraktur)", None, None, "frk"),
        ("Fraktur", None, None, "frk"),
        ("fre, ita_old", None, None, "fra+ita_old"),
    ],
)
def test_models_for_a_language(option, language, script, models):
    assert "+".join(Languages(INSTALLED, option).wanted(language, script_in([script]))) == models


def test_limits_and_things_that_are_no_pages(ocr):
    with pytest.raises(UnreadableError, match="--max-pixels"):
        ocr("a.png", saved(Image.new("1", (1500, 1000))), megapixels=1)
    with pytest.raises(UnreadableError, match="--max-pages"):
        ocr("b.tif", leaves("", "", ""), pages=2)
    with pytest.raises(UnsupportedError, match="too small"):
        ocr("icon.png", saved(PAGE.reduce(10)))
    with pytest.raises(UnreadableError, match=r"damaged|cannot read"):
        ocr("cut.jp2", FORMS["plain.jp2"][:900])


class Decoder(Tesseract):
    """Takes each image as far as Tesseract's door."""

    read_image = staticmethod(lambda image, models: table(PRINT))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "name", ["turned.jpg", "bilevel.tif", "pyramid.tif", "bare.j2k", "alpha.png"]
)
def test_damage_gives_documents_or_a_named_error(ocr, shelf, name):
    chance, data = random.Random(name), FORMS[name]
    for _ in range(MUTATIONS // 3):
        at = chance.choice([0, max(0, len(data) - 200)])  # where the headers are
        damaged = data[:at] + mutated(data[at : at + 200], chance) + data[at + 200 :]
        with contextlib.suppress(NoTextError, UnreadableError, UnsupportedError):
            assert ocr(name, damaged, Decoder(), megapixels=2).layout.pages
        assert parts(shelf.root / name, shelf.root, Limits()) == []
