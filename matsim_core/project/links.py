"""A view of an example, packed into the text of a link."""

import base64
import json
import zlib
from typing import Any

from matsim_core.common.errors import MatsimError

_MOST_BYTES = 200_000


def pack_view(view: dict[str, Any]) -> str:
    packed = zlib.compress(json.dumps(view, separators=(",", ":")).encode(), 9)
    return base64.urlsafe_b64encode(packed).decode().rstrip("=")


def unpack_view(text: str) -> dict[str, Any]:
    try:
        unpacker = zlib.decompressobj()
        view = json.loads(unpacker.decompress(base64.urlsafe_b64decode(text + "==="), _MOST_BYTES))
        if unpacker.eof and isinstance(view, dict):
            return view
    except (ValueError, zlib.error, RecursionError):
        pass
    raise MatsimError("This link is incomplete. Copy all of it, or ask for a new one.")
