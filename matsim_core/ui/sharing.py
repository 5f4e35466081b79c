"""Taking the work away: a project file, a report, a script or a link."""

import hashlib
from dataclasses import replace
from io import BytesIO
from typing import Any

import streamlit as st

from matsim_core.common.archive import Part
from matsim_core.common.errors import MatsimError
from matsim_core.project.file import ENDING, PROJECT
from matsim_core.project.links import pack_view, unpack_view
from matsim_core.project.report import report_html
from matsim_core.ui import recording, settings, work


def project_button(**style: object) -> None:
    parts = work.project_parts()

    def file() -> BytesIO:
        PROJECT.write(content := BytesIO(), parts, packed=True)
        return content

    _download("Save the project", file, f"project{ENDING}", "save", style)


def report_button(order: list[str], **style: object) -> None:
    recorded = recording.sections()
    pages = [name for name in order if name in recorded]
    about = f"Of what you have seen on: {', '.join(pages)}." if pages else "Visit a page first."
    _download(
        "Download a report",
        lambda: report_html([recorded[name] for name in pages if name in recorded]),
        "matsim-report.html",
        "description",
        style | {"disabled": not pages},
    )
    st.caption(about)


def _download(label: str, content: Any, name: str, icon: str, style: dict) -> None:
    st.download_button(label, content, name, on_click="ignore", icon=f":material/{icon}:", **style)


def open_project_file(file: Any, name: str, most_mb: int | None) -> None:
    parts = PROJECT.read(file, name, most_mb)
    file.seek(0)
    # Its results are only claims, so nothing that follows from them may reach other visitors.
    work.replace_with(parts, name, hashlib.file_digest(file, "sha256").hexdigest())


def share_menu(page: str, order: list[str], example: object) -> None:
    menu = st.popover(
        "Save and share",
        icon=":material/ios_share:",
        key="share menu",
        on_change="rerun",
        width="stretch",
    )
    if not menu.open:
        return
    with menu, st.container(width=330, gap="xsmall"):
        project_button(width="stretch")
        report_button(order, width="stretch")
        if account := st.session_state["account"]:
            name = f"matsim_{page.lower().replace('-', '_')}.py"
            _download("Download as Python", account.script, name, "code", {"width": "stretch"})
            st.caption(
                "It reads the saved project."
                if account.needs_project
                else "It gives this view's numbers."
            )
        if example is None:
            st.caption(
                "Only an unchanged example has a link. To share your own data, send the project."
            )
        else:
            st.markdown("A link to this view")
            st.code(f"{st.context.url or ''}?view={pack_view(_view(example))}", None)


def shown_example(kind: str) -> tuple[str, object] | None:
    """What names the page's data, if it is public and unchanged."""
    origin, own = st.session_state.get("origin"), st.session_state.get(kind)
    if not (origin and origin.text):
        return None
    if own is None:  # a lesson needs no table
        return kind, 0
    if own.altered and origin == own.origin:
        return None
    draft = st.session_state.get("draft")
    if kind == "active" and draft is not None and draft.token != own.token:
        return None  # the Data page shows controls of the user's new table
    return kind, own.token


def _view(example: object) -> dict:
    assert isinstance(example, tuple)
    kind, token = example
    own = st.session_state.get(kind)
    view = {"kind": kind, "token": token, "settings": settings.about(example)}
    if own and own.example_key and not own.altered:
        view["example"] = own.example_key
        if kind == "active":
            view["choices"] = Part.of((own.recipe, own.reading)).record
    return view


def open_link(text: str) -> None:
    view = unpack_view(text)
    with replace(PROJECT, label="link to a view").damage_named("The link"):
        if view["kind"] == "library":
            from matsim_core.ui.xrd import library

            library.load_example(view["example"], str(view["token"]))
        else:
            from matsim_core.ui import workspace

            workspace.load_linked(view.get("example"), int(view["token"]), view.get("choices"))
        if not isinstance(view["settings"], dict):
            raise MatsimError("This link is incomplete. Ask for a new one.")
        settings.restore(view["settings"])
