"""MatSim's home page. Start it with `matsim`, or with `streamlit run app.py`."""

import streamlit as st

from matsim_core.ui import ROOT, home
from matsim_core.ui.frame import frame, link

QUESTIONS = {
    "Similarity": ("Which alloys share a mechanism?", "Move α, and watch groups form."),
    "Descriptors": ("Which descriptors matter?", "And which can stand in for which."),
    "Equations": ("What equation fits?", "A formula that you can read and publish."),
    "XRD": ("Which sample is which?", "From instrument files to compositions."),
}

menu = frame("Home")
st.title("MatSim", anchor=False)
st.markdown("Four questions to ask of your alloys. Each opens on a simulated example.")
for column, (name, (question, about)) in zip(
    st.container(key="questions").columns(4, border=True), QUESTIONS.items(), strict=True
):
    with column:
        st.image(ROOT / "assets" / f"home-{name.lower()}.png", width="stretch")
        st.markdown(f"**{question}**")
        st.caption(about)
        link(name, f"**Open {name}**")
files = st.file_uploader(
    "Or drop your own: a table, patterns, CIFs or a project. They go only to the computer that "
    "runs MatSim.",
    accept_multiple_files=True,
)
notices = st.container()
with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
    wants_paper = st.button("Open the paper's 990 alloys", icon=":material/science:")
    link("What-if", "Predict an alloy, and choose the next")
    link("Learn", "Learn how it works")
st.caption("The 990 alloys are those of Ha et al. They are a 3 MB download from GitHub, once.")
home.respond(menu, notices, files, wants_paper)
