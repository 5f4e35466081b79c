"""What needs the user's word: files that ask or were refused, offers, and doubtful patterns."""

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

_SHOWN = 3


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


def _others(alike: list[LoadedFile]) -> str:
    return f" The same goes for {counted(len(alike) - 1, 'more file')}." if alike[1:] else ""


def _offer(alike: list[LoadedFile]) -> None:
    first, numbers = alike[0], {file.number for file in alike}
    stated = first.offered.stated if first.offered else {}
    with st.container(border=True):
        text = (
            f"{quoted(first.name)} has the same headers as a file that you set to "
            f"{file_form.in_words(stated)}.{_others(alike)}"
        )
        st.info(literal(text), icon=":material/help:")
        with st.container(horizontal=True):
            st.button(
                "Read it that way too" if len(alike) == 1 else "Read them that way too",
                key=f"take offer {first.number}",
                type="primary",
                on_click=rereading.overrule,
                args=(alike, stated),
            )
            st.button(
                "No",
                key=f"leave offer {first.number}",
                on_click=library.change_files,
                args=(numbers,),
                kwargs={"offered": None},
            )


def _problem(alike: list[LoadedFile]) -> None:
    first = alike[0]
    with st.container(border=True):
        icon = ":material/help:" if len(first.answers) > 1 else ":material/warning:"
        st.warning(literal(first.problem + _others(alike)), icon=icon)
        with st.container(horizontal=True):
            for place, (label, fields) in enumerate(first.answers.items()):
                key = f"answer {first.number} {place}"
                st.button(literal(label), key, on_click=rereading.overrule, args=(alike, fields))
            for label, act, about in (
                ("Show the file", file_gallery.show, first),
                ("Dismiss", _dismiss, alike),
            ):
                key = f"{label} {first.number}"
                st.button(label, key, type="tertiary", on_click=act, args=(about,))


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

    more = f" The same goes for {counted(len(names) - 1, 'more pattern')}." if names[1:] else ""
    with st.container(border=True):
        st.warning(literal(found[names[0]] + more), icon=":material/help:")
        with st.container(horizontal=True):
            st.button("Leave out", on_click=untick)
            st.button(
                "Keep",
                on_click=settings.remember,
                args=(key, [*measured, *names]),
                kwargs={"linked": False},
            )
