"""Old Word files, RTF, ODT and slides, through the real LibreOffice."""

import socket
import subprocess

import psutil
import pytest

from libner.readers import NoTextError, UnreadableError, UnsupportedError, awaited, can_now_be_read
from tests.readers.checks import page_of
from tests.readers.drive_samples import compound_file
from tests.readers.samples import zipped

RTF = (
    r"{\rtf1\ansi{\*\revtbl{Unknown;}{Anne;}}{\info{\title Diary}{\author Anne Lister}}"
    r"{\header Secret head}Zo\'eb went {\v Secret }{\deleted\revauthdel1 Secret }to York"
    r"{\*\atnid A}{\*\atnauthor Secret}\chatn{\*\annotation Secret remark}"
    r"{\super\chftn{\footnote By coach.}} in May.\par Hull\tab Leeds\par}"
)
SHOWN = ["Zoë went to York in May.", "By coach.", "Hull", "Leeds"]
NAMESPACES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{address}:1.0"'
    for name, address in {
        **{name: name for name in ("office", "text", "style", "presentation", "manifest")},
        **{"draw": "drawing", "svg": "svg-compatible"},
    }.items()
)


def open_document(kind, body, styles=""):
    media = f"application/vnd.oasis.opendocument.{kind}"
    entry = '<manifest:file-entry manifest:full-path="{}" manifest:media-type="{}"/>'
    entries = entry.format("/", media) + entry.format("content.xml", "text/xml")
    content = (
        f'<office:document-content {NAMESPACES} xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'office:version="1.2"><office:automatic-styles>{styles}</office:automatic-styles>'
        f"<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document-content>"
    )
    manifest = f"<manifest:manifest {NAMESPACES}>{entries}</manifest:manifest>"
    return zipped({"mimetype": media, "content.xml": content, "META-INF/manifest.xml": manifest})


def saved_as(extension, original, folder):
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", extension, "--outdir", folder]
    subprocess.run([*command, original], check=True, capture_output=True)
    return (folder / f"{original.stem}.{extension}").read_bytes()


def test_rtf_and_old_word_without_what_is_hidden(shelf, tmp_path):
    document = shelf.one("a.rtf", RTF)
    assert document.text.split("\n\n") == SHOWN and document.file_kind == "office"
    assert (document.metadata.title, document.metadata.creator) == ("Diary", "Anne Lister")
    assert [path.name for path in shelf.root.iterdir()] == ["a.rtf"]
    word = saved_as("doc", shelf.root / "a.rtf", tmp_path)
    assert shelf.paragraphs("LETTER", word) == SHOWN
    with pytest.raises(UnreadableError):
        shelf.read("a.doc", word[: len(word) // 2])


@pytest.fixture
def linked_picture():
    """One whose server nothing may call."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        image = f'<draw:image xlink:href="http://127.0.0.1:{server.getsockname()[1]}/a.png"/>'
        yield f'<draw:frame svg:width="1cm" svg:height="1cm">{image}</draw:frame>'
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_odt_shows_nothing_hidden_and_follows_no_link(shelf, linked_picture):
    other = shelf.put("other.txt", "Secret")
    body = (
        '<text:p>At York<text:span text:style-name="h"> Secret</text:span>.</text:p>'
        '<text:section text:name="a" text:display="none"><text:p>Secret</text:p></text:section>'
        f'<text:section text:name="b"><text:section-source xlink:href="{other.as_uri()}" '
        f'text:filter-name="Text"/><text:p>At Hull.{linked_picture}</text:p></text:section>'
    )
    style = (
        '<style:style style:name="h" style:family="text">'
        '<style:text-properties text:display="none"/></style:style>'
    )
    document = shelf.one("a.odt", open_document("text", body, style), seconds=60)
    assert document.text == "At York.\n\nAt Hull."


@pytest.mark.parametrize("extension", ["odp", "ppt", "pptx"])
def test_slides_are_pages(shelf, tmp_path, linked_picture, extension):
    def box(text, kind=""):
        frame = f'<draw:frame {kind} svg:width="9cm" svg:height="2cm" svg:x="1cm" svg:y="1cm">'
        return f"{frame}<draw:text-box><text:p>{text}</text:p></draw:text-box></draw:frame>"

    notes = box("Secret", 'presentation:class="notes"')
    slides = open_document(
        "presentation",
        f"<draw:page>{box('York')}{box('Leeds')}<presentation:notes>{notes}</presentation:notes>"
        f'</draw:page><draw:page draw:style-name="h">{box("Secret")}</draw:page>'
        f"<draw:page>{box('Hull')}{linked_picture * (extension == 'odp')}</draw:page>",
        '<style:style style:name="h" style:family="drawing-page">'
        '<style:drawing-page-properties presentation:visibility="hidden"/></style:style>',
    )
    if extension != "odp":
        slides = saved_as(extension, shelf.put("a.odp", slides), tmp_path)
    document = shelf.one(f"a.{extension}", slides, seconds=60)
    assert document.text == "York\n\nLeeds\n\nHull" and page_of(document, "Hull") == (3, None)


def test_a_conversion_that_takes_too_long_is_ended(shelf):
    before = set(psutil.Process().children(recursive=True))
    with pytest.raises(UnreadableError, match="had not converted"):
        shelf.read("a.rtf", RTF, seconds=0)
    assert set(psutil.Process().children(recursive=True)) <= before


def test_a_password_is_named(shelf):
    for streams in ({"EncryptedPackage": b"x"}, {"WordDocument": bytes(11) + b"\x01"}):
        with pytest.raises(UnreadableError, match="password"):
            shelf.read("a.doc", compound_file(streams))


def test_without_libreoffice_files_wait_for_it(shelf, monkeypatch):
    with monkeypatch.context() as bare:
        bare.setenv("PATH", str(shelf.root))
        with pytest.raises(UnsupportedError, match="install") as raised:
            shelf.read("a.rtf", RTF)
        assert shelf.one("a.zip", zipped({"a.rtf": RTF, "b.txt": "York"})).text == "York"
        with pytest.raises(NoTextError, match="LibreOffice"):
            shelf.read("b.zip", zipped({"a.rtf": RTF, "empty.txt": ""}))
        assert not can_now_be_read(raised.value.cause)
    assert can_now_be_read(raised.value.cause) and can_now_be_read(awaited(shelf.warnings))


def test_rich_text_that_a_program_wrote_in_utf_8(shelf):
    written = r"{\rtf1\ansi Zoë Bront\'eb 槌 😀 at York.}"
    assert shelf.one("a.rtf", written.encode()).text == "Zoë Brontë 槌 😀 at York."


@pytest.mark.parametrize("name", ["a.rtf", "a.doc", "a.odt"])
def test_an_empty_file_is_called_empty(shelf, name):
    with pytest.raises(NoTextError, match="empty"):
        shelf.read(name, b"")
