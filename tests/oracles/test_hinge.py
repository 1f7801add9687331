"""The reference answers of 04_hinge_svm against scikit-learn, finite differences and known values."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import metrics
from sklearn.svm import SVC
from support import reference

from lecture_lib import gradient_check, image_plots, plots
from lecture_lib.data import add_ones
from lecture_lib.images import CIFAR_CLASSES, Images, load_images
from lecture_lib.lessons import hinge as lesson

ref = reference("04_hinge_svm")
seeds = pytest.mark.parametrize("seed", range(5))


def binary(seed):
    rng = np.random.default_rng(seed)
    X, w, b = rng.normal(size=(60, 3)), rng.normal(size=3), rng.normal(0, 0.5)
    return w, b, X, np.where(X @ w + b + rng.normal(size=60) > 0, 1, -1)


def multiclass(seed, classes=4):
    rng = np.random.default_rng(seed)
    X = add_ones(rng.normal(size=(40, 4)))
    return rng.normal(size=(classes, 5)), X, np.arange(40) % classes


def packed(X, y, C):
    """The loss and its subgradient as functions of (b, w)."""
    return (
        lambda t: ref["hinge_loss"](t[1:], t[0], X, y, C),
        lambda t: np.hstack(ref["hinge_gradient"](t[1:], t[0], X, y, C)[::-1]),
    )


def descend(X, y, C):
    step_sizes = 1 / (1 + 8 * C) / np.sqrt(np.arange(1, 4001))
    return ref["subgradient_descent"](packed(X, y, C)[1], np.zeros(X.shape[1] + 1), step_sizes)


@seeds
def test_walking_back_by_the_signed_distance_reaches_the_hyperplane(seed):
    w, b, X, _ = binary(seed)
    feet = X - np.outer(ref["signed_distance"](w, b, X), w) / np.linalg.norm(w)
    assert_allclose(feet @ w + b, 0, atol=1e-12)


@seeds
def test_canonical_form_keeps_the_classifier_and_its_band_touches_a_sample(seed):
    w, b, X, _ = binary(seed)
    distances = ref["signed_distance"](w, b, X)
    new_w, new_b = ref["canonical_form"](w, b, X)
    assert_allclose(ref["signed_distance"](new_w, new_b, X), distances)
    assert_allclose(ref["margin_width"](new_w), 2 * np.abs(distances).min())


def test_known_hard_margin():
    X, y = np.array([[0.0, 0], [2, 2], [3, 3]]), np.array([-1, 1, 1])
    w, b = ref["canonical_form"](np.array([5.0, 5]), -10, X)
    assert_allclose([*w, b], [0.5, 0.5, -1])
    assert_allclose(ref["margin_width"](w), np.sqrt(8))
    assert_array_equal(ref["slack"](w, b, X, y), 0)
    assert_allclose(descend(X, y, C=1), [-1, 0.5, 0.5], atol=0.01)


def test_known_soft_margin_has_a_flat_floor():
    X, y = np.array([[0.0], [1], [3]]), np.array([-1, 1, 1])
    losses = [ref["hinge_loss"](np.array([0.1]), b, X, y, 0.1) for b in (0.6, 0.7, 0.8, 0.9, 1)]
    assert_allclose(losses, [0.205, 0.195, 0.195, 0.195, 0.205])
    b, w = descend(X, y, C=0.1)
    assert w == pytest.approx(0.1, abs=1e-3)
    assert 0.699 < b < 0.901


@seeds
def test_binary_loss_and_gradient(seed):
    w, b, X, y = binary(seed)
    mean_slack = metrics.hinge_loss(y, X @ w + b)
    assert_allclose(ref["slack"](w, b, X, y).mean(), mean_slack)
    assert_allclose(ref["hinge_loss"](w, b, X, y, 3), np.sum(w**2) / 2 + 3 * len(y) * mean_slack)
    assert gradient_check(*packed(X, y, 3), np.append(b, w)) < 1e-7


@seeds
def test_the_subgradient_at_a_corner_lies_below_the_loss(seed):
    loss, gradient = packed(np.array([[1.0, 0], [0, 2]]), np.array([1, -1]), 2)
    corner = np.array([0.0, 1, -0.5])
    for move in np.random.default_rng(seed).normal(0, 0.3, (50, 3)):
        assert loss(corner + move) >= loss(corner) + gradient(corner) @ move


@pytest.mark.parametrize("C", [0.05, 1, 5])
def test_descent_finds_libsvms_model(C):
    X, y = lesson.wines("Grignolino", "Barolo")
    model = SVC(kernel="linear", C=C, tol=1e-8).fit(X, y)
    theirs, ours, loss = (
        np.append(model.intercept_, model.coef_),
        descend(X, y, C),
        packed(X, y, C)[0],
    )
    assert_allclose(ours, theirs, atol=0.02)
    assert_allclose(loss(ours), loss(theirs), rtol=1e-3)


def test_descent_averages_the_hops_round_a_corner():
    result = ref["subgradient_descent"](np.sign, np.array([0.1]), np.full(4, 0.3))
    assert_allclose(result, [(-0.2 + 0.1) / 2])


@seeds
def test_multiclass_loss_is_the_binary_hinge_summed_over_rivals(seed):
    W, X, y = multiclass(seed)
    scores, total = X @ W.T, 0
    for shift in range(1, 4):
        leads = np.choose(y, scores.T) - np.choose((y + shift) % 4, scores.T)
        signs = np.resize([1, -1], len(y))  # scikit-learn wants both labels
        total += 2 * metrics.hinge_loss(signs, signs * leads / 2)
    penalty = 0.15 * np.linalg.norm(W[:, 1:]) ** 2
    assert_allclose(ref["multiclass_hinge_loss"](W, X, y, 0.3, 2), total + penalty)
    # scikit-learn's multiclass hinge charges the worst rival only.
    assert ref["multiclass_hinge_loss"](W, X, y, 0, 1) > metrics.hinge_loss(y, scores)


@seeds
def test_multiclass_gradient_and_the_scaling_of_delta(seed):
    W, X, y = multiclass(seed)
    loss, gradient = ref["multiclass_hinge_loss"], ref["multiclass_hinge_gradient"]
    args = (X, y, 0.3, 1.5)
    assert gradient_check(lambda V: loss(V, *args), lambda V: gradient(V, *args), W) < 1e-7
    assert_allclose(loss(2 * W, X, y, 0.15, 3), 2 * loss(W, *args))
    assert_allclose(loss(0 * W, *args), 3 * 1.5)


def test_two_class_multiclass_hinge_is_libsvms_model():
    X, y = lesson.wines("Grignolino", "Barolo")
    args = (add_ones(X), (y + 1) // 2, 0.05, 1)
    W = ref["subgradient_descent"](
        lambda V: ref["multiclass_hinge_gradient"](V, *args),
        np.zeros((2, 3)),
        1 / np.sqrt(np.arange(1, 4001)),
    )
    # Each row holds half of the binary w, which halves the penalty.
    model = SVC(kernel="linear", C=2 / (0.05 * len(y)), tol=1e-8).fit(X, y)
    assert_allclose(W[1] - W[0], np.append(model.intercept_, model.coef_), atol=0.02)


def test_the_three_candidate_lines_make_no_mistakes():
    X, y = lesson.wines("Barbera", "Barolo")
    ax = plots.panels()
    lesson.plot_candidates(ax, X, y)
    plots.plt.close(ax.figure)
    assert len(ax.lines) == 3
    for line in ax.lines:
        assert_array_equal(np.sign(X[:, 1] - line.get_xy1()[1] - line.get_slope() * X[:, 0]), y)


def test_thumbnails_are_in_the_order_that_templates_draws():
    pictures = np.zeros((20, 32, 32, 3), dtype=np.uint8)
    marked = pictures[:1].copy()
    marked[0, 4:6, 10:12, 2] = 255
    y = np.arange(20) % 10
    X_test = lesson.image_sets(Images("", CIFAR_CLASSES, pictures, y, marked, y[:1]))[4]
    assert X_test[0, 1:].sum() == 1
    assert np.argwhere(image_plots.templates(X_test)[0] > 0.5).tolist() == [[2, 5, 2]]


def test_accuracy_on_the_digits():
    images = load_images()
    X, y, _, _, X_test, y_test = lesson.image_sets(images)
    rng = np.random.default_rng(0)

    def gradient(W):
        drawn = rng.integers(len(y), size=200)
        return ref["multiclass_hinge_gradient"](W, X[drawn], y[drawn], 0.001, 1)

    W = ref["subgradient_descent"](gradient, np.zeros((10, X.shape[1])), np.full(2000, 0.2))
    accuracy = np.mean(np.argmax(X_test @ W.T, axis=1) == y_test)
    assert accuracy >= 0.95
    assert lesson.classifier(W).score(X_test, y_test) == accuracy
