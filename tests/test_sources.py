from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import norm
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel

from benchmarks import dense_ersm
from matsim_core.common.kernel import LEVEL_VARIANCE, Kernel, fit_kernel, kernel_basis
from matsim_core.examples.simulated import mechanisms
from matsim_core.similarity.em import posterior
from matsim_core.similarity.mixture import run_em
from matsim_core.similarity.sources import SourceFitter
from matsim_core.similarity.starts import Start


def two_mechanisms(rows=150):
    frame, _ = mechanisms(2, rows, seed=5)
    return frame[["x1", "x2"]].to_numpy(), frame["Simulated response"].to_numpy()


@pytest.mark.parametrize("rank", [1, 24, 25, 70])
def test_the_posterior_equals_a_dense_gp(rank):
    rng = np.random.default_rng(rank)
    features, y = rng.normal(size=(rank, 90)), rng.normal(size=90)
    fitted = rng.random(90) < 0.6
    precision = fitted * rng.uniform(0.1, 30, 90)
    mean, variance = np.empty((2, 90))
    posterior(features, y, precision, mean, variance)
    K = features.T @ features
    blocks = K[:, fitted], K[np.ix_(fitted, fitted)]
    expected = dense_ersm.weighted_gp(blocks, K.diagonal(), y[fitted], 1 / precision[fitted])
    np.testing.assert_allclose([mean, variance], expected, atol=1e-8)


def test_one_em_step_equals_refitting_without_each_row():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(30, 2)), rng.normal(size=30)
    bases = [kernel_basis(X, Kernel((0, 1), (length,), 1.0, 0.1), 12) for length in (0.7, 2.0)]
    start = Start(rng.dirichlet([2, 2], 30).T.copy(), np.array([0.2, 0.3]))
    joint = np.empty((2, 30))
    for k, basis in enumerate(bases):
        K, scatter = basis.features.T @ basis.features, start.noise[k] + basis.residual
        for row in range(30):
            rest = np.arange(30) != row
            blocks, noise = (K[[row]][:, rest], K[rest][:, rest]), scatter / start.responsibility[k]
            mean, variance = dense_ersm.weighted_gp(blocks, K[row, row], y[rest], noise[rest])
            joint[k, row] = 0.475 * norm.pdf(y[row], mean[0], np.sqrt(variance[0] + scatter[row]))
    total = joint.sum(axis=0) + 0.05 / np.ptp(y)
    found = run_em(bases, y, [start], steps=1)[0]
    np.testing.assert_allclose(found.responsibility, joint / total, atol=1e-8)
    assert found.score == pytest.approx(np.log(total).mean())


def test_a_gp_source_agrees_with_scikit_learn():
    X, y = two_mechanisms()
    fitter = SourceFitter(X, y, "gp")
    ours = fitter.fit_draw(0.3, np.random.default_rng(1))
    reference = np.flatnonzero(~ours.held_out[0])
    assert len(reference) == 45
    [(mean, sigma, mean_sigma)] = dense_ersm.gp_sources(
        fitter.X, fitter.standard_y, reference, fitter.kernels, None
    )
    assert np.abs((ours.prediction[0] - y.mean()) / y.std() - mean).max() < 0.05 * mean_sigma
    np.testing.assert_allclose(ours.sigma[0] / y.std(), sigma, rtol=0.01)
    assert ours.mean_sigma[0] / y.std() == pytest.approx(mean_sigma, rel=0.01)


def test_the_fitted_kernel_is_as_likely_as_scikit_learns():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(80, 2))
    y = np.sin(2 * X[:, 0]) + 0.2 * X[:, 1] + rng.normal(0, 0.1, 80)
    kernel = fit_kernel(X, y, Kernel((0, 1), (1.0,), 1.0, 0.1), steps=50)
    free = ConstantKernel(LEVEL_VARIANCE, "fixed") + 1.0 * RBF([1, 1]) + WhiteKernel(0.1)
    fixed = dense_ersm.sklearn_kernel(kernel) + WhiteKernel(kernel.noise)
    best = GaussianProcessRegressor(free).fit(X, y).log_marginal_likelihood_value_
    ours = GaussianProcessRegressor(fixed, optimizer=None).fit(X, y).log_marginal_likelihood_value_
    assert ours > best - 0.5


@pytest.mark.parametrize("source", ["mixture", "gp"])
def test_a_source_knows_nothing_of_the_targets_that_it_judges(source):
    X, y = two_mechanisms()
    fitter = SourceFitter(X, y, source)
    before = fitter.fit_draw(0.6, np.random.default_rng(3))
    # Shuffling keeps the target's mean and spread, which the draws share like the kernels.
    for rows, unchanged in ((before.held_out[0], True), (~before.held_out[0], False)):
        changed = y.copy()
        changed[rows] = np.random.default_rng(0).permutation(y[rows])
        refitter = SourceFitter(X, changed, source, kernels=fitter.kernels)
        after = refitter.fit_draw(0.6, np.random.default_rng(3))
        after = replace(after, prediction=np.resize(after.prediction, before.prediction.shape))
        assert np.allclose(after.prediction, before.prediction, atol=1e-6) == unchanged


def test_repeats_are_held_out_together():
    X, y = two_mechanisms(40)
    fitter = SourceFitter(np.r_[X, X], np.r_[y, y + 0.01], "gp")
    for draw in fitter.fit_draws(0.5, 0, range(5)):
        assert draw.held_out[0, :40].tolist() == draw.held_out[0, 40:].tolist()
        assert draw.held_out.sum() == 40
