import pypdfium2
import pytest

from libner.readers import NoTextError, UnreadableError
from tests.readers.checks import boxes_of, page_of
from tests.readers.samples import SAMPLES, SCAN, column, drawn, pdf

LEFT = ["The British Hotel stood by the", "road, and it was kept by Mary"]
RIGHT = ["Seacole, who had sailed from", "London early in that year."]
ROW_BY_ROW = "".join(
    drawn(x, 600 - 12 * row, lines[row])
    for row in (0, 1)
    for x, lines in ((50, LEFT), (320, RIGHT))
)


@pytest.mark.parametrize("body", [ROW_BY_ROW, column(320, 600, RIGHT) + column(50, 600, LEFT)])
def test_columns_come_in_reading_order(shelf, body):
    title = "A Heading That Stands Over Both Of The Columns"
    paragraphs = shelf.paragraphs("a.pdf", pdf(body + drawn(50, 630, title, 18)))
    assert paragraphs == [title, " ".join(LEFT + RIGHT)]


def test_a_sentence_runs_past_footnote_footer_and_head(shelf):
    def page(number, body):
        return drawn(50, 770, "The Crimean War") + body + drawn(300, 30, str(number))

    first = column(50, 600, LEFT) + drawn(50, 90, "1 Near Balaclava.", 7)
    document = shelf.one("a.pdf", pdf(page(41, first), page(42, column(50, 700, RIGHT))))
    assert document.text.split("\n\n") == [" ".join(LEFT + RIGHT), "1 Near Balaclava."]
    assert [page_of(document, word) for word in ("Mary", "Seacole")] == [(1, "41"), (2, "42")]


def test_broken_words_and_note_marks(shelf):
    lines = column(50, 600, ["He went to Wash-", "ington with Jean-", "Paul and with"])
    marked = "BT /F1 10 Tf 50 564 Td (Darwin) Tj /F1 6 Tf 4 Ts (12) Tj ET"
    document = shelf.one("a.pdf", pdf(lines + marked))
    assert document.text == "He went to Washington with Jean-Paul and with Darwin"
    assert len(boxes_of(document, "Washington")) == 2


def test_cells_stay_apart(shelf):
    rows = [("Ada Lovelace", "London"), ("Marie Curie", "Paris"), ("Lise Meitner", "Berlin")]
    cells = (
        drawn(x, 600 - 12 * at, c)
        for at, row in enumerate(rows)
        for x, c in zip((50, 200), row, strict=True)
    )
    assert sorted(shelf.paragraphs("a.pdf", pdf("".join(cells)))) == sorted(sum(rows, ()))


@pytest.mark.parametrize(
    "entries", ["", "/Rotate 90", "/Rotate 180", "/Rotate 270/CropBox[20 300 400 700]"]
)
def test_a_box_holds_the_ink_of_its_word(shelf, entries):
    data = pdf(drawn(100, 500, "Kingston", 20), page_entries=entries)
    ((_, x, y, width, height),) = boxes_of(shelf.one("a.pdf", data), "Kingston")
    with pypdfium2.PdfDocument(data) as rendered:
        ink = rendered[0].render(grayscale=True).to_numpy().squeeze() < 128
    rows, columns = (found / size for found, size in zip(ink.nonzero(), ink.shape, strict=True))
    inked = (columns.min(), rows.min(), columns.max(), rows.max())
    assert inked == pytest.approx((x, y, x + width, y + height), abs=0.015)


def test_metadata_leaves_out_junk(shelf):
    assert shelf.one("a.pdf", SAMPLES["paper.pdf"]).metadata.title == "Notes"
    info = "/Title(Microsoft Word - draft.doc)/Author(admin)/CreationDate(D:20200101)"
    metadata = shelf.one("b.pdf", pdf(drawn(50, 500, "York"), info=info)).metadata
    assert (metadata.title, metadata.creator, metadata.date) == (None, None, None)


@pytest.mark.parametrize(("content", "needs_ocr"), [(SCAN, True), ("", False)])
def test_no_text(shelf, content, needs_ocr):
    with pytest.raises(NoTextError) as raised:
        shelf.read("a.pdf", pdf(content))
    assert raised.value.needs_ocr == needs_ocr == ("ocrmypdf" in str(raised.value))


def test_some_pages_without_text(shelf):
    document = shelf.one("a.pdf", pdf(SCAN, SCAN, drawn(50, 500, "York"), SCAN))
    assert page_of(document, "York") == (3, None)
    assert "pages 1-2, 4" in shelf.warnings[0]


def test_password_and_cut_off_download_are_told_apart(shelf):
    key = "ab" * 32
    lock = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{key}>/U<{key}>>>/ID[<01><01>]"
    with pytest.raises(UnreadableError, match="password"):
        shelf.read("a.pdf", pdf(drawn(50, 500, "York"), trailer=lock))
    with pytest.raises(UnreadableError, match="cut off"):
        shelf.read("b.pdf", SAMPLES["paper.pdf"][:300])
