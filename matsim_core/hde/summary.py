"""What a reader must know about an equation's symbols, and about its weak terms."""

import re

from matsim_core.common.words import counted, listed
from matsim_core.hde.equation import Equation
from matsim_core.hde.export import inputs
from matsim_core.hde.problem import Problem

_FEW_ROWS = 3


def symbols_text(problem: Problem, equation: Equation) -> str:
    """Empty for the user's own columns."""
    names = " ".join(map(str, inputs(equation, problem.factors)))
    if not (problem.factors and (found := re.search(r"\b([dM])_([A-Z][a-z]?)\b", names))):
        return ""
    if found[1] == "d":
        return f"{found[0]} is the atomic fraction of {found[2]}."
    return f"{found[0]} is the size of the {found[2]} moments per volume, in μB/Å³."


def thin_terms_text(problem: Problem, equation: Equation) -> str:
    """A descriptor that is equal in nearly all rows lets its term fit the others at will."""
    X = problem.X
    rows = {name: len(X) - int(X[name].value_counts().max()) for name in equation.descriptors}
    thin = [f"{name} ({counted(n, 'row')})" for name, n in rows.items() if n < _FEW_ROWS]
    return f"Too few rows bear on {listed(thin)}: check them, or ban the term." * bool(thin)
