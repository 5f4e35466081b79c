"""How far values lie beyond the known ranges of some columns, each on its own scale."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import boxcox

# Further out than this many widths, nothing more is lost.
_FAR = 1e3
# Tukey's ladder of powers, from plain values over logarithms (0) to reciprocals.
_POWERS = (1, 0.5, 0, -0.5, -1)
# Twice the gain in log-likelihood by which another power must beat the plain values.
_CLEARLY_BETTER = 10
# Of the least known value: where zero and negative values lie on the other scales.
_NEXT_TO_NOTHING = 0.01


@dataclass(frozen=True)
class Ranges:
    known: np.ndarray  # row × column
    # Of a column's largest value: the width that counts if it varies less than that.
    least_width: float

    def beyond(self, values: np.ndarray) -> np.ndarray:
        """In the columns' units; 0 inside."""
        return np.asarray(np.abs(values - np.clip(values, *self._ends)))

    def widths_beyond(self, values: np.ndarray, power: float = 1) -> np.ndarray:
        """In widths of each column's range, on the scale of this power.

        On that of logarithms, 0.3 is far from 1.35–49.
        """
        low, high = self._ends
        least = self.least_width * np.maximum(-low, high) + 1e-300
        start, end, far_end, values = (
            self._scaled(x, power) for x in (low, high, np.maximum(high, low + least), values)
        )
        width = np.maximum(far_end - start, 1e-300)
        beyond = np.abs(values - np.clip(values, start, end))
        return np.asarray(np.minimum(beyond, _FAR * width) / width)

    def drift(self, values: np.ndarray, y: np.ndarray) -> np.ndarray:
        """value × column: how much y changes if its trend goes on past the end of the range.

        The trend is a straight line, on the scale on which the known y follows one best.
        """
        widths = np.array([self.widths_beyond(values, power) for power in _POWERS])
        if not widths.any():
            return np.zeros(values.shape)
        rises, misfits = np.transpose([self._line(y, power) for power in _POWERS], (1, 0, 2))
        gains = len(y) * np.log(misfits[0] / misfits)
        best = np.where(gains.max(axis=0) > _CLEARLY_BETTER, gains.argmax(axis=0), 0)
        columns = np.arange(len(best))
        return np.asarray(widths[best, :, columns].T * rises[best, columns])

    def _line(self, y: np.ndarray, power: float) -> tuple[np.ndarray, np.ndarray]:
        """Each column's least-squares line: its rise across the range, and its squared misfit."""
        x, y = self._scaled(self.known, power), y - y.mean()
        low, high = self._ends
        varies = high - low > 1e-9 * np.maximum(-low, high)
        x = varies * (x - x.mean(axis=0)) / np.where(varies, np.ptp(x, axis=0), 1)
        rises = y @ x / np.where(varies, (x**2).sum(axis=0), 1)
        return np.abs(rises), ((y[:, None] - rises * x) ** 2).sum(axis=0) + 1e-12 * (y @ y)

    @cached_property
    def _ends(self) -> tuple[np.ndarray, np.ndarray]:
        return self.known.min(axis=0), self.known.max(axis=0)

    def _scaled(self, values: np.ndarray, power: float) -> np.ndarray:
        """A column that reaches zero has only the plain scale."""
        low = self._ends[0]
        if power == 1:
            return values
        times = np.maximum(values / np.where(low > 0, low, 1), _NEXT_TO_NOTHING)
        return np.where(low > 0, boxcox(times, power), values)
