"""The HDE equation: z₁ = x^α, z_g = z_{g−1} (1 + ζ x^α / z_{g−1}^β), and y = a + b z_g."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from matsim_core.alloys.products import Factors, Name, multiplied
from matsim_core.common.errors import MatsimError, quoted


@dataclass(frozen=True)
class Step:
    """One generation's term. β = 1 adds it, and β = 0 multiplies by it."""

    descriptor: Name
    alpha: float
    zeta: float | None  # None in the first generation, like β
    beta: int | None
    r2: float  # on the training rows, when this term was added
    signed: bool = False  # the descriptor has negative values, so x^α means sign(x) |x|^α


@dataclass(frozen=True)
class Equation:
    steps: tuple[Step, ...]
    offset: float  # a
    slope: float  # b

    @property
    def descriptors(self) -> list[Name]:
        """Each once, in the order of their first use."""
        return list(dict.fromkeys(step.descriptor for step in self.steps))

    @property
    def weights(self) -> list[float]:
        """Each term's coefficient, with b multiplied into the added ones: these have y's units."""
        return [
            (1.0 if step.zeta is None else step.zeta) * (1.0 if step.beta == 0 else self.slope)
            for step in self.steps
        ]

    def z(self, X: pd.DataFrame) -> np.ndarray:
        """NaN where a term is undefined."""
        z = np.zeros(len(X))
        with np.errstate(all="ignore"):
            for step in self.steps:
                term = _power(X[step.descriptor].to_numpy(float), step)
                weight = 1.0 if step.zeta is None else step.zeta
                z = z + weight * term * (z if step.beta == 0 else 1.0)
            return np.where(np.isfinite(z), z, np.nan)

    def values(self, X: pd.DataFrame) -> np.ndarray:
        return self.offset + self.slope * self.z(X)

    def values_from_inputs(self, inputs: pd.DataFrame, factors: Factors | None) -> np.ndarray:
        """Like `values`, but a descriptor that is a product is computed from its factors."""
        return self.values(multiplied(inputs, self.descriptors, factors))

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        """Like `values`, but an undefined row is an error that names the cause."""
        values = self.values(X)
        for row in np.flatnonzero(~np.isfinite(values))[:1]:
            with np.errstate(all="ignore"):
                terms = [_power(X[s.descriptor].to_numpy(float)[row], s) for s in self.steps]
            step = self.steps[int(np.argmax(np.nan_to_num(np.abs(terms), nan=np.inf)))]
            raise MatsimError(
                f"The equation is undefined for row {row} (counted from 0): "
                f"{quoted(step.descriptor)} "
                f"is {X[step.descriptor].iloc[row]:g}, and is raised to the power "
                f"{step.alpha:.3g}. "
                "Check that value, or fit again with such rows included."
            )
        return values


def _power(x: np.ndarray, step: Step) -> np.ndarray:
    if step.signed:
        return np.asarray(np.sign(x) * np.abs(x) ** step.alpha)
    return np.asarray(np.where(x >= 0, x, np.nan) ** step.alpha)
