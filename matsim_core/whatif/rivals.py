"""The other pages' models, as second opinions on an alloy."""

from dataclasses import dataclass

import numpy as np

from matsim_core.alloys.products import Factors, as_inputs
from matsim_core.alloys.rows import Alloys, Describer
from matsim_core.hde.equation import Equation
from matsim_core.relevance.validation import SubsetModel


@dataclass(frozen=True)
class Rival:
    """One of `equation` and `subset` is given."""

    name: str
    describer: Describer
    equation: Equation | None = None
    factors: Factors | None = None
    subset: SubsetModel | None = None

    def lacking(self, alloys: Alloys) -> list[str]:
        """The columns that it was fitted on, and that these alloys do not have."""
        needed = [*self.describer.columns, *filter(None, [self.describer.volume])]
        uses_elements = self.describer.kind != "own" or bool(self.factors)
        composition = ["a composition"] * (uses_elements and not alloys.fractions.shape[1])
        return composition + [name for name in needed if name not in alloys.conditions]

    def predict(self, alloys: Alloys, floor: float) -> np.ndarray:
        """NaN where it is undefined."""
        frame = self.describer.describe(alloys).frame
        if self.subset:
            values = self.subset.predict(frame[self.subset.problem.X.columns].to_numpy(float))
        else:
            assert self.equation
            inputs = frame.assign(**as_inputs(self.describer.fractions(alloys)))
            values = self.equation.values_from_inputs(inputs, self.factors)
        return np.asarray(np.maximum(values, floor))
