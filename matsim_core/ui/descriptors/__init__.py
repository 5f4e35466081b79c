"""The parts of the Descriptors page."""
