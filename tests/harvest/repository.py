"""An OAI-PMH repository that a test can change and spoil."""

import json
from typing import NamedTuple
from xml.sax.saxutils import escape

from tests.web_server import Answer

MAINTENANCE = Answer(
    "<!DOCTYPE html><html><head><title>Down for maintenance</title></head><body/></html>",
    headers={"Content-Type": "text/html"},
)


def dublin_core(title, *more):
    """`more` are pairs of an element's name and its text."""
    fields = "".join(f"<dc:{n}>{escape(text)}</dc:{n}>" for n, text in (("title", title), *more))
    return (
        '<oai_dc:dc xmlns:oai_dc="http://www.openarchives.org/OAI/2.0/oai_dc/" '
        f'xmlns:dc="http://purl.org/dc/elements/1.1/">{fields}</oai_dc:dc>'
    )


class Record(NamedTuple):
    metadata: str | None  # None once it is deleted
    stamp: str
    set: str


class Repository:
    """Each change and each request takes a day."""

    def __init__(self, server):
        self.server, self.address = server, f"{server.url}/oai"
        server.routes["/oai"] = self.answer
        self.records, self.day, self.tokens_from = {}, 0, 0
        self.granularity, self.deletions = "YYYY-MM-DDThh:mm:ssZ", "persistent"
        self.spoiled = {}  # a function of the good reply, by the number of the page's first record

    def now(self):
        self.day += 1
        return f"{2000 + self.day // 28}-01-{self.day % 28 + 1:02}T10:00:00Z"

    def put(self, identifier, metadata, set_="main"):
        self.records[identifier] = Record(metadata, self.now(), set_)

    def fill(self, count):
        for number in range(count):
            self.put(f"oai:quay:{number}", dublin_core(f"Harbour log {number}"))

    def lists(self):
        return [r.params for r in self.server.requests if r.params.get("verb") == "ListRecords"]

    def answer(self, request):
        verb = request.params["verb"]
        if verb == "ListRecords":
            return self._list(request.params)
        body = {
            "Identify": f"<deletedRecord>{self.deletions}</deletedRecord>"
            f"<granularity>{self.granularity}</granularity>",
            "ListSets": "<set><setSpec>main</setSpec></set><set><setSpec>maps</setSpec></set>",
            "ListMetadataFormats": "<metadataFormat><metadataPrefix>mods</metadataPrefix>"
            "</metadataFormat>",
        }[verb]
        return self.reply(f"<{verb}>{body}</{verb}>")

    def reply(self, body):
        return (
            '<?xml version="1.0" encoding="UTF-8"?>'
            '<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/">'
            f"<responseDate>{self.now()}</responseDate><request/>{body}</OAI-PMH>"
        )

    def error(self, code):
        return Answer(self.reply(f'<error code="{code}"/>'), status=422)

    def _list(self, asked):
        start, asked = 0, {name: value for name, value in asked.items() if name != "api_key"}
        if token := asked.get("resumptionToken"):
            if "metadataPrefix" in asked:
                return self.error("badArgument")
            asked, start, day = json.loads(token)
            if day < self.tokens_from:
                return self.error("badResumptionToken")
        if len(asked.get("from", "")) > len(self.granularity):
            return self.error("badArgument")
        if asked["metadataPrefix"] not in ("oai_dc", "mods", "marc21"):
            return self.error("cannotDisseminateFormat")
        matching = [
            _record(identifier, record)
            for identifier, record in self.records.items()
            if record.stamp >= asked.get("from", "") and asked.get("set") in (None, record.set)
        ]
        if not matching:
            return self.error("noRecordsMatch")
        token = escape(json.dumps([asked, start + 2, self.day])) if matching[start + 2 :] else ""
        page = "".join(matching[start : start + 2])
        page += f'<resumptionToken completeListSize="{len(matching)}">{token}</resumptionToken>'
        return self.spoiled.get(start, Answer)(self.reply(f"<ListRecords>{page}</ListRecords>"))


def _record(identifier, record):
    header = f"<identifier>{escape(identifier)}</identifier><datestamp>{record.stamp}</datestamp>"
    if record.metadata is None:
        return f'<record><header status="deleted">{header}</header></record>'
    return f"<record><header>{header}</header><metadata>{record.metadata}</metadata></record>"
