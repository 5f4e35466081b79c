"""What the home page does once it is painted. Slow imports wait until they are needed."""

from typing import Any

import streamlit as st

from matsim_core.common.errors import MatsimError
from matsim_core.ui.frame import PAGES


def respond(menu: Any, notices: Any, files: list[Any], wants_paper: bool) -> None:
    from matsim_core.ui.page import session
    from matsim_core.ui.text import errors_shown

    with notices, session("Home", menu), errors_shown():
        if wants_paper:
            from matsim_core.ui.workspace import load_example

            with st.spinner("Loading the example…"):
                load_example("quaternaries")
            st.switch_page(PAGES["Similarity"][0])
        elif files:
            with st.spinner("Reading…"):
                page = _take(files)
            st.switch_page(PAGES[page][0])
    # The browser takes a second to load its plotting code. A hidden figure starts that now.
    st.container(key="hidden").plotly_chart({"data": [{}]})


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
