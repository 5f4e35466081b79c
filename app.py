"""MatSim's home page. Start it with `matsim`, or with `streamlit run app.py`."""

import streamlit as st

from matsim_core.ui import ROOT
from matsim_core.ui.page import link, page

with page("Home"):
    st.title("MatSim", anchor=False)
    st.markdown(
        "Give it a table of alloys and one measured property. It shows which alloys follow the "
        "same hidden rule, and which follow none. Give it powder patterns, and it shows which "
        "sample is which."
    )
    words, picture = st.columns([2, 3], gap="large")
    with words:
        with st.container(border=True):
            link("Similarity", "**Try it on an example**")
            st.caption("It opens on 300 simulated magnets, or on your table.")
        with st.container(border=True):
            link("Data", "**Bring your own table**")
            st.caption("CSV, Excel or pasted cells. It goes only to the computer that runs MatSim.")
        with st.container(border=True):
            if st.button(
                "**Open the paper's 990 alloys**", type="tertiary", icon=":material/science:"
            ):
                from matsim_core.ui.data.source import open_example

                open_example("quaternaries", "Similarity")
            st.caption("Calculated Curie temperatures. Downloads 3 MB from GitHub, once.")
        with st.container(border=True):
            link("Equations", "**Find an equation**")
            st.caption("A formula that you can read, check and publish, grown term by term.")
        with st.container(border=True):
            link("XRD", "**Compare XRD patterns**")
            st.caption("From instrument files to a dendrogram, compositions and lattice constants.")
        st.caption(
            "The similarity method is eRSM: M.-Q. Ha et al., J. Appl. Phys. 133, 053904 (2023)."
        )
    picture.image(
        ROOT / "assets" / "similarity.png",
        "Simulated data: two mechanisms show as two bright blocks.",
    )
