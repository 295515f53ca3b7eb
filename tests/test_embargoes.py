"""What a record says of access to its files."""

from datetime import date

import pytest
from lxml import etree

from libner.embargoes import keeps_files_closed


def dspace(*fields, schema="dc"):
    values = (
        '<dcvalue element="{}" qualifier="{}">{}</dcvalue>'.format(*field.split(" ", 2))
        for field in fields
    )
    return f'<dublin_core schema="{schema}">{"".join(values)}</dublin_core>'


def dc(**fields):
    values = "".join(f"<d:{name}>{value}</d:{name}>" for name, value in fields.items())
    return f'<dc xmlns:d="http://purl.org/dc/terms/">{values}</dc>'


TERM = "info:eu-repo/semantics/{}Access".format
CLOSED = [
    dspace("embargo liftdate 2999-01-01"),
    dspace("embargo terms forever", "embargo liftdate 10000-01-01"),
    dspace("date embargo 2099", "embargo terms 2001-01-01"),
    dspace("description embargo Restricted at the author's wish until 1 May 2099"),
    dspace("description embargo Patent pending"),
    dspace("embargo terms 2 years", f"date accessioned {date.today()}T10:00:00Z"),
    dspace("embargo startdate 2001-01-01"),
    dspace("rights embargodate 2999-01-01T00:00:00Z"),
    dspace("liftdate none 2999-01-01", schema="embargo"),
    dspace("date available 2999-01-01T00:00:00Z"),
    dspace("rights accessRights Restricted"),
    dspace("accessRights none Campus access only"),
    dc(rights=TERM("closed")),
    dc(rights=TERM("embargoed")),
    dc(rights=TERM("embargoed"), date="info:eu-repo/date/embargoEnd/2999-01-01"),
    dc(rights="Embargoed until 2999-01-01"),
    '<mods><accessCondition type="restriction on access">Closed</accessCondition></mods>',
    '<resource><rights uri="http://purl.org/coar/access_right/c_f1cf"/></resource>',
    '<metadata><element name="embargo"><element name="none"><field name="value">2999-01-01'
    "</field></element></element></metadata>",
    '<record><datafield tag="506"><subfield code="a">Restricted.</subfield></datafield></record>',
]
OPEN = [
    dspace("embargo liftdate 2001-01-01", "embargo reason Patent pending"),
    dspace("embargo terms 2 years", "date accessioned 2001-01-01T10:00:00Z"),
    dspace("embargo terms No embargo"),
    dspace("embargo terms  "),
    dspace("date available 2001-01-01T00:00:00Z"),
    dspace("title none Embargo of 1807", "subject none Restricted access"),
    dspace("rights none Restricted by copyright", "rights accessRights Open Access"),
    dc(rights=TERM("open")),
    dc(rights=TERM("embargoed"), date="info:eu-repo/date/embargoEnd/2001-01-01"),
    '<mods><accessCondition type="use and reproduction">Restricted</accessCondition></mods>',
    '<mods><accessCondition type="restriction on access">No restrictions</accessCondition></mods>',
]


@pytest.mark.parametrize("record", CLOSED + OPEN)
def test_embargoes_and_access_rights(record):
    assert keeps_files_closed(etree.fromstring(record)) == (record in CLOSED)
