"""Project page: save the work, open a project, or go back to earlier work."""

import streamlit as st

from matsim_core.ui import project, sharing
from matsim_core.ui.frame import PAGES
from matsim_core.ui.page import page

with page("Project"):
    st.title("Your project", anchor=False)
    project.status()
    saving, opening = st.columns(2, gap="medium", border=True)
    with saving:
        st.subheader("Save", anchor=False)
        sharing.project_button(type="primary")
        st.caption("One file with your tables, patterns, settings and results, for any machine.")
        sharing.report_button(list(PAGES))
    with opening:
        st.subheader("Open", anchor=False)
        project.opener()
    project.earlier_work()
