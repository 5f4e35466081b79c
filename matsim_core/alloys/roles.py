"""What a column outside the composition probably is: a label, a condition or a result."""

import re

import numpy as np
import pandas as pd

from matsim_core.common.limits import MAX_CATEGORIES
from matsim_core.tables.headers import is_unnamed, named_role, names_an_error, words
from matsim_core.tables.reading import Role
from matsim_core.tables.units import header_unit


def is_label(column: pd.Series) -> bool:
    """Whether its numbers only count or name the rows. Such numbers are whole, and have no unit."""
    name, values = str(column.name), column.dropna().to_numpy(float)
    role = named_role(name)
    if role in ("property", "condition") or header_unit(name) or not len(values):
        return False
    if role == "label":
        return bool((values % 1 == 0).all()) or bool(
            re.search(r"\b(id|no|ref\w*|doi)$", words(name))
        )
    counts_rows = values[0] in (0, 1) and (np.diff(values) == 1).all()
    return bool(counts_rows and (len(values) > 5 or is_unnamed(name) or not name.isascii()))


def guess_role(column: pd.Series, frame: pd.DataFrame, has_composition: bool) -> Role:
    name = str(column.name)
    role = named_role(name)
    if not column.count():
        return "ignored"
    if not pd.api.types.is_numeric_dtype(column):
        if re.search(r"phase|structure|\b[bf]cc\b", words(name)) or role == "property":
            return "property"
        is_remark = re.search(r"note|remark|comment|author|title|source|link", words(name))
        few = column.nunique() <= min(MAX_CATEGORIES, column.count() / 2)
        return (
            "condition" if role == "condition" or (few and not role and not is_remark) else "label"
        )
    # A saved DataFrame's index has no name, where the other columns have one.
    is_index = name == "Column 1" == frame.columns[0] and not is_unnamed(frame.columns[-1])
    # 1, 2, 3… beside nothing but a result is what was varied.
    is_varied = (
        not (has_composition or role or is_index) and frame.select_dtypes("number").shape[1] == 2
    )
    if (is_label(column) and not is_varied) or (
        is_index and column.is_unique and (column % 1 == 0).all()
    ):
        return "label"
    if names_an_error(name) or re.fullmatch("total|sum", words(name)):
        return "ignored"
    if role in ("property", "condition"):
        return "property" if role == "property" else "condition"
    # With a composition to describe the rows, other numbers are more likely results.
    return "property" if has_composition else "condition"
