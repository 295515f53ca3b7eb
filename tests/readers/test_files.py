"""What holds for every format: re-saving, limits, refusals."""

import gzip
import os
import re

import pytest
from lxml import etree

from libner.readers import Limits, NoTextError, UnreadableError, UnsupportedError, parts, read
from tests.readers.samples import SAMPLES, TEXTUAL, docx, drawn, epub, pdf, tei, zipped

XML = [name for name in TEXTUAL if name.endswith("xml")]


def seen(documents):
    return [
        (d.as_json(""), d.mentions, [p[:3] for p in d.layout.pages], d.layout.boxes(0, len(d.text)))
        for d in documents
    ]


def declared(text, encoding):
    return f'<?xml version="1.0" encoding="{encoding}"?>\n{text}'


@pytest.mark.parametrize("name", TEXTUAL)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "windows-1252"])
def test_encodings_and_line_ends(shelf, name, encoding):
    text = declared(TEXTUAL[name], encoding.removesuffix("-sig")) if name in XML else TEXTUAL[name]
    resaved = text.replace("\n", "\r\n").encode(encoding)
    assert seen(shelf.read(name, resaved)) == seen(shelf.read(name, SAMPLES[name]))


@pytest.mark.parametrize("name", SAMPLES)
def test_gzip_and_other_extensions(shelf, name):
    expected = seen(shelf.read(name, SAMPLES[name]))
    assert seen(shelf.read(f"{name}.gz", gzip.compress(SAMPLES[name]))) == expected
    for other in (name.upper(), "a.txt", "a.xml", "a.dat", "a"):
        assert seen(shelf.read(other, SAMPLES[name])) == expected


@pytest.mark.parametrize("name", XML)
def test_xml_laid_out_otherwise(shelf, name):
    text = TEXTUAL[name]
    expected = seen(shelf.read(name, text))
    pretty = etree.tostring(etree.fromstring(text), pretty_print=True)
    prefixed = re.sub(r"<(/?)(?=\w+[\s/>])", r"<\1x:", text).replace("xmlns=", "xmlns:x=")
    for variant in (pretty, text.replace("\n", " "), prefixed, "\n" + declared(text, "UTF-8")):
        assert seen(shelf.read(name, variant)) == expected


@pytest.mark.parametrize("name", ["tei.xml", "marc.xml"])
@pytest.mark.parametrize(
    ("said", "real"),
    [
        ("UTF-8", "cp1252"),
        ("ISO-8859-1", "utf-8"),
        ("UTF-16", "utf-8"),
        ("ASCII", "utf-8"),
        ("X", "utf-8"),
    ],
)
def test_a_false_encoding_is_refused(shelf, name, said, real):
    with pytest.raises(UnreadableError, match="declared encoding"):
        shelf.read(name, declared(TEXTUAL[name], said).encode(real))


@pytest.mark.parametrize("name", ["tei.xml", "marc.xml"])
def test_a_byte_order_mark_overrules_a_false_encoding(shelf, name):
    documents = shelf.read(name, declared(TEXTUAL[name], "UTF-8").encode("utf-16"))
    assert "ë" in documents[0].text and "declared encoding" in shelf.warnings[0]


@pytest.mark.parametrize(("body", "text"), [("<p>AT&T</p>", "AT&T"), ("<p><hi>York</p>", "York")])
def test_recovered_xml_says_so(shelf, body, text):
    assert shelf.one("a.xml", tei(body)).text == text
    assert "recovered" in shelf.warnings[0]


def test_entities_at_the_edges_of_chunks(shelf):
    assert shelf.one("a.xml", tei(f"<p>{'&euml;' * 40_000}</p>")).text == "ë" * 40_000


def test_nothing_external_is_loaded(shelf):
    other = shelf.put("other.txt", "private")
    dtd = shelf.put("other.dtd", '<!ENTITY b "private">')
    doctype = f'<!DOCTYPE TEI SYSTEM "{dtd}" [<!ENTITY a SYSTEM "{other}">]>'
    assert shelf.one("a.xml", doctype + tei("<p>York &a; &b;</p>")).text == "York"
    assert "&a;, &b;" in shelf.warnings[0]


def test_entities_that_multiply_are_refused(shelf):
    levels = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    with pytest.raises(UnreadableError, match="entities"):
        shelf.read("a.xml", f'<!DOCTYPE a [<!ENTITY e0 "York">{levels}]><a>&e9;</a>')


def test_epub_chapters_come_from_the_archive_alone(shelf):
    shelf.put("other.html", "<p>private</p>")
    book = epub({"1.html": "York"}, spine=["1.html", "../other.html", "../../other.html"])
    assert shelf.one("a.epub", book).text == "York"
    assert "other.html" in shelf.warnings[0]


def test_epub_with_drm(shelf):
    lock = {
        "META-INF/encryption.xml": '<encryption><CipherReference URI="OPS/1.html"/></encryption>'
    }
    with pytest.raises(UnreadableError, match="DRM"):
        shelf.read("a.epub", epub({"1.html": "York"}, **lock))


PADDED = "York" + " " * 1_100_000
OVER_A_LIMIT = [
    ("a.txt", PADDED, "file_megabytes", 1, "--max-file-size"),
    ("a.txt.gz", gzip.compress(PADDED.encode()), "unpacked_megabytes", 1, "--max-unpacked-size"),
    ("a.docx", docx(f"<w:t>{PADDED}</w:t>"), "unpacked_megabytes", 1, "--max-unpacked-size"),
    ("c.txt", PADDED, "memory_megabytes", 4, "--max-memory"),
    ("c.txt.gz", gzip.compress(PADDED.encode()), "memory_megabytes", 4, "--max-memory"),
    ("a.xml", tei("<hi>" * 1500 + "York" + "</hi>" * 1500), "nesting", 1000, "--max-nesting"),
    ("a.html", "<div>" * 1500 + "York", "nesting", 1000, "--max-nesting"),
    ("a.jsonl", '{"text": "York", "a": [[[1]]]}', "nesting", 3, "--max-nesting"),
    ("a.pdf", pdf(drawn(50, 500, "York"), "", ""), "pages", 2, "--max-pages"),
    ("b.txt", "\f\fYork", "pages", 2, "--max-pages"),
    ("b.xml", tei("<pb/><pb/><pb/>York"), "pages", 2, "--max-pages"),
]


@pytest.mark.parametrize("case", OVER_A_LIMIT, ids=lambda case: case[0])
def test_a_limit_names_itself_and_can_be_raised(shelf, case):
    name, content, limit, value, flag = case
    with pytest.raises(UnreadableError, match=f"limit of {value} .*{flag}"):
        shelf.read(name, content, **{limit: value})
    assert shelf.one(name, content, **{limit: 2 * value}).text == "York"


@pytest.mark.parametrize("opening", ["<a>", "<html>", "<modsCollection>"])
def test_nesting_beyond_the_parsers_own_limit(shelf, opening):
    with pytest.raises(UnreadableError, match="--max-nesting"):
        shelf.read(
            "a.xml", opening + "<div>" * 5000 + "York" + "</div>" * 5000 + "</a>", nesting=9000
        )


PICTURE = b"\x89PNG\r\n\x1a\n" + bytes(range(256))


@pytest.mark.parametrize(
    ("name", "content", "error"),
    [
        ("a.png", PICTURE, UnsupportedError),
        ("a.unknown", PICTURE, UnsupportedError),
        ("a.jpg", b"", UnsupportedError),
        ("a.csv", "a,b\n1,2", UnsupportedError),
        ("a.css", "p {}", UnsupportedError),
        ("a.json", '{"a": 1}', UnsupportedError),
        ("a.svg", "<svg><text>a</text></svg>", UnsupportedError),
        ("manifest-md5.txt", "00 a.txt", UnsupportedError),
        ("a.pst", b"!BDN" + PICTURE, UnsupportedError),
        ("a.zip", SAMPLES["drive.zip"][:-30], UnreadableError),
        ("b.zip", "Not found", UnreadableError),
        ("a.tar", SAMPLES["drive.tar"][:1100], UnreadableError),
        ("a.msg", SAMPLES["letter.msg"][:600], UnreadableError),
        ("a.mrc", SAMPLES["books.mrc"][:-30], UnreadableError),
        ("a.srt", "Not found", UnreadableError),
        ("a.vtt", "WEBVTT\n", NoTextError),
        ("a.xlsx", zipped({"xl/workbook.xml": "<a/>"}), UnsupportedError),
        ("a.txt", PICTURE, UnreadableError),
        ("a.xml", PICTURE, UnreadableError),
        ("b.xml", SAMPLES["tei.xml"][:-30], UnreadableError),
        ("a.pdf", "Not found", UnreadableError),
        ("a.epub", SAMPLES["book.epub"][:200], UnreadableError),
        ("a.txt.gz", gzip.compress(b"York")[:-6], UnreadableError),
        ("a.jsonl", "{broken", UnreadableError),
        ("b.txt", b"", NoTextError),
        ("c.txt", b"\xef\xbb\xbf \r\n", NoTextError),
        ("b.pdf", b"", NoTextError),
        ("c.xml", tei("<p/>"), NoTextError),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 17 else "",
)
def test_files_without_documents(shelf, name, content, error):
    with pytest.raises(error) as raised:
        shelf.read(name, content)
    assert name not in str(raised.value)
    assert parts(shelf.root / name, shelf.root, Limits()) == []


def test_missing_files_and_pipes(shelf):
    os.mkfifo(shelf.root / "pipe.txt")
    for name, error in (("pipe.txt", UnsupportedError), ("gone.txt", UnreadableError)):
        with pytest.raises(error):
            list(read(shelf.root / name, shelf.root, Limits(), shelf.warnings.append))
