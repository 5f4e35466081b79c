"""Formulas, compositions, element data and descriptors."""
