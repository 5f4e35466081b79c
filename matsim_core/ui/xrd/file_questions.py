"""What needs the user's word: files that ask or were refused, offers, and doubtful patterns."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import streamlit as st

from matsim_core.common.errors import quoted
from matsim_core.common.records import digest
from matsim_core.common.words import counted
from matsim_core.project.library import USE
from matsim_core.project.loaded_file import LoadedFile
from matsim_core.ui import settings
from matsim_core.ui.cache import cached
from matsim_core.ui.text import literal
from matsim_core.ui.xrd import file_form, file_gallery, library, rereading
from matsim_core.xrd.lookalikes import derived_patterns

_SHOWN = 5


def view() -> None:
    files = library.current().files
    offers: dict[str, list[LoadedFile]] = {}
    problems: dict[str, list[LoadedFile]] = {}
    for file in files:
        if file.offered:
            offers.setdefault(file.headers, []).append(file)
        elif file.problem:
            # One answer serves all the files that have the same headers and the same choice.
            same = (
                str(file.answers) if file.answers else file.problem.replace(quoted(file.name), "")
            )
            problems.setdefault(file.headers + same, []).append(file)
    for alike in list(offers.values())[:_SHOWN]:
        _offer(alike)
    for alike in list(problems.values())[:_SHOWN]:
        _problem(alike)
    if hidden := sum(map(len, list(problems.values())[_SHOWN:])):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(f"After these: {counted(hidden, 'more file')}.", width="content")
            everything = [file for alike in problems.values() for file in alike]
            st.button("Dismiss all", type="tertiary", on_click=_dismiss, args=(everything,))
    if len(files) > 1:
        _derived()


@contextmanager
def _message(text: str, others: int, noun: str, *, asks: bool) -> Iterator[None]:
    """With its buttons beside it, so that several leave room for the results."""
    if others:
        text += f" The same goes for {counted(others, f'more {noun}')}."
    left, right = st.columns([3, 2], vertical_alignment="center")
    left.warning(literal(text), icon=":material/help:" if asks else ":material/warning:")
    with right.container(horizontal=True, vertical_alignment="center"):
        yield


def _offer(alike: list[LoadedFile]) -> None:
    first, numbers = alike[0], {file.number for file in alike}
    stated = first.offered.stated if first.offered else {}
    text = (
        f"{quoted(first.name)} has the same headers as a file that you set to "
        f"{file_form.in_words(stated)}."
    )
    with _message(text, len(alike) - 1, "file", asks=True):
        st.button(
            "Read it that way too" if len(alike) == 1 else "Read them that way too",
            key=f"take offer {first.number}",
            on_click=rereading.overrule,
            args=(alike, stated),
        )
        st.button(
            "No",
            key=f"leave offer {first.number}",
            on_click=partial(library.change_files, numbers, offered=None),
        )


def _problem(alike: list[LoadedFile]) -> None:
    first = alike[0]
    with _message(first.problem, len(alike) - 1, "file", asks=len(first.answers) > 1):
        for place, (label, fields) in enumerate(first.answers.items()):
            key = f"answer {first.number} {place}"
            st.button(literal(label), key, on_click=rereading.overrule, args=(alike, fields))
        key = f"show file {first.number}"
        st.button("Show the file", key, type="tertiary", on_click=file_gallery.show, args=(first,))
        key = f"dismiss file {first.number}"
        st.button("Dismiss", key, type="tertiary", on_click=_dismiss, args=(alike,))


def _dismiss(files: list[LoadedFile]) -> None:
    """A file that gave nothing goes, unless the user had typed values for it."""
    library.change_files({file.number for file in files}, problem="")
    library.remove_files({f.number for f in files if not f.patterns and f.spare_rows is None})


def _derived() -> None:
    """A fit or a column of errors may have been saved as a file of its own."""
    loaded = library.current()

    def find() -> dict[str, str]:
        alone = {file.patterns[0] for file in loaded.files if len(file.patterns) == 1}
        return derived_patterns([pattern for pattern in loaded.patterns if pattern.name in alone])

    found = cached(digest("derived patterns", loaded.key), find)
    key = f"xrd measured {loaded.token}"
    measured = settings.remembered(key, [], linked=False)
    names = [name for name in found if loaded.samples.at[name, USE] and name not in measured]
    if not names:
        return

    def untick() -> None:
        samples = library.current().samples.copy()
        samples.loc[names, USE] = False
        library.change(samples=samples)

    with _message(found[names[0]], len(names) - 1, "pattern", asks=True):
        st.button("Leave out", on_click=untick)
        st.button(
            "Keep", on_click=partial(settings.remember, key, [*measured, *names], linked=False)
        )
