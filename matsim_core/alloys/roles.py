"""What a column probably is, from its header: a label, a condition or a measured property."""

import re

import pandas as pd

from matsim_core.alloys.table import Table

_LABEL = (
    r"\b(id|index|idx|no|nr|number|key|uuid|year|ref|reference|doi|sample|row|run|batch|unnamed)\b"
    r"|key$|^#$|^column \d+$"
)
_CONDITION = (
    r"anneal|process|route|treat|ag(e)?ing|quench|sinter|cooling|mill|test|measur\w* temp"
    r"|^(temperature|temp|time|pressure)\b"
)
# In the order in which they are suggested as the target.
_PROPERTIES = (
    r"^y$|\btarget\b|\bresponse\b",
    r"curie(?! weiss)|\bt ?c(\b|exp)",
    r"hardness|\bhv\b",
    r"yield|\bys\b",
    r"coerciv|\bh ?c\b",
    r"magneti[sz]ation|saturation|\bm ?s?\b|remanence|\bbr\b|moment",
    r"neel|néel|\bt ?n\b|strength|\buts\b|modulus|elongation|resistiv|conductiv|permeab|band ?gap"
    r"|formation|loss|anisotropy|magnetostriction|seebeck",
)


def _words(header: object) -> str:
    return re.sub(r"[_\-]", " ", str(header).lower())


def is_label(column: pd.Series) -> bool:
    counts_rows = len(column) > 5 and (column.diff().iloc[1:] == 1).all()
    words = re.sub(r"(atomic|mendeleev|pettifor|group|coordination) n\w+", "", _words(column.name))
    return bool(counts_rows or re.search(_LABEL, words))


def _property_rank(header: object) -> int:
    matching = (i for i, pattern in enumerate(_PROPERTIES) if re.search(pattern, _words(header)))
    return next(matching, len(_PROPERTIES))


def numeric_columns(table: Table) -> list[str]:
    """The columns that can be a target: numeric, not empty, and not part of the composition."""
    return list(table.other_columns.select_dtypes("number").dropna(axis=1, how="all"))


def may_be_temperature(header: str) -> bool:
    return bool(re.search(r"temp|curie|n[eé]el|melt|\bt ?[a-z]?\d?\b|\btc", _words(header)))


def suggest_conditions(table: Table) -> list[str]:
    """Columns that look like settings of the experiment rather than results."""
    return [name for name in table.other_columns if re.search(_CONDITION, _words(name))]


def suggest_target(table: Table) -> str | None:
    """A well-filled, well-known property; failing that, the last column of plain numbers."""
    names, conditions = numeric_columns(table), suggest_conditions(table)

    def rank(name: str) -> tuple[bool, bool, bool, int, float, int]:
        column = table.frame[name]
        known = _property_rank(name)
        unlikely = is_label(column) or (name in conditions and known == len(_PROPERTIES))
        filled = round(column.count() / len(column), 1)
        return column.nunique() < 2, unlikely, filled < 0.1, known, -filled, -names.index(name)

    return min(names, key=rank, default=None)


def suggest_descriptors(table: Table, target: str) -> list[str]:
    """For a table without a composition: its numbers, but for labels and measured properties."""
    return [
        name
        for name in numeric_columns(table)
        if name != target
        and not is_label(table.frame[name])
        and _property_rank(name) in (0, len(_PROPERTIES))
        and table.frame[name].count() > 0.8 * table.frame[target].count()
    ]
