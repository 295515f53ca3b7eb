"""Items as repositories export them."""

from tests.readers.samples import SCAN, column, pdf

LINES = ["The keeper Agnes Thorne tended the light", "at Skerry Point for thirty long winters."]
TEXT = "\n".join(LINES)
PDF = pdf(column(50, 700, LINES), info="/Title(Final draft)")
OTHER_PDF = pdf(column(50, 700, ["These tables list the wrecks near Port Ellen."]))
SCANNED = pdf(SCAN)
ABSTRACT = "A study of lamp oil in Orkney."


def dspace_record(title="Northern lights"):
    return f"""<dublin_core schema="dc">
<dcvalue element="title" qualifier="none">{title}</dcvalue>
<dcvalue element="contributor" qualifier="author">Munro, Isla</dcvalue>
<dcvalue element="date" qualifier="accessioned">2019-03-01T10:00:00Z</dcvalue>
<dcvalue element="date" qualifier="issued">1987</dcvalue>
<dcvalue element="description" qualifier="abstract">{ABSTRACT}</dcvalue>
<dcvalue element="description" qualifier="provenance">Sent in by Dougal Reeve</dcvalue>
</dublin_core>"""


MODS = f"""<mods xmlns="http://www.loc.gov/mods/v3">
<titleInfo><title>Northern lights</title></titleInfo>
<name type="personal"><namePart>Munro, Isla</namePart></name>
<originInfo><dateIssued>1987</dateIssued></originInfo><abstract>{ABSTRACT}</abstract></mods>"""
DC = f"""<oai_dc:dc xmlns:oai_dc="http://www.openarchives.org/OAI/2.0/oai_dc/"
xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>Northern lights</dc:title>
<dc:creator>Munro, Isla</dc:creator><dc:date>1987</dc:date>
<dc:description>{ABSTRACT}</dc:description></oai_dc:dc>"""
HARVESTED = f"""<record xmlns="http://www.openarchives.org/OAI/2.0/">
<header><identifier>oai:example.org:7</identifier></header><metadata>{DC}</metadata></record>"""
ARCHIVE_ORG = f"""<metadata><identifier>lights00munr</identifier><title>Northern lights</title>
<creator>Munro, Isla</creator><date>1987</date><mediatype>texts</mediatype>
<uploader>dougal@example.org</uploader><description>{ABSTRACT}</description></metadata>"""
DJVU = """<DjVuXML><BODY><OBJECT width="100" height="100"><HIDDENTEXT><PARAGRAPH><LINE>{}
</LINE></PARAGRAPH></HIDDENTEXT></OBJECT></BODY></DjVuXML>""".format(
    "".join(f'<WORD coords="1,9,9,1">{word}</WORD>' for word in TEXT.split())
)

DSPACE = {
    "dublin_core.xml": dspace_record(),
    "metadata_local.xml": '<dublin_core schema="local"><dcvalue element="subject">Beacons</dcvalue>'
    "</dublin_core>",
    "contents": "thesis.pdf\tbundle:ORIGINAL\nlicense.txt\tbundle:LICENSE\n"
    "thesis.pdf.txt\tbundle:TEXT\nthesis.pdf.jpg\tbundle:THUMBNAIL\n",
    "handle": "1842/77\n",
    "license.txt": "You grant Dougal Reeve the right to copy this.",
    "thesis.pdf": PDF,
    "thesis.pdf.txt": TEXT,
    "thesis.pdf.jpg": b"\xff\xd8\xff\xe0",
}
BAG = {
    "bagit.txt": "BagIt-Version: 1.0\n",
    "bag-info.txt": "Title: Northern lights\nDC-Creator: Munro, Isla\nDC-Date: 1987\n"
    "Bagging-Date: 2020-01-01\nContact-Name: Dougal Reeve\n"
    "External-Description: A study of lamp oil\n  in Orkney.\n",
    "manifest-md5.txt": "0 data/thesis.pdf\n",
    "data/thesis.pdf": PDF,
    "data/thesis.txt": TEXT,
}


def put(folder, files):
    """A file whose content is None is deleted."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            path.unlink(missing_ok=True)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder
