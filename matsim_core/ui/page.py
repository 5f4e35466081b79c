"""The set-up that each page starts with. A link may open any page first, so each stands alone."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import streamlit as st
from streamlit.errors import StreamlitPageNotFoundError

from matsim_core.ui import ROOT, jobs, selection
from matsim_core.ui.warm_up import warm_up

PAGES = {
    "Home": ("app.py", ":material/home:"),
    "Data": ("pages/1_Data.py", ":material/table:"),
    "Similarity": ("pages/2_Similarity.py", ":material/grain:"),
    "Descriptors": ("pages/3_Descriptors.py", ":material/account_tree:"),
    "Equations": ("pages/4_Equations.py", ":material/function:"),
    "XRD": ("pages/5_XRD.py", ":material/ssid_chart:"),
    "What-if": ("pages/6_What_if.py", ":material/tune:"),
}


def link(name: str, label: str | None = None) -> None:
    path, icon = PAGES[name]
    with suppress(StreamlitPageNotFoundError):  # a page file run on its own has no siblings
        st.page_link(path, label=label or name, icon=icon)


@contextmanager
def page(name: str, selecting: str = "rows") -> Iterator[None]:
    icon = str(ROOT / "assets" / "icon.svg")
    title = "MatSim" if name == "Home" else f"{name} · MatSim"
    st.set_page_config(title, icon, layout="wide", initial_sidebar_state=230)
    st.html(ROOT / "assets" / "style.css")
    with st.sidebar:
        st.logo(icon)
        for other in PAGES:
            link(other)
    selection.use(selecting)
    jobs.begin_page()
    yield
    with st.sidebar:
        jobs.follow()
    warm_up()
