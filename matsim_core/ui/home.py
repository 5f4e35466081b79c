"""Files dropped on the home page. The pages' own modules are slow to import, and wait for one."""

from typing import Any

import streamlit as st

from matsim_core.common.errors import MatsimError
from matsim_core.ui.page import PAGES
from matsim_core.ui.text import errors_shown


def drop_zone() -> None:
    files = st.file_uploader(
        "Or drop your own: a table, patterns, CIFs or a project. They go only to the computer that "
        "runs MatSim.",
        accept_multiple_files=True,
    )
    if files:
        with errors_shown():
            with st.spinner("Reading…"):
                page = _take(files)
            st.switch_page(PAGES[page][0])


def _take(files: list[Any]) -> str:
    from matsim_core.project.routing import page_for
    from matsim_core.ui import project, workspace
    from matsim_core.ui.descriptors.source import open_result
    from matsim_core.ui.equations.source import load_sites
    from matsim_core.ui.xrd.files import receive_files

    file = files[0]
    page = page_for(file.name, file.getvalue())
    if page == "XRD":
        receive_files(files)
    elif len(files) > 1:
        raise MatsimError("Only patterns can come several at a time. Drop one table or project.")
    elif page == "Project":
        project.open_upload(file)
    elif page == "Descriptors":
        open_result(file, file.name, limited=True)
    elif page == "Equations":
        load_sites(file)
    else:
        workspace.load_file(file.getvalue(), file.name)
    return page
