"""eRSM the plain way, with dense NumPy and scikit-learn: the peer for speed, and an oracle."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.special import erfc
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel

from matsim_core.common.kernel import LEVEL_VARIANCE


def sklearn_kernel(kernel):
    lengths = 1 / kernel.scaled(np.ones(len(kernel.blocks)))
    return ConstantKernel(LEVEL_VARIANCE) + ConstantKernel(kernel.amplitude) * RBF(lengths)


def gp_sources(X, y, reference, kernels, rng):
    """[(prediction, sigma, mean sigma)] of one Gaussian process."""
    kernel = sklearn_kernel(kernels[0]) + WhiteKernel(kernels[0].noise)
    model = GaussianProcessRegressor(kernel, optimizer=None).fit(X[reference], y[reference])
    prediction, sigma = model.predict(X, return_std=True)
    return [(prediction, sigma, sigma[reference].mean())]


def weighted_gp(K, prior, y, noise):
    """Mean and variance at the rows of K, which holds their covariance with the fitted rows."""
    cross, own = K
    factor = cho_factor(own + np.diag(noise), lower=True)
    return cross @ cho_solve(factor, y), prior - (cross * cho_solve(factor, cross.T).T).sum(axis=1)


def mixture_sources(X, y, reference, kernels, rng, steps=30):
    """Textbook variational EM for overlapping GPs, from one random start."""
    target = y[reference]
    covariances = [sklearn_kernel(kernel)(X, X[reference]) for kernel in kernels]
    priors = [LEVEL_VARIANCE + kernel.amplitude for kernel in kernels]
    share = rng.dirichlet(np.ones(len(kernels)), len(target)).T
    noise = np.full(len(kernels), 0.2)
    for _ in range(steps):
        logs = np.empty_like(share)
        for k, K in enumerate(covariances):
            own = K[reference]
            mean, variance = weighted_gp((own, own), priors[k], target, noise[k] / share[k])
            error = (target - mean) ** 2 + variance
            noise[k] = max(np.average(error, weights=share[k]), 1e-4)
            logs[k] = np.log(share[k].mean() / np.sqrt(noise[k])) - error / (2 * noise[k])
        share = np.exp(logs - logs.max(axis=0)) + 1e-8
        share /= share.sum(axis=0)
    sources = []
    for k, K in enumerate(covariances):
        mean, variance = weighted_gp((K, K[reference]), priors[k], target, noise[k] / share[k])
        sigma = np.sqrt(variance + noise[k])
        sources.append((mean, sigma, np.average(sigma[reference], weights=share[k])))
    return sources


def averaged_masses(y, draws, alpha=2.0, weight=15.0):
    """`draws` gives (held-out flags, sources). Returns the similar and dissimilar masses."""
    logs, seen = np.zeros((3, len(y), len(y))), np.zeros((len(y), len(y)))
    for held_out, sources in draws:
        pairs = np.ix_(held_out, held_out)
        seen[pairs] += 1
        for prediction, all_sigma, mean_sigma in sources:
            delta, sigma = np.abs(y - prediction)[held_out], all_sigma[held_out]
            tail = erfc((delta - 3 * mean_sigma) / (np.sqrt(2) * alpha * sigma))
            p = np.where(delta <= 3 * mean_sigma, 1.0, tail)
            spread = sigma / mean_sigma + 1
            gamma = (np.exp(mean_sigma / np.ptp(y)) + 1) * np.outer(spread, spread)
            similar = np.outer(p, p) / gamma
            dissimilar = (np.outer(p, 1 - p) + np.outer(1 - p, p)) / gamma
            for total, mass in zip(logs, (dissimilar, similar, similar + dissimilar), strict=True):
                total[pairs] += np.log(1 - mass)
    A, B, C = np.exp(weight * logs / np.maximum(seen, 1))
    similar, dissimilar = (A - C) / (A + B - C), (B - C) / (A + B - C)
    np.fill_diagonal(similar, 1)
    np.fill_diagonal(dissimilar, 0)
    return similar, dissimilar
