"""The reference answers of 08_risk_and_capacity against known values, brute force and libraries."""

import itertools
import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import binom
from sklearn.metrics import mean_squared_error, zero_one_loss
from sklearn.svm import SVC
from support import ASSIGNMENTS, reference

from lecture_lib.checking import visible_suite
from lecture_lib.judge.answers import LocalAnswers
from lecture_lib.judge.scoring import judge
from lecture_lib.lessons import risk as lesson

ID = "08_risk_and_capacity"
ref = reference(ID)


def labellings(m):
    return np.array(list(itertools.product([-1, 1], repeat=m)))


def count_separable(X):
    return sum(ref["is_separable"](X, y) for y in labellings(len(X)))


def hard_margin(X, y):
    return SVC(kernel="linear", C=1e5, tol=1e-6).fit(X, y)


@pytest.mark.parametrize("seed", range(3))
def test_risks_are_scikit_learns_metrics(seed):
    rng = np.random.default_rng(seed)
    guess, truth = rng.integers(4, size=(2, 50))
    assert_allclose(ref["empirical_risk"](guess, truth, "zero_one"), zero_one_loss(truth, guess))
    guess, truth = rng.normal(size=(2, 50))
    assert_allclose(
        ref["empirical_risk"](guess, truth, "squared"), mean_squared_error(truth, guess)
    )


@pytest.mark.parametrize(("f", "loss"), [(np.sign, "zero_one"), (np.tanh, "squared")])
def test_empirical_risk_tends_to_the_lessons_expected_risk(f, loss):
    x, y = lesson.two_bells(200_000, seed=0)
    measured = [ref["empirical_risk"](f(x - cut), y, loss) for cut in lesson.CUTS[::10]]
    assert_allclose(measured, lesson.two_bells_risk(loss)[::10], rtol=0.02)


@pytest.mark.parametrize(("count", "m", "eta"), [(1, 100, 0.05), (50, 200, 0.1), (5000, 999, 0.01)])
def test_hoeffding_holds_for_exact_binomial_tails(count, m, eta):
    t = ref["hoeffding_confidence"](count, m, eta)
    assert_allclose(count * np.exp(-2 * m * t**2), eta)
    risks = np.linspace(0.01, 0.99, 99)
    failure = 1 - binom.sf(m * (risks - t), m, risks) ** count
    assert eta / 50 < failure.max() <= eta


@pytest.mark.parametrize(
    ("shape", "count"), [("triangle", 8), ("three in a row", 6), ("square", 14)]
)
def test_known_counts(shape, count):
    X = lesson.SHAPES[shape]
    assert count_separable(X) == count
    assert ref["shatters"](X) == (shape == "triangle")


def test_separability_agrees_with_a_hard_margin_svm():
    rng, verdicts = np.random.default_rng(0), []
    for _ in range(20):
        X, y = rng.normal(size=(8, 3)), rng.permutation([-1, 1] * 4)
        verdicts.append(ref["is_separable"](X, y))
        assert verdicts[-1] == (hard_margin(X, y).score(X, y) == 1)
    assert 3 < sum(verdicts) < 17


@pytest.mark.parametrize("seed", range(10))
def test_shattered_means_affinely_independent(seed):
    X = np.random.default_rng(seed).integers(2, size=(3 + seed % 3, 3)).astype(float)
    assert ref["shatters"](X) == (np.linalg.matrix_rank(X[1:] - X[0]) == len(X) - 1)


@pytest.mark.parametrize(("m", "n"), [(1, 1), (3, 4), (5, 1), (5, 2), (6, 3), (7, 2)])
def test_covers_count_against_brute_force(m, n):
    X = np.random.default_rng([m, n]).normal(size=(m, n))
    assert ref["cover_fraction"](m, n) * 2**m == count_separable(X)


@pytest.mark.parametrize("n", [1, 19, 700])
def test_cover_is_a_binomial_tail_with_its_middle_at_two_points_a_parameter(n):
    assert ref["cover_fraction"](2 * (n + 1), n) == 0.5
    assert_allclose(ref["cover_fraction"](2 * n + 9, n), binom.cdf(n, 2 * n + 8, 0.5))


@pytest.mark.parametrize(
    ("h", "m", "value"), [(3, 100, 0.4470), (3, 1000, 0.1640), (3073, 50_000, 0.5250)]
)
def test_known_vc_confidences(h, m, value):
    t = ref["vc_confidence"](h, m, 0.05)
    assert_allclose(t, value, atol=5e-5)
    log_failure = math.log(4) + h * math.log(2 * math.e * m / h) - m * t**2
    assert_allclose(log_failure, math.log(0.05))


def test_more_data_buys_a_richer_family():
    capacities = np.array([2, 4, 8, 16, 32, 64])
    risks, choices = 0.5 / np.sqrt(capacities), []
    for m in (100, 1000, 10_000, 10**6):
        best, bounds = ref["choose_by_bound"](risks, capacities, m, 0.06)
        assert_allclose(bounds - risks, ref["vc_confidence"](capacities, m, 0.01))
        assert bounds[best] == bounds.min()
        choices.append(best)
    assert np.all(np.diff(choices) > 0)


@pytest.mark.parametrize("m", [3, 5, 7])
def test_margin_bound_is_attained_by_a_simplex(m):
    """With an odd number of corners, rounding the ratio down would give too small a bound."""
    X = np.eye(m, 20)
    fits = [(hard_margin(X, y), y) for y in labellings(m)[1 : 2 ** (m - 1)]]
    assert m == max(ref["margin_capacity"](f.coef_[0], f.intercept_[0], X, y) for f, y in fits)


def test_margin_bound_ignores_scale_position_and_repeated_pixels():
    X, y = lesson.digit_pair(0, 1, zoom=1)
    svm, capacity = hard_margin(X, y), ref["margin_capacity"]
    w, b = svm.coef_[0], svm.intercept_[0]
    assert capacity(w, b, X, y) < 65
    assert capacity(w, b, X, y) == capacity(7 * w, 7 * (b - 3 * w.sum()), X + 3, y)
    assert capacity(w, b, X, y) == capacity(np.tile(w, 4), 4 * b, np.tile(X, 4), y)


def test_judging_solves_few_linear_programs():
    """Even for an answer that tries every labelling, since whole classes are graded at once."""
    assignment, calls = ASSIGNMENTS[ID], []
    exhaustive = assignment.exercises["shatters"].right[0]
    answers = assignment.namespace_with("shatters", exhaustive)
    answers["is_separable"] = lambda X, y: calls.append(len(y)) or ref["is_separable"](X, y)
    for name in ("is_separable", "shatters"):
        assert judge(visible_suite(name), LocalAnswers(answers)).status == "passed"
    assert len(calls) <= 150
