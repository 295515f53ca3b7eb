import json

DARWIN = "Charles Darwin sailed from Plymouth in 1831."
CURIE = "Marie Curie moved to Paris in 1891."
ALTO = """<alto><Layout><Page WIDTH="100" HEIGHT="100"><PrintSpace><TextBlock ID="b"><TextLine>
<String CONTENT="{}" HPOS="10" VPOS="10" WIDTH="80" HEIGHT="5"/>
</TextLine></TextBlock></PrintSpace></Page></Layout></alto>"""
METS = """<mets xmlns="http://www.loc.gov/METS/" xmlns:xlink="http://www.w3.org/1999/xlink">
<fileSec><fileGrp><file ID="p" MIMETYPE="text/xml"><FLocat xlink:href="pages/1.xml"/></file>
</fileGrp></fileSec><structMap TYPE="PHYSICAL"><div><div TYPE="page"><fptr FILEID="p"/></div></div>
</structMap></mets>"""


def make_issue(folder):
    (folder / "pages").mkdir(parents=True)
    (folder / "pages/1.xml").write_text(ALTO.format(DARWIN))
    (folder / "mets.xml").write_text(METS)


def write_records(path, texts):
    """A file of many records; `texts` is by record."""
    lines = (json.dumps({"record": key, "text": text}) + "\n" for key, text in texts.items())
    path.write_text("".join(lines))


def counts(report):
    names = ("added", "updated", "unchanged", "removed", "no_text", "skipped", "failed")
    return {name: report[name] for name in names if report[name]}
