"""The parts of the XRD page."""
