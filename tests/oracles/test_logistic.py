"""The reference answers of 01_logistic against SciPy and scikit-learn."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from support import reference

from lecture_lib import gradient_check
from lecture_lib.data import add_ones

ref = reference("01_logistic")


def problem(seed):
    rng = np.random.default_rng(seed)
    X, theta = add_ones(rng.normal(size=(80, 3))), rng.normal(size=4)
    return theta, X, (rng.random(80) < expit(X @ theta)).astype(int)


def test_sigmoid_is_expit():
    z = np.array([-1000, -30, -1, 0, 2, 30, 1000.0])
    assert_allclose(ref["sigmoid"](z), expit(z))


@pytest.mark.parametrize("seed", range(5))
def test_loss_and_gradient(seed):
    theta, X, y = problem(seed)
    loss, gradient = ref["logistic_loss"], ref["logistic_gradient"]
    assert_allclose(loss(theta, X, y), log_loss(y, expit(X @ theta)))
    assert gradient_check(lambda t: loss(t, X, y), lambda t: gradient(t, X, y), theta) < 1e-7
    assert gradient_check(lambda t: loss(t, X, y), lambda t: 2 * gradient(t, X, y), theta) > 0.3


@pytest.mark.parametrize("seed", range(3))
def test_descent_finds_scikit_learns_model(seed):
    _, X, y = problem(seed)
    theta = ref["gradient_descent"](
        lambda t: ref["logistic_gradient"](t, X, y), np.zeros(4), 2, 4000
    )
    model = LogisticRegression(C=1e12, tol=1e-10).fit(X[:, 1:], y)
    assert_allclose(theta, np.append(model.intercept_, model.coef_), atol=1e-4)
    assert_array_equal(ref["predict"](theta, X), model.predict(X[:, 1:]))
