"""JSON Lines: one object a line."""

import json
from typing import Any

# Legal inside JSON strings, but some line readers split on them.
_OTHER_LINE_ENDS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def json_line(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False).translate(_OTHER_LINE_ENDS) + "\n"
