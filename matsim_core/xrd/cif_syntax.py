"""The blocks of a CIF, also where its author broke the syntax in ways that change no number."""

import re
import unicodedata
from typing import Any

import gemmi

from matsim_core.common.errors import MatsimError, quoted

# A text field, which stays as it is; or a tag and a value of several words without quotes.
_BARE_WORDS = re.compile(
    r"(?m)^;(?s:.*?)^;|^([ \t]*_\S+[ \t]+)([^\s'\"#_]\S*(?:[ \t]+[^\s#_]\S*)+)(?=[ \t]*(?:#.*)?$)"
)
_STRUCTURAL = re.compile(r"_(cell_(length|angle)|atom_site_fract|space_group|symmetry)")


def read_blocks(text: str, name: str) -> gemmi.cif.Document:
    """gemmi's errors pass through."""
    text = "\n".join(unicodedata.normalize("NFKC", text).splitlines())
    text = re.sub("[−–‐]", "-", re.sub("[‘’]", "'", re.sub("[“”]", '"', text)))
    # CIF 1 is ASCII. Other letters occur only in names and titles, which no result depends on.
    text = text.encode("ascii", "replace").decode()
    try:
        document = gemmi.cif.read_string(text, check_level=0)
    except (RuntimeError, ValueError):
        document = gemmi.cif.read_string(_BARE_WORDS.sub(_with_quotes, text), check_level=0)
    for block in document:
        _check_repeats(block, name)
    return document


def _with_quotes(match: re.Match[str]) -> str:
    return f'{match[1]}"{match[2]}"' if match[1] else match[0]


def _check_repeats(block: gemmi.cif.Block, name: str) -> None:
    """A title may be given twice. Of two cells or lists of atoms, gemmi would take the first."""
    seen: dict[str, list[str]] = {}
    for item in block:
        pair: Any = item.pair
        if pair:
            tags, values = [pair[0]], [pair[1]]
        elif item.loop:
            tags, values = item.loop.tags, item.loop.values
        else:
            continue
        for tag in filter(_STRUCTURAL.match, map(str.lower, tags)):
            texts = [gemmi.cif.as_string(value).replace(" ", "") for value in values]
            if seen.setdefault(tag, texts) != texts:
                raise MatsimError(
                    f"{quoted(name)} gives {quoted(tag)} twice, with different values. Keep one."
                )
