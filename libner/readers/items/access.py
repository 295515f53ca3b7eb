"""Whether an item's paperwork keeps its files from the public."""

import re

from libner.embargoes import keeps_files_closed
from libner.readers.items import filenames
from libner.readers.items.records import packaging_text
from libner.readers.markup.trees import parse_xml
from libner.readers.source import Source, UnreadableError

_ISLANDORAS = re.compile(r"((?<!COLLECTION_)POLICY|RELS-(EXT|INT))(\.xml|\.rdf)+\Z")
# The rules that limit viewing an object or its files, and the traces that inherited ones leave.
_ISLANDORA_CLOSES = re.compile(r"deny-access-functions|deny-dsid-mime|isViewableBy(User|Role)")
_ARCHIVE_ORG_CLOSES = re.compile(r"<access-restricted-item>\s*true")
_MAY_SPEAK_OF_ACCESS = re.compile(r"(?i)embargo|access|rights|restrict|available|\b506\b")


def closes_item(source: Source, is_sidecar: bool) -> bool:
    """A file of DSpace's that holds nothing but an embargo has no text, and so is no sidecar."""
    name = source.path.name
    if _ISLANDORAS.search(name):
        return bool(_ISLANDORA_CLOSES.search(packaging_text(source)))
    if name.endswith("_meta.xml") and _ARCHIVE_ORG_CLOSES.search(packaging_text(source)):
        return True
    if filenames.parse(name).role != "record" or not (is_sidecar or name.startswith("metadata_")):
        return False
    try:
        is_relevant = _MAY_SPEAK_OF_ACCESS.search(packaging_text(source))
        return bool(is_relevant) and keeps_files_closed(parse_xml(source))
    except (OSError, UnreadableError):  # it is reported when it is read
        return False
