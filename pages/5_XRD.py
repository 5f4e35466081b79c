"""XRD page: which powder patterns are alike, and what an unknown one is."""

from collections.abc import Callable

import numpy as np
import streamlit as st

from matsim_core.common.words import counted
from matsim_core.ui.page import page
from matsim_core.ui.sidebar import data_in_use
from matsim_core.ui.widgets import lazy_tabs
from matsim_core.ui.xrd import (
    clusters,
    composition,
    files,
    identify,
    lattice,
    library,
    prepare,
    simulate,
    stages,
)
from matsim_core.ui.xrd.wavelength import ask_wavelength

with page("XRD", selecting="patterns"):
    loaded = library.current()
    count = len(loaded.patterns)
    data_in_use(
        "Patterns", loaded.title, counted(count, "pattern"), loaded.origin, np.arange(count)
    )
    st.title("Which sample is which?", anchor=False)
    files.sources()
    with st.container():
        answered, wavelength = ask_wavelength() if count else (False, None)

    def with_patterns(view: Callable[[stages.InUse], None]) -> Callable[[], None]:
        def show() -> None:
            if answered:
                view(stages.in_use(loaded, wavelength))
            else:
                st.info("Give the wavelength above." if count else "Drop some patterns in above.")

        return show

    lazy_tabs(
        {
            "Clusters": with_patterns(clusters.view),
            "Samples": files.sample_table if count else with_patterns(prepare.view),
            "Prepare": with_patterns(prepare.view),
            "Identify": with_patterns(identify.view),
            "Composition": with_patterns(composition.view),
            "Lattice": with_patterns(lattice.view),
            "Simulate": lambda: simulate.view(wavelength),
        },
        "xrd view",
    )
