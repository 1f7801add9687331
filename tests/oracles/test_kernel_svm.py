"""The reference answers of 05_kernel_svm against libsvm, scikit-learn and values worked by hand."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize_scalar
from sklearn.metrics import hinge_loss, pairwise
from sklearn.svm import SVC
from support import reference

from lecture_lib import gradient_check
from lecture_lib.images import _digits
from lecture_lib.lessons import kernel_svm as lesson

ref = reference("05_kernel_svm")
objective, bias, scores = ref["dual_objective"], ref["svm_bias"], ref["decision_function"]

SOLVERS = {"solve_dual": ref["solve_dual"], "smo": lambda K, y, C: ref["smo"](K, y, C, 1e-6)}
KERNELS = {
    "linear": (lambda X, Z: X @ Z.T, {}),
    "poly": (
        lambda X, Z: ref["polynomial_kernel"](X, Z, 3, 0.5),
        {"degree": 3, "coef0": 0.5, "gamma": 1},
    ),
    "rbf": (lambda X, Z: ref["rbf_kernel"](X, Z, 1.5), {"gamma": 1 / 1.5**2}),
}
both_solvers = pytest.mark.parametrize("solve", SOLVERS.values(), ids=SOLVERS)


def problem(seed, m=40):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.resize([1, -1, -1], m))
    return 0.7 * rng.normal(size=(m, 3)) + 0.3 * y[:, None] + 0.2, y


def libsvm_objective(model, K):
    """From libsvm's own numbers, with no reference answer involved."""
    signed = model.dual_coef_[0]
    return np.abs(signed).sum() - signed @ K[np.ix_(model.support_, model.support_)] @ signed / 2


def assert_feasible(alpha, y, C):
    assert alpha.min() >= -1e-9 and alpha.max() <= C + 1e-9
    assert abs(alpha @ y) < 1e-8


@both_solvers
@pytest.mark.parametrize("name", KERNELS)
@pytest.mark.parametrize(("seed", "C"), [(0, 0.3), (1, 2.0), (2, 10.0)])
def test_solvers_match_libsvm(solve, name, seed, C):
    (X, y), (new, _), (kernel, options) = problem(seed), problem(9, 200), KERNELS[name]
    K = kernel(X, X)
    alpha = solve(K, y, C)
    b = bias(alpha, K, y, C)
    model = SVC(C=C, kernel=name, tol=1e-8, **options).fit(X, y)
    assert_feasible(alpha, y, C)
    assert_allclose(objective(alpha, K, y), libsvm_objective(model, K), rtol=1e-4)
    ours = scores(alpha, b, kernel(new, X), y)
    assert_allclose(ours, model.decision_function(new), atol=2e-3)
    assert_array_equal(np.sign(ours), model.predict(new))
    assert ref["kkt_violation"](alpha, b, K, y, C) < 1e-3
    if name == "linear":
        assert_allclose(ref["primal_weights"](alpha, X, y), model.coef_[0], atol=1e-3)


@both_solvers
@pytest.mark.parametrize("seed", range(3))
def test_no_free_support_vector_matches_libsvm(solve, seed):
    rng, y, C = np.random.default_rng(seed), np.resize([1, -1], 20), 0.01
    X, new = rng.normal(size=(20, 2)) + 0.5 * y[:, None] + 1, rng.normal(size=(200, 2)) + 1
    K = X @ X.T
    alpha = solve(K, y, C)
    assert np.minimum(alpha, C - alpha).max() < 1e-8
    model, b = SVC(C=C, kernel="linear", tol=1e-8).fit(X, y), bias(alpha, K, y, C)
    assert_allclose(objective(alpha, K, y), libsvm_objective(model, K), rtol=1e-4)
    assert_allclose(b, model.intercept_[0], atol=1e-6)
    assert_array_equal(np.sign(scores(alpha, b, new @ X.T, y)), model.predict(new))


@both_solvers
def test_hard_margin_on_three_points(solve):
    X, y = np.array([[0.0, 0], [2, 2], [3, 3]]), np.array([-1, 1, 1])
    alpha = solve(X @ X.T, y, np.inf)
    assert_allclose(alpha, [0.25, 0.25, 0], atol=1e-6)
    assert_allclose(ref["primal_weights"](alpha, X, y), [0.5, 0.5], atol=1e-6)
    assert_allclose(bias(alpha, X @ X.T, y, np.inf), -1, atol=1e-5)


@both_solvers
def test_soft_margin_on_three_numbers_has_an_interval_of_biases(solve):
    X, y = np.array([[0.0], [1], [3]]), np.array([-1, 1, 1])
    K = X @ X.T
    alpha = solve(K, y, 0.1)
    assert_allclose(ref["primal_weights"](alpha, X, y), [0.1], atol=1e-8)
    assert_allclose(bias(alpha, K, y, 0.1), 0.8)
    violations = [ref["kkt_violation"](alpha, b, K, y, 0.1) for b in (0.6, 0.7, 0.8, 0.9, 1.1)]
    assert_allclose(violations, [0.1, 0, 0, 0, 0.2], atol=1e-8)


@pytest.mark.parametrize("seed", range(3))
def test_the_gap_is_positive_until_it_closes(seed):
    (X, y), C = problem(seed), 2.0
    K, gaps = X @ X.T, []
    for steps in (1, 3, 10, 100_000):
        alpha = ref["smo"](K, y, C, 1e-7, steps)
        w = ref["primal_weights"](alpha, X, y)
        primal = w @ w / 2 + C * len(y) * hinge_loss(y, X @ w + bias(alpha, K, y, C))
        gaps.append(primal - objective(alpha, K, y))
    assert min(gaps[:-1]) > 0.1 and abs(gaps[-1]) < 1e-5


@pytest.mark.parametrize("seed", range(3))
def test_each_step_is_the_best_on_its_line(seed):
    (X, y), C = problem(seed), 0.8
    K, alpha = pairwise.rbf_kernel(X), np.zeros(len(y))
    for _ in range(15):
        i, j = ref["smo_pair"](alpha, y * ref["dual_gradient"](alpha, K, y), y, C)
        new = ref["smo_step"](alpha, i, j, K, y, C)
        assert_feasible(new, y, C)

        def loss(t, old=alpha, change=new - alpha):
            point = old + t * change
            return -objective(point, K, y) + 1e3 * np.abs(point - np.clip(point, 0, C)).sum()

        assert_allclose(minimize_scalar(loss, bounds=(0, 3)).x, 1, atol=1e-3)
        alpha = new


def test_smo_with_identical_samples_in_both_classes():
    X, y = problem(0, 20)
    X, y = np.vstack([X, X[:8]]), np.append(y, -y[:8])
    K = pairwise.rbf_kernel(X)
    model = SVC(C=3, kernel="precomputed", tol=1e-8).fit(K, y)
    assert_allclose(objective(ref["smo"](K, y, 3), K, y), libsvm_objective(model, K), rtol=1e-4)


def test_smo_matches_libsvm_on_images():
    photos = lesson.TwoClasses(_digits())
    (X, y), (new, _) = photos.train, photos.test
    K, K_new = (lesson.in_blocks(ref["rbf_kernel"], A, X, 4.0) for A in (X, new))
    alpha, model = ref["smo"](K, y, 10), SVC(C=10, gamma=1 / 16).fit(X, y)
    assert_allclose(objective(alpha, K, y), libsvm_objective(model, K), rtol=1e-4)
    assert_array_equal(np.sign(scores(alpha, bias(alpha, K, y, 10), K_new, y)), model.predict(new))


def test_gradient_is_the_slope_of_the_objective():
    X, y = problem(0, 12)
    K, alpha = X @ X.T, np.random.default_rng(0).random(12)
    gradient = ref["dual_gradient"]
    assert gradient_check(lambda a: objective(a, K, y), lambda a: gradient(a, K, y), alpha) < 1e-7


def test_kernels_and_the_feature_map():
    X, Z, phi = problem(0, 7)[0][:, :2], problem(1, 5)[0][:, :2], ref["quadratic_feature_map"]
    assert_allclose(ref["rbf_kernel"](X, Z, 0.7), pairwise.rbf_kernel(X, Z, 1 / 0.49))
    assert_allclose(ref["polynomial_kernel"](X, Z, 8, 2), pairwise.polynomial_kernel(X, Z, 8, 1, 2))
    assert_allclose(phi(X) @ phi(Z).T, pairwise.polynomial_kernel(X, Z, 2, 1, 0))


@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
def test_valid_and_invalid_gram_matrices(scale):
    X, valid = problem(0)[0], ref["is_valid_gram"]
    assert all(valid(scale * kernel(X, X)) for kernel, _ in KERNELS.values())
    assert not valid(scale * pairwise.euclidean_distances(X))
    assert not valid(scale * np.array([[1, 0.5], [0, 1]]))


def test_narrow_bumps_memorise_as_question_2_says():
    X, y = lesson.moons()
    K = ref["rbf_kernel"](X, X, 1e-3)
    alpha = ref["smo"](K, y, 10)
    assert_allclose(alpha, 1, atol=1e-6)
    assert_allclose(bias(alpha, K, y, 10), 0, atol=1e-6)
