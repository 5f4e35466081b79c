"""Learn page: each method in one picture."""

import streamlit as st

from matsim_core.examples.origin import SIMULATED
from matsim_core.ui import learn, recording
from matsim_core.ui.page import page
from matsim_core.ui.widgets import label_figures, lazy_tabs

with page("Learn"):
    st.title("How does it work?", anchor=False)
    label_figures(SIMULATED)
    recording.data("Lessons.", SIMULATED.text)
    lessons = {
        "Shared mechanisms": learn.similarity,
        "Hidden worth": learn.relevance,
        "Overfitting": learn.equations,
        "Shifted peaks": learn.warping_lesson,
    }
    lazy_tabs(lessons, "lesson")
