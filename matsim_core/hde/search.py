"""Growing an equation, one generation at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations, product

import numpy as np

from matsim_core.alloys.products import Name
from matsim_core.common.errors import MatsimError, constant_target, quoted
from matsim_core.common.threads import WORKERS, ordered_map
from matsim_core.hde.equation import Equation, Step
from matsim_core.hde.scan import scan
from matsim_core.hde.terms import ALPHA_PRIOR, EFFECT_PRIOR, Domains, Term, polish

Fit = tuple[list[Term], float, np.ndarray]  # terms, offset and w, for the standardised target
# Only precise data can tell one arrangement of a few terms from another.
_MAX_REARRANGED, _PRECISE = 4, 0.1
_VALUES_WORTH_THREADS = 20_000


class NothingToFitError(MatsimError):
    """Not even a first term can be found."""

    def __init__(self) -> None:
        super().__init__(
            "No descriptor varies enough to fit, or all that do are banned. Add or allow one."
        )


@dataclass(frozen=True)
class Plan:
    """How to search."""

    refit: bool = False
    banned: tuple[Name, ...] = ()
    forced: tuple[tuple[int, Name], ...] = ()  # generation, from 1, and its descriptor


@dataclass(frozen=True)
class Generation:
    equation: Equation
    descriptor: Name  # the one that this generation added
    scores: np.ndarray  # each descriptor's best |ρ| over the best of all; 0 if it cannot be used


class _Values:
    """The distinct non-zero values of each descriptor, and the rows that have them."""

    def __init__(self, X: np.ndarray, domains: Domains) -> None:
        descriptor, row = np.nonzero(X.T)
        order = np.lexsort((X[row, descriptor], descriptor))
        descriptor, row = descriptor[order], row[order]
        value = X[row, descriptor]
        new = np.r_[True, (value[1:] != value[:-1]) | (descriptor[1:] != descriptor[:-1])]
        edges = np.arange(X.shape[1] + 1)
        value_start = np.searchsorted(descriptor[new], edges)
        largest = np.abs(X).max(axis=0)[descriptor[new]]
        self.count = int(new.sum())
        self.arrays = (
            np.searchsorted(descriptor, edges),
            row,
            np.cumsum(new) - 1 - value_start[descriptor],
            value_start,
            np.log(np.abs(value[new])) - np.log(largest),
            np.sign(value[new]),
            np.c_[domains.max_alpha, ~domains.has_zeros, domains.has_zeros],
        )

    def best(self, usable: np.ndarray, columns: np.ndarray, prior: np.ndarray) -> np.ndarray:
        best = np.full((len(self.arrays[-1]), 2, 2), -1e300)

        def search(some: np.ndarray) -> None:
            scan(some, *self.arrays, columns, prior, best)

        if self.count < _VALUES_WORTH_THREADS:
            search(usable)
        else:
            list(ordered_map(search, np.array_split(usable, 4 * WORKERS)))
        return best


def grow(
    X: np.ndarray, y: np.ndarray, names: Sequence[Name], plan: Plan, domains: Domains | None = None
) -> Iterator[Generation]:
    """Each generation in turn, until no descriptor adds anything. There is at least one."""
    domains = domains or Domains.of(X)
    for name in (*plan.banned, *(name for _, name in plan.forced)):
        if name not in names:
            raise MatsimError(f"There is no descriptor {quoted(name)}. Check its name.")
    usable = np.flatnonzero((np.ptp(X, axis=0) > 0) & [name not in plan.banned for name in names])
    if np.ptp(y) == 0:
        raise constant_target(y[0])
    if not len(usable):
        raise NothingToFitError
    values, rows, forced = _Values(X, domains), len(y), dict(plan.forced)
    mean, spread = y.mean(), np.ptp(y) * (y / np.ptp(y)).std()
    y = (y - mean) / spread
    terms: list[Term] = []
    w, r2s = np.zeros(rows), list[float]()
    while True:
        centred = w - w.mean()
        unit = centred / (np.linalg.norm(centred) or 1)
        residual = y - unit * (unit @ y)
        left = float(residual @ residual)
        if left < 1e-20 * rows:
            return
        noise = left / max(rows - 2 * len(terms) - 1, 1) * plan.refit
        # The vanishing extra pull makes α = 1 win where the data cannot tell exponents apart.
        prior = np.array(
            [noise * (len(terms) + 1) / EFFECT_PRIOR**2, noise / ALPHA_PRIOR**2 + 1e-11 * left]
        )
        best = values.best(usable, np.array([w, residual, unit]), prior)
        gains = best[:, :, 0].max(axis=1)
        # The first of equals.
        chosen = int((gains >= gains.max() - 1e-10 * abs(gains.max())).argmax())
        if (wish := forced.get(len(terms) + 1)) is not None and gains[names.index(wish)] > -1e299:
            chosen = names.index(wish)
        elif terms and gains[chosen] <= 1e-12 * left:
            return
        elif gains[chosen] < -1e299:
            raise NothingToFitError
        adds = bool(best[chosen, 1, 0] >= best[chosen, 0, 0] - 1e-10 * left)
        term = Term.of(X[:, chosen], chosen, float(best[chosen, int(adds), 1]), adds)
        terms, offset, w = _add(terms, term, w, y, prior[0])
        if plan.refit:
            fit = _polished((terms, offset, w), y, domains)
            if len(terms) <= _MAX_REARRANGED and _noise(fit, y) < _PRECISE:
                fit = _rearranged(fit, y, domains)
            terms, offset, w = fit
        r2s.append(1 - float(((y - offset - w) ** 2).mean()))
        rho = np.sqrt(
            np.where(gains > -1e299, np.maximum(rows - left + np.maximum(gains, 0), 0), 0)
        )
        equation = _in_own_units(terms, r2s, names, domains, mean + spread * offset, spread)
        yield Generation(equation, names[chosen], rho / (rho.max() or 1))


def _add(terms: list[Term], term: Term, w: np.ndarray, y: np.ndarray, ridge: float) -> Fit:
    """Least squares of y on w and the new term; w's factor goes into its terms."""
    new = term.values * (1.0 if term.adds else w)
    design = np.c_[w, new] - [w.mean(), new.mean()]
    sizes = np.maximum(np.linalg.norm(design, axis=0), 1e-300)
    penalty = [0, np.sqrt(ridge) * np.ptp(term.values)]
    keep, weight = np.linalg.lstsq(np.r_[design, [penalty]] / sizes, np.r_[y, 0])[0] / sizes
    keep, weight = keep or 1e-12, weight or 1e-12  # the paper's form divides by each
    terms = [replace(t, coefficient=t.coefficient * keep) if t.adds else t for t in terms]
    w = keep * w + weight * new
    return [*terms, replace(term, coefficient=weight if term.adds else weight / keep)], -w.mean(), w


def _noise(fit: Fit, y: np.ndarray) -> float:
    terms, offset, w = fit
    return float(((y - offset - w) ** 2).sum()) / max(len(y) - 2 * len(terms) - 1, 1)


def _polished(fit: Fit, y: np.ndarray, domains: Domains) -> Fit:
    """The priors weigh as much as the noise, which polishing may show to be much smaller."""
    for _ in range(4):
        noise = _noise(fit, y)
        fit = polish(fit[0], y, fit[1], domains, noise)
        if _noise(fit, y) > noise / 2:
            break
    return fit


def _rearranged(fit: Fit, y: np.ndarray, domains: Domains) -> Fit:
    """The best order and β of the same descriptors. The greedy order may put a factor too early."""
    best, terms, noise = fit, fit[0], _noise(fit, y)
    last = len(terms) - 1
    if last < 3:
        orders = list(permutations(terms))
    else:  # the earlier terms have been put in order already
        orders = [(*terms[:k], terms[last], *terms[k:last]) for k in range(last + 1)]
    for order in orders:
        for adds in product((True, False), repeat=last):
            if last >= 3 and sum(a != t.adds for a, t in zip(adds, order[1:], strict=True)) > 1:
                continue
            built: Fit = [], 0.0, np.zeros(len(y))
            for term, own in zip(order, (True, *adds), strict=True):
                built = _add(built[0], replace(term, adds=own), built[2], y, 0.0)
            built = _polished(built, y, domains)
            # Only a clear gain is worth an order other than that in which the terms were found.
            if _noise(built, y) < min(_noise(best, y), (1 - 8 / len(y)) * noise):
                best = built
    return best


def _in_own_units(
    terms: list[Term],
    r2s: list[float],
    names: Sequence[Name],
    domains: Domains,
    offset: float,
    spread: float,
) -> Equation:
    weights = [term.coefficient * np.exp(-term.alpha * term.log_scale) for term in terms]
    steps = (
        Step(
            names[term.descriptor],
            term.alpha,
            None if g == 0 else float(weights[g] / (weights[0] if term.adds else 1)),
            None if g == 0 else int(term.adds),
            r2s[g],
            bool(domains.signed[term.descriptor]),
        )
        for g, term in enumerate(terms)
    )
    return Equation(tuple(steps), float(offset), float(spread * weights[0]))
