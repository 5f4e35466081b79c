"""Eq. 1–10 against hand-worked numbers and a pair-by-pair Dempster's rule."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import norm

from benchmarks.dense_ersm import averaged_masses
from matsim_core.similarity.evidence import Rule, combine_evidence
from matsim_core.similarity.settling import settling
from matsim_core.similarity.sources import Sources
from matsim_core.similarity.summary import pair_evidence

SIMILAR, DISSIMILAR, EITHER = frozenset("s"), frozenset("d"), frozenset("sd")


def random_sources(seed, rows=9, draws=12, components=2):
    rng = np.random.default_rng(seed)
    shape = (draws * components, rows)
    return Sources(
        y=rng.normal(0, 3, rows),
        held_out=rng.random((draws, rows)) < 0.5,
        draw=np.repeat(np.arange(draws), components),
        prediction=rng.normal(0, 3, shape),
        sigma=rng.uniform(0.3, 2, shape),
        mean_sigma=rng.uniform(0.3, 1, shape[0]),
    )


def mass_function(sources, s, i, j, alpha):
    mean, sigma = sources.mean_sigma[s], sources.sigma[s]

    def p(row):
        delta = abs(sources.y[row] - sources.prediction[s, row])
        return 1 if delta <= 3 * mean else 2 * norm.sf(delta - 3 * mean, scale=alpha * sigma[row])

    gamma = (np.exp(mean / np.ptp(sources.y)) + 1) * (sigma[i] / mean + 1) * (sigma[j] / mean + 1)
    return {
        SIMILAR: p(i) * p(j) / gamma,
        DISSIMILAR: (p(i) * (1 - p(j)) + (1 - p(i)) * p(j)) / gamma,
        EITHER: 1 - 1 / gamma + (1 - p(i)) * (1 - p(j)) / gamma,
    }


def dempster(first, second):
    joint = dict.fromkeys([SIMILAR, DISSIMILAR, EITHER, frozenset()], 0.0)
    for a, one in first.items():
        for b, other in second.items():
            joint[a & b] += one * other
    conflict = joint.pop(frozenset())
    return {hypothesis: mass / (1 - conflict) for hypothesis, mass in joint.items()}


def test_one_source_by_hand():
    # σ̄ = 1 and Δy = 10. Row 0 is inside the band, so p = 1. Row 1 misses it by 4 = ασ, so
    # p = 2(1 − Φ(1)) = 0.317311. γ = (e^0.1 + 1)(1 + 1)(2 + 1) = 12.631026. Row 2 was fitted.
    sources = Sources(
        y=np.array([2.0, 10.0, 0.0]),
        held_out=np.array([[True, True, False]]),
        draw=np.array([0]),
        prediction=np.array([[0.0, 3.0, 0.0]]),
        sigma=np.array([[1.0, 2.0, 1.0]]),
        mean_sigma=np.array([1.0]),
    )
    masses = combine_evidence(sources, Rule(combine="plain"))
    assert masses.similar[0, 1] == pytest.approx(0.317311 / 12.631026, abs=1e-7)
    assert masses.dissimilar[0, 1] == pytest.approx(0.682689 / 12.631026, abs=1e-7)
    assert masses.unknown[0, 1] == pytest.approx(1 - 1 / 12.631026, abs=1e-7)
    assert masses.unknown[2, :2].tolist() == [1, 1]
    assert pair_evidence(sources, Rule(), 0, 1).votes == (0, 1, 0)
    assert pair_evidence(sources, Rule(), 0, 2).draws == 0


@pytest.mark.parametrize(("rows", "draws", "alpha"), [(9, 12, 2.0), (6, 40, 0.5), (3, 700, 4.0)])
def test_plain_is_dempsters_rule(rows, draws, alpha):
    sources = random_sources(0, rows, draws)
    masses = combine_evidence(sources, Rule(alpha, "plain"))
    for i, j in combinations(range(rows), 2):
        belief = {EITHER: 1.0, SIMILAR: 0.0, DISSIMILAR: 0.0}
        for s, draw in enumerate(sources.draw):
            if sources.held_out[draw, i] and sources.held_out[draw, j]:
                belief = dempster(belief, mass_function(sources, s, i, j, alpha))
        assert masses.similar[i, j] == pytest.approx(belief[SIMILAR], abs=1e-9)
        assert masses.dissimilar[i, j] == pytest.approx(belief[DISSIMILAR], abs=1e-9)


def test_averaged_is_its_textbook_version_across_tiles():
    sources = random_sources(1, rows=520, draws=6)
    fits = list(zip(sources.prediction, sources.sigma, sources.mean_sigma, strict=True))
    draws = [(held, fits[2 * d : 2 * d + 2]) for d, held in enumerate(sources.held_out)]
    similar, dissimilar = averaged_masses(sources.y, draws, alpha=1.5, weight=7)
    masses = combine_evidence(sources, Rule(1.5, evidence_weight=7))
    np.testing.assert_allclose(masses.similar, similar, atol=1e-9)
    np.testing.assert_allclose(masses.dissimilar, dissimilar, atol=1e-9)
    rows, columns = np.arange(500, 3, -1), np.array([7, 400, 2])
    part = combine_evidence(sources, Rule(1.5, evidence_weight=7), rows, columns)
    np.testing.assert_allclose(part.similar, similar[np.ix_(rows, columns)], atol=1e-9)


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.floats(0.05, 20), st.sampled_from(["averaged", "plain"]))
def test_masses_are_a_symmetric_belief(seed, alpha, combine):
    masses = combine_evidence(random_sources(seed), Rule(alpha, combine))
    assert (masses.similar == masses.similar.T).all() and (masses.similar.diagonal() == 1).all()
    assert min(masses.similar.min(), masses.dissimilar.min()) >= 0
    assert (masses.similar + masses.dissimilar).max() <= 1 + 1e-12


def test_repeating_the_draws_changes_the_plain_rule_but_not_the_average():
    once = random_sources(2)
    twice = Sources.join([once, once])
    for combine, same in (("averaged", True), ("plain", False)):
        first, second = (combine_evidence(s, Rule(combine=combine)).similar for s in (once, twice))
        assert np.allclose(first, second) == same


def test_the_settling_error_predicts_the_distance_from_a_long_run():
    sources = random_sources(3, rows=40, draws=4000)
    few, pairs = sources.draws(0, 100), np.triu_indices(40, 1)
    off = (combine_evidence(few, Rule()).similar - combine_evidence(sources, Rule()).similar)[pairs]
    assert settling(few, Rule()).error == pytest.approx(np.sqrt((off**2).mean()), rel=0.25)
    assert not settling(sources.draws(0, 1), Rule()).settled
    assert settling(sources, Rule()).settled
