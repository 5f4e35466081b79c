"""A matrix as a picture, for when cells would draw too slowly."""

import base64
import io
from typing import Any

import numpy as np
from PIL import Image
from plotly.colors import hex_to_rgb, sequential

# Past this side a browser draws an image much faster than cells.
MAX_CELLS = 300


def matrix_image(
    values: np.ndarray, x: tuple[float, float], y: tuple[float, float]
) -> dict[str, Any]:
    """A layout image of values from 0 to 1, in Viridis, for a y axis that runs downwards."""
    stops = np.array([hex_to_rgb(stop) for stop in sequential.Viridis])
    at = np.linspace(0, len(stops) - 1, 256)
    palette = np.array([np.interp(at, np.arange(len(stops)), channel) for channel in stops.T]).T
    picture = Image.fromarray((255 * np.clip(values, 0, 1)).round().astype(np.uint8))
    picture.putpalette(palette.round().astype(np.uint8).tobytes())
    picture.save(file := io.BytesIO(), "PNG", compress_level=1)
    return {
        "source": "data:image/png;base64," + base64.b64encode(file.getvalue()).decode(),
        "xref": "x",
        "yref": "y",
        "x": x[0],
        "y": y[0],
        "sizex": x[1] - x[0],
        "sizey": y[1] - y[0],
        "sizing": "stretch",
        "layer": "below",
    }
