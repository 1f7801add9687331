"""The reference answers of 02_regularization against scikit-learn."""

from math import comb

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import log_loss, mean_squared_error
from sklearn.model_selection import KFold, PredefinedSplit, cross_val_score
from sklearn.preprocessing import PolynomialFeatures
from support import reference

from lecture_lib import gradient_check
from lecture_lib.data import add_ones

ref = reference("02_regularization")
RIDGE, LOGISTIC = "ridge", "regularized_logistic"


def problem(model, seed):
    rng = np.random.default_rng(seed)
    X, theta = add_ones(rng.normal(0.5, 1, size=(83, 4))), rng.normal(size=5)
    if model == RIDGE:
        return theta, X, X @ theta + rng.normal(size=83)
    return theta, X, (rng.random(83) < expit(X @ theta)).astype(int)


def fit(model, X, y, lam):
    loss, gradient = ref[f"{model}_loss"], ref[f"{model}_gradient"]
    return minimize(loss, np.zeros(X.shape[1]), args=(X, y, lam), jac=gradient, tol=1e-10).x


def library(model, lam):
    return Ridge(alpha=lam) if model == RIDGE else LogisticRegression(C=1 / lam, tol=1e-10)


def library_theta(model, X, y, lam):
    fitted = library(model, lam).fit(X[:, 1:], y)
    return np.append(fitted.intercept_, fitted.coef_)


@pytest.mark.parametrize("features, degree", [(1, 9), (2, 0), (2, 6), (3, 1), (10, 3)])
def test_polynomial_features(features, degree):
    X = np.random.default_rng(0).normal(size=(7, features))
    ours = ref["polynomial_features"](X, degree)
    assert ours.shape == (7, comb(features + degree, degree))
    assert_allclose(ours, PolynomialFeatures(degree).fit_transform(X))


@pytest.mark.parametrize("seed", range(3))
def test_losses_are_the_librarys_plus_the_penalty(seed):
    theta, X, y = problem(LOGISTIC, seed)
    penalty = 7 * (theta @ theta - theta[0] ** 2) / (2 * 83)
    assert_allclose(
        ref["ridge_loss"](theta, X, y, 7), mean_squared_error(y, X @ theta) / 2 + penalty
    )
    assert_allclose(
        ref["regularized_logistic_loss"](theta, X, y, 7), log_loss(y, expit(X @ theta)) + penalty
    )


@pytest.mark.parametrize("model", [RIDGE, LOGISTIC])
@pytest.mark.parametrize("seed, lam", [(0, 0.1), (1, 3), (2, 200)])
def test_gradient_and_minimum(model, seed, lam):
    theta, X, y = problem(model, seed)
    loss, gradient = ref[f"{model}_loss"], ref[f"{model}_gradient"]
    gap = gradient_check(lambda t: loss(t, X, y, lam), lambda t: gradient(t, X, y, lam), theta)
    assert gap < 1e-7
    assert_allclose(fit(model, X, y, lam), library_theta(model, X, y, lam), atol=1e-5)


@pytest.mark.parametrize("model", [RIDGE, LOGISTIC])
def test_weight_decay_finds_the_librarys_model(model):
    theta, X, y = problem(model, 4)
    for _ in range(3000):
        data_gradient = ref[f"{model}_gradient"](theta, X, y, 0)
        theta = ref["weight_decay_step"](theta, data_gradient, 0.3, 5, len(y))
    assert_allclose(theta, library_theta(model, X, y, 5), atol=1e-5)


@pytest.mark.parametrize("model, link", [(RIDGE, float), (LOGISTIC, logit)])
def test_a_huge_penalty_leaves_the_mean(model, link):
    _, X, y = problem(model, 5)
    assert_allclose(fit(model, X, y, 1e8), [link(y.mean()), 0, 0, 0, 0], atol=1e-4)


def test_shifting_the_targets_moves_only_the_bias():
    _, X, y = problem(RIDGE, 6)
    assert_allclose(fit(RIDGE, X, y + 10, 20) - fit(RIDGE, X, y, 20), [10, 0, 0, 0, 0], atol=1e-6)


@pytest.mark.parametrize("m, k", [(23, 5), (20, 4), (6, 6), (9, 2)])
def test_folds_have_the_sizes_of_kfold(m, k):
    folds = ref["assign_folds"](m, k, np.random.default_rng(0))
    assert_array_equal(np.bincount(folds), [len(held) for _, held in KFold(k).split(folds)])


def test_every_sample_is_equally_likely_in_every_fold():
    rng = np.random.default_rng(0)
    deals = np.array([ref["assign_folds"](6, 3, rng) for _ in range(3000)])
    assert_allclose((deals[:, :, None] == np.arange(3)).mean(axis=0), 1 / 3, atol=0.04)


@pytest.mark.parametrize(
    "model, scoring, factor",
    [(RIDGE, "neg_mean_squared_error", -0.5), (LOGISTIC, "neg_log_loss", -1)],
)
def test_cross_validation(model, scoring, factor):
    _, X, y = problem(model, 7)
    folds = ref["assign_folds"](len(y), 5, np.random.default_rng(1))
    ours = ref["cross_validate"](
        lambda *args: fit(model, *args),
        lambda *args: ref[f"{model}_loss"](*args, 0),
        X,
        y,
        folds,
        4,
    )
    scores = cross_val_score(
        library(model, 4), X[:, 1:], y, cv=PredefinedSplit(folds), scoring=scoring
    )
    assert_allclose(ours, factor * scores.mean(), rtol=1e-5)
