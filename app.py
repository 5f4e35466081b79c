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
        if st.button("Open the paper's 990 alloys", type="primary", icon=":material/science:"):
            from matsim_core.ui.data.source import open_example  # slow to import, and seldom needed

            open_example("quaternaries", "Similarity")
        st.caption("Ha et al., J. Appl. Phys. 133, 053904. It downloads 3 MB from GitHub, once.")
        for name, label, about in (
            ("Similarity", "Which alloys share a mechanism?", "Move α, and watch groups form."),
            ("Descriptors", "Which descriptors matter?", "And which can stand in for which."),
            ("Equations", "What equation fits?", "A formula that you can read and publish."),
            ("XRD", "Which sample is which?", "From instrument files to compositions."),
            ("What-if", "What if I change the alloy?", "A prediction, and what to make next."),
            ("Data", "Bring your own table", "It goes only to the computer that runs MatSim."),
        ):
            with st.container(border=True, gap="xxsmall"):
                link(name, f"**{label}**")
                st.caption(about)
    picture.image(
        ROOT / "assets" / "similarity.png",
        "Each page opens on simulated data. Here two mechanisms show as two bright blocks.",
    )
