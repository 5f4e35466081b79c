"""Text on a page. Users' own stays text."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from matsim_core.common.errors import MatsimError
from matsim_core.project.report import Block
from matsim_core.ui import recording


def literal(text: object) -> str:
    """Text that Markdown shows as it is, with no link, picture, formula or emoji in it."""
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(str(text).split()))
    # Links, icons and arrows are found after unescaping; an invisible joiner breaks them up.
    return re.sub(r"(\\[:@]|www|\\[-<>](?=\\[-=>]))(?=\S)", "\\1\u2060", escaped)


def finding(text: str) -> None:
    """A result in a sentence, which the report repeats."""
    st.markdown(f"**{literal(text)}**")
    recording.add("finding", Block(text))


def show_error(message: object) -> None:
    st.error(literal(message), icon=":material/error:")


@contextmanager
def errors_shown() -> Iterator[None]:
    """Show an error that input caused in place of the rest of the block."""
    try:
        yield
    except MatsimError as error:
        show_error(error)
