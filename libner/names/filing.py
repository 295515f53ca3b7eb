"""The keys under which authority records are filed. They only find candidates.

They are stored, so a change needs a migration that makes them again.
"""

from libner.names.records import Record
from libner.names.spellings import name_of


def filing_keys(record: Record) -> set[str]:
    return {name_of(name, record.type).key for name in (record.name, *record.variants)}
