"""The equation while it is being fitted, in units in which no power can overflow."""

from dataclasses import dataclass, replace

import numpy as np

from matsim_core.hde.scan import MIN_ALPHA

MAX_ALPHA = 10.0  # as in the authors' program
# Powers stay within 1e±100 in the descriptors' own units, so the exported equation works too.
_MAX_EXPONENT = 230.0
# The priors of `refit`: the first term changes y by about its spread, the g-th by 1/√g of that,
# and |α| is 1 give or take `ALPHA_PRIOR`.
EFFECT_PRIOR, ALPHA_PRIOR = 1.0, 0.7


@dataclass(frozen=True)
class Domains:
    """What each descriptor's values allow. It looks at no target, so folds may share it."""

    signed: np.ndarray
    has_zeros: np.ndarray
    max_alpha: np.ndarray

    @staticmethod
    def of(X: np.ndarray) -> "Domains":
        extreme = np.abs(np.log(np.where(X != 0, np.abs(X), 1))).max(axis=0)
        most = np.minimum(MAX_ALPHA, _MAX_EXPONENT / np.maximum(extreme, 1))
        # A descriptor that changes sign passes through zero, even if no row does.
        crosses = (X.min(axis=0) <= 0) & (X.max(axis=0) >= 0)
        return Domains(X.min(axis=0) < 0, crosses, most)


@dataclass(frozen=True)
class Term:
    """sign(x) (|x| / scale)^α, within ±1. It is added to w, or multiplies it as 1 + c·term."""

    descriptor: int
    alpha: float
    adds: bool
    coefficient: float
    log_scale: float
    logs: np.ndarray  # of |x| / scale
    signs: np.ndarray

    @staticmethod
    def of(x: np.ndarray, descriptor: int, alpha: float, adds: bool) -> "Term":
        logs = np.log(np.abs(x[x != 0]))
        log_scale = float(logs.max() if alpha > 0 else logs.min())
        relative = np.zeros(len(x))
        relative[x != 0] = logs - log_scale
        return Term(descriptor, alpha, adds, 0.0, log_scale, relative, np.sign(x))

    @property
    def values(self) -> np.ndarray:
        return self.signs * np.exp(self.alpha * self.logs)


def _forward(adds: np.ndarray, coefficients: np.ndarray, powers: np.ndarray) -> np.ndarray:
    """w before each term, and after the last."""
    w = np.zeros((len(adds) + 1, powers.shape[1]))
    for g, change in enumerate(coefficients[:, None] * powers):
        w[g + 1] = w[g] + (change if adds[g] else change * w[g])
    return w


def polish(
    terms: list[Term], y: np.ndarray, offset: float, domains: Domains, noise: float
) -> tuple[list[Term], float, np.ndarray]:
    """Fit all coefficients and exponents together; returns the terms, the offset and w.

    The priors weigh as much as the `noise` variance, so they fade on precise data.
    """
    count, adds = len(terms), np.array([term.adds for term in terms])
    logs, signs = (np.array([getattr(t, name) for t in terms]) for name in ("logs", "signs"))
    side = np.sign([term.alpha for term in terms])
    most = domains.max_alpha[[term.descriptor for term in terms]]
    effect = np.array([np.ptp(term.values) for term in terms]) / EFFECT_PRIOR
    stiffness = (
        noise * np.r_[0, effect**2 * np.arange(1, count + 1), np.full(count, ALPHA_PRIOR**-2)]
    )
    centre = np.r_[np.zeros(count + 1), side]

    def evaluate(p: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        powers = signs * np.exp(p[count + 1 :, None] * logs)
        w = _forward(adds, p[1 : count + 1], powers)
        return float(((y - p[0] - w[-1]) ** 2).sum() + stiffness @ (p - centre) ** 2), powers, w

    p = np.r_[offset, [t.coefficient for t in terms], [t.alpha for t in terms]]
    cost, powers, w = evaluate(p)
    damping = 1e-4
    for _ in range(25):  # Levenberg–Marquardt
        factors = np.where(adds[:, None], 1.0, 1 + p[1 : count + 1, None] * powers)
        later = np.r_[np.cumprod(factors[:0:-1], axis=0)[::-1], np.ones((1, len(y)))]
        by_coefficient = later * powers * np.where(adds[:, None], 1.0, w[:-1])
        by_alpha = by_coefficient * logs * p[1 : count + 1, None]
        slopes = np.r_[np.ones((1, len(y))), by_coefficient, by_alpha]
        normal = slopes @ slopes.T + np.diag(stiffness)
        gradient = slopes @ (y - p[0] - w[-1]) - stiffness * (p - centre)
        before = cost
        while cost == before and damping < 1e4:
            trial = p + np.linalg.solve(
                normal + np.diag(damping * normal.diagonal() + 1e-12), gradient
            )
            trial[count + 1 :] = side * np.clip(side * trial[count + 1 :], MIN_ALPHA, most)
            result = evaluate(trial)
            if result[0] < cost:
                p, (cost, powers, w) = trial, result
            damping *= 0.2 if cost < before else 8
        if before - cost < 0.05 * noise:
            break
    polished = [
        replace(term, coefficient=float(c), alpha=float(alpha))
        for term, c, alpha in zip(terms, p[1 : count + 1], p[count + 1 :], strict=True)
    ]
    return polished, float(p[0]), w[-1]
