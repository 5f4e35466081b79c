"""What every page has around it. It needs only Streamlit, so it is painted at once."""

from contextlib import suppress
from typing import Any

import streamlit as st
from streamlit.errors import StreamlitPageNotFoundError

from matsim_core.ui import ROOT

PAGES = {
    "Home": ("app.py", ":material/home:"),
    "Data": ("pages/1_Data.py", ":material/table:"),
    "Similarity": ("pages/2_Similarity.py", ":material/grain:"),
    "Descriptors": ("pages/3_Descriptors.py", ":material/account_tree:"),
    "Equations": ("pages/4_Equations.py", ":material/function:"),
    "XRD": ("pages/5_XRD.py", ":material/ssid_chart:"),
    "What-if": ("pages/6_What_if.py", ":material/tune:"),
    "Learn": ("pages/7_Learn.py", ":material/school:"),
    "Project": ("pages/8_Project.py", ":material/folder_open:"),
}


def link(name: str, label: str | None = None) -> None:
    path, icon = PAGES[name]
    with suppress(StreamlitPageNotFoundError):  # a page file run on its own has no siblings
        st.page_link(path, label=label or name, icon=icon)


def frame(name: str) -> Any:
    """Returns the sidebar's place for the page's menu."""
    icon = str(ROOT / "assets" / "icon.svg")
    title = "MatSim" if name == "Home" else f"{name} · MatSim"
    st.set_page_config(title, icon, layout="wide", initial_sidebar_state=230)
    st.html(ROOT / "assets" / "style.css")
    with st.sidebar:
        st.logo(icon)
        for other in PAGES:
            link(other)
        return st.container()
