"""The peer of the α slider: a page that only repaints a ready image of the heatmap's size."""

import base64
import io
import sys

import numpy as np
import plotly.graph_objects as go
import streamlit as st
from PIL import Image


@st.cache_resource
def pictures(side):
    """Two blocks with a little noise: it compresses about as well as a real matrix."""
    rng, ready = np.random.default_rng(0), []
    blocks = np.kron(np.eye(2), np.ones((side // 2, side // 2)))
    for _ in range(25):
        grey = (60 + 150 * blocks + rng.normal(0, 1, blocks.shape)).astype(np.uint8)
        Image.fromarray(grey).save(file := io.BytesIO(), "PNG", compress_level=1)
        ready.append("data:image/png;base64," + base64.b64encode(file.getvalue()).decode())
    return ready


st.set_page_config(layout="wide")
alpha = st.slider("Tolerance α", 0.25, 6.0, 2.0, 0.25)
figure = go.Figure(go.Image(source=pictures(int(sys.argv[1]))[int(4 * alpha)]))
st.plotly_chart(figure.update_layout(title=f"at α = {alpha:g}.", height=470))
