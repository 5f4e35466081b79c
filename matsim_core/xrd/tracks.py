"""Following each diffraction line through a series of standards.

A line lies at ln sin θ = position + slope · t, where t is the composition, scaled to run from
−½ to ½. Strain is a plain shift on that axis. Each line has its own slope, so the axes of a
crystal may change differently, and an impurity's line simply has none. Only positions count, so
texture and background don't. Each pattern also has a zero shift, which adds to 2θ.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from matsim_core.xrd.pattern import degrees_per_strain
from matsim_core.xrd.peaks import Peaks

MAX_ZERO = 0.4  # degrees
_ZERO_SPREAD = 0.15
_MAX_STRAIN = 0.12
# A standard's true composition misses its nominal one by about this share of the range.
_NOMINAL_SPREAD = 0.03
_MAX_PAIRS = 60


def _log_sine(two_theta: np.ndarray) -> np.ndarray:
    return np.log(np.sin(np.radians(np.maximum(two_theta, 0.01) / 2)))


@dataclass(frozen=True)
class Tracks:
    position: np.ndarray
    slope: np.ndarray
    weight: np.ndarray
    scatter: np.ndarray  # degrees: how closely the standards' peaks follow the track

    def angles(self, t: np.ndarray | float) -> np.ndarray:
        sine = np.exp(self.position + self.slope * np.asarray(t)[..., None])
        return 2 * np.degrees(np.arcsin(np.minimum(sine, 0.9999)))

    @property
    def travel(self) -> np.ndarray:
        """Degrees that each line moves over the range of the standards."""
        return self.slope * degrees_per_strain(self.angles(0.0))


@dataclass(frozen=True)
class Placement:
    t: float
    zero: float
    error: float  # of t, from this pattern's lines alone
    matched: float  # share of the moving lines that the pattern shows


def _nearest(peaks: Peaks, angles: np.ndarray) -> np.ndarray:
    middles = (peaks.two_theta[1:] + peaks.two_theta[:-1]) / 2
    return np.searchsorted(middles, angles)


def agreement(peaks: Peaks, angles: np.ndarray, tolerance: np.ndarray | float) -> np.ndarray:
    """From 0 to 1: is there a peak at each of these angles?"""
    nearest = _nearest(peaks, angles)
    miss = (peaks.two_theta[nearest] - angles) / tolerance
    return np.asarray(peaks.weight[nearest] * np.exp(-0.5 * miss**2))


def _reach(tracks: Tracks, width: float) -> np.ndarray:
    return np.hypot(0.3 * width, tracks.scatter)


def place(tracks: Tracks, peaks: Peaks, low: float = -1.0, high: float = 1.0) -> Placement:
    """The t and the zero shift at which the tracks best meet a pattern's peaks."""
    reach, travel = _reach(tracks, peaks.width), tracks.travel
    count = int(np.clip((high - low) * np.abs(travel / reach).max() * 1.5, 9, 400))
    grid = np.linspace(low, high, count)
    zeros = np.linspace(-MAX_ZERO, MAX_ZERO, int(np.clip(2 * MAX_ZERO / reach.min(), 9, 60)) | 1)
    angles = tracks.angles(grid)[:, None] + zeros[:, None]
    score = agreement(peaks, angles, reach) @ tracks.weight - 0.15 * (zeros / _ZERO_SPREAD) ** 2
    best = np.unravel_index(score.argmax(), score.shape)
    t, zero = grid[best[0]], zeros[best[1]]
    # Least squares from there, with less weight on each line the further it is off.
    design = np.c_[travel, np.ones(len(travel))]
    prior = np.diag([1e-2, _ZERO_SPREAD**-2])
    for _ in range(6):
        expected = tracks.angles(t) + zero
        nearest = _nearest(peaks, expected)
        miss = peaks.two_theta[nearest] - expected
        found = np.abs(miss) < 2.5 * reach
        weight = found * tracks.weight * peaks.weight[nearest] / (tracks.scatter**2 + miss**2 / 4)
        normal = design.T @ (weight[:, None] * design) + prior
        step = np.linalg.solve(normal, design.T @ (weight * miss) - prior @ [t, zero])
        t, zero = t + step[0], zero + step[1]
    moving = tracks.weight * np.minimum(np.abs(tracks.slope) / np.abs(tracks.slope).max(), 0.5)
    close = np.abs(miss) < 1.5 * reach
    matched = moving @ close / moving.sum()
    if (
        close & (np.abs(travel) > reach)
    ).sum() > 1:  # a weak pattern shows few lines, but no others
        matched = max(
            matched, peaks.weight[np.unique(nearest[close])].sum() / peaks.weight.sum() - 0.3
        )
    return Placement(
        float(t),
        float(zero),
        float(np.sqrt(np.linalg.inv(normal)[0, 0])),
        float(matched),
    )


def _common_slope(standards: list[Peaks], t: np.ndarray, width: float) -> float:
    """The strain over the whole range that brings the most lines of each two standards together."""
    fine = 0.2 * width / degrees_per_strain(np.median(standards[0].two_theta))
    slopes = np.linspace(
        -_MAX_STRAIN, _MAX_STRAIN, int(np.clip(2 * _MAX_STRAIN / fine, 101, 1501)) | 1
    )
    zeros = np.linspace(-MAX_ZERO, MAX_ZERO, 21)
    pairs = [(i, j) for i, j in combinations(range(len(t)), 2) if abs(t[i] - t[j]) > 0.15]
    score = np.zeros(len(slopes))
    for i, j in pairs[:: 1 + len(pairs) // _MAX_PAIRS]:
        one = standards[i]
        lines = Tracks(_log_sine(one.two_theta), np.ones(1), one.weight, np.zeros(1))
        angles = lines.angles(slopes * (t[j] - t[i]))[:, None] + zeros[:, None]
        met = agreement(standards[j], angles, max(0.3 * width, 0.025)) @ one.weight
        met = (met * np.exp(-0.1 * (zeros / _ZERO_SPREAD) ** 2)).max(axis=1)
        score += maximum_filter1d(met, 3) * abs(t[j] - t[i])
    score = gaussian_filter1d(score, 1.0) - np.median(score)
    # Impurities make a peak at no strain. Any other clear peak is the main phase, even if lower.
    tops = np.flatnonzero(score == maximum_filter1d(score, 11))
    moving = tops[np.abs(slopes[tops]) > 5 * fine]
    best = moving[score[moving].argmax()] if len(moving) else score.argmax()
    return float(slopes[best if score[best] > 0.3 * score.max() else score.argmax()])


def _link(
    standards: list[Peaks], t: np.ndarray, zeros: np.ndarray, common: float, loose: bool
) -> Tracks:
    """Find the straight lines that run through peaks of most standards, the best first."""
    width = float(np.median([peaks.width for peaks in standards]))
    angle = np.concatenate([p.two_theta - zero for p, zero in zip(standards, zeros, strict=True)])
    owner = np.repeat(np.arange(len(t)), [len(peaks.two_theta) for peaks in standards])
    weight = np.concatenate([peaks.weight for peaks in standards])
    seeds = np.flatnonzero(np.isin(owner, np.argsort(t)[:: 1 + len(t) // 12]))
    # Any two peaks make a line. So few standards must keep near the common slope, or stand still.
    spread = (1.5 if len(set(t)) > 3 else 0.4) * np.linspace(-1, 1, 61)
    slopes = np.r_[common * (1 + spread), 0.0]
    favour = np.r_[1 - 0.25 * np.abs(spread) / spread[-1], 0.97]
    position = _log_sine(angle[seeds])[:, None] - slopes * t[owner[seeds], None]
    candidates = Tracks(position.ravel(), np.tile(slopes, len(seeds)), np.ones(1), np.ones(1))
    tolerance = np.hypot(0.3 * width, loose * _NOMINAL_SPREAD * candidates.travel)
    expected = candidates.angles(t) + zeros[:, None]
    first = np.searchsorted(owner, np.arange(len(t)))
    peak = np.array([first[i] + _nearest(p, expected[i]) for i, p in enumerate(standards)])
    met = np.array([agreement(p, expected[i], tolerance) for i, p in enumerate(standards)])
    on_line = met > 0.1 * weight[peak]
    needed = max(2, 0.55 * len(t))
    free, chosen = np.ones(len(angle), bool), []
    alive = np.flatnonzero(on_line.sum(axis=0) >= needed)
    while len(alive):
        score = (met[:, alive] * np.where(free[peak[:, alive]], 1, 0.3)).sum(axis=0)
        best = alive[(score * favour[alive % len(slopes)]).argmax()]
        chosen.append(np.where(on_line[:, best], angle[peak[:, best]], np.nan))
        free[peak[on_line[:, best], best]] = False
        alive = alive[(on_line[:, alive] & free[peak[:, alive]]).sum(axis=0) >= needed]
    return _through(np.reshape(chosen, (-1, len(t))).T, t, zeros, width)


def _through(angles: np.ndarray, t: np.ndarray, zeros: np.ndarray, width: float) -> Tracks:
    """A straight line through each column of peaks."""
    found = []
    for column in angles.T:
        seen = np.isfinite(column)
        if seen.sum() < 2 or np.ptp(t[seen]) < 0.2:
            continue
        x, u, per_strain = t[seen], _log_sine(column[seen]), degrees_per_strain(column[seen])
        miss = np.zeros(len(x))
        for _ in range(3):
            slope, position = np.polyfit(x, u, 1, w=1 / np.hypot(0.1 * width, miss))
            miss = (u - position - slope * x) * per_strain
        scatter = np.sqrt((miss @ miss + 2 * (0.1 * width) ** 2) / len(x))
        found.append((position, slope, seen.mean(), scatter, (column + zeros)[seen].std()))
    positions, slopes, weights, scatters, wander = np.reshape(found, (-1, 5)).T
    # A line that stays put on the detector, as the holder's do, tells nothing of the sample.
    still = wander < 0.15 * np.quantile(np.r_[0, wander], 0.8)
    return Tracks(positions, slopes, np.where(still, 0.01, 1) * weights, scatters)


def follow_lines(standards: list[Peaks], nominal: np.ndarray) -> tuple[Tracks, list[Placement]]:
    """The tracks, and where each standard really lies on them."""
    width = float(np.median([peaks.width for peaks in standards]))
    common = _common_slope(standards, nominal, width) or 1e-5
    # A first guess at the zero shifts: against the middle standard, under the common strain.
    middle = int(np.abs(nominal).argmin())
    own = standards[middle]
    slope = np.repeat([common, 0.0], len(own.two_theta))
    position = np.tile(_log_sine(own.two_theta), 2) - slope * nominal[middle]
    tracks = Tracks(position, slope, np.tile(own.weight, 2), np.full(len(slope), 0.2 * width))
    placements: list[Placement] = []
    for turn in range(4):
        room = 3 * _NOMINAL_SPREAD
        placements = [
            place(tracks, p, x - room, x + room) for p, x in zip(standards, nominal, strict=True)
        ]
        t, zeros = (np.array([getattr(p, name) for p in placements]) for name in ("t", "zero"))
        # The tracks' own scale and offset are arbitrary: tie them to the nominal values.
        design = np.c_[nominal, np.ones(len(t))]
        t = nominal + np.clip(t - design @ np.linalg.lstsq(design, t)[0], -room, room) * (turn > 0)
        if turn < 3:
            tracks = _link(standards, t, zeros - zeros.mean(), common, loose=turn == 0)
        if not tracks.slope.any():
            return tracks, []
    return tracks, placements
