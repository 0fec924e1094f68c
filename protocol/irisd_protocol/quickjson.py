"""JSON for the CLI's quick path.

`import json` pulls in `re` and `enum`, which cost as much as the whole call to the daemon.
This drives the same C scanner and string encoder directly.
"""

from __future__ import annotations

from _json import encode_basestring, encode_basestring_ascii, make_scanner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Options:
    strict = True
    object_hook = object_pairs_hook = array_hook = None
    parse_float = parse_constant = float
    parse_int = int


_scan = make_scanner(_Options())  # type: ignore[arg-type]


def loads(text: str | bytes) -> Any:
    try:
        return _scan((text if isinstance(text, str) else text.decode()).strip(), 0)[0]
    except (StopIteration, SystemError, ValueError):
        # The scanner cannot word its own errors until `json` is loaded.
        import json

        return json.loads(text)


def dumps(value: object, ascii_only: bool = True) -> str:
    if isinstance(value, str):
        return encode_basestring_ascii(value) if ascii_only else encode_basestring(value)
    if isinstance(value, dict):
        pairs = (f"{dumps(k, ascii_only)}: {dumps(v, ascii_only)}" for k, v in value.items())
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(dumps(item, ascii_only) for item in value) + "]"
    if value is None:
        return "null"
    return repr(value).lower()
