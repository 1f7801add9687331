"""The reference answers of 06_gaussian_vs_logistic against SciPy and scikit-learn."""

import os

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from scipy.special import expit, softmax
from scipy.stats import multivariate_normal, norm
from sklearn.covariance import shrunk_covariance
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.neighbors import NearestCentroid
from support import reference

from lecture_lib.data import add_ones
from lecture_lib.images import load_images, principal_components
from lecture_lib.lessons import gaussian as lesson

ref = reference("06_gaussian_vs_logistic")
# Read now, because the tests themselves run with an empty data folder.
REAL_DATA = os.environ.get("COURSE_DATA")
seeds = pytest.mark.parametrize("seed", range(4))


def problem(seed, counts=(30, 55, 18), n=4):
    rng = np.random.default_rng(seed)
    clouds = [
        rng.normal(size=(m, n)) @ (np.eye(n) + 0.3 * rng.normal(size=(n, n))) + rng.normal(size=n)
        for m in counts
    ]
    return np.vstack(clouds), np.repeat(np.arange(len(counts)), counts)


def shared(X, y, amount=0):
    priors, means, covariances = ref["fit_gaussians"](X, y)
    pooled = ref["shrink_covariance"](ref["pooled_covariance"](priors, covariances), amount)
    return ref["linear_discriminant"](priors, means, pooled)


def test_worked_examples():
    cellar = ref["posterior"](np.log([[0.8, 0.2]]), np.array([0.1, 0.9]))
    assert_allclose(cellar, [[8 / 26, 18 / 26]])
    three = np.array([[0, 0], [1, 3], [2, 3]])
    assert_allclose(ref["covariance_matrix"](three), [[2 / 3, 1], [1, 2]])


def test_classes_with_one_mean_tie_where_question_1_says():
    cuts = np.sqrt(9 / 4 * np.log(3)) * np.array([[-1], [1]])
    model = np.full(2, 0.5), np.zeros((2, 1)), np.array([[[1.0]], [[9.0]]])
    assert_allclose(*ref["gaussian_discriminant"](cuts, *model).T)


def test_posterior_survives_extreme_likelihoods():
    logs, priors = np.array([[-3000.0, -3001], [900, -900]]), np.array([0.3, 0.7])
    assert_allclose(ref["posterior"](logs, priors), softmax(logs + np.log(priors), axis=1))


@seeds
def test_distance_and_density_are_scipys(seed):
    X, y = problem(seed)
    priors, means, covariances = ref["fit_gaussians"](X, y)
    scores = ref["gaussian_discriminant"](X, priors, means, covariances)
    for k, (mean, covariance) in enumerate(zip(means, covariances)):
        assert_allclose(covariance, np.cov(X[y == k].T, bias=True))
        distances = cdist(X, [mean], "mahalanobis", VI=np.linalg.inv(covariance))[:, 0]
        assert_allclose(ref["squared_mahalanobis"](X, mean, covariance), distances**2)
        logs = multivariate_normal(mean, covariance).logpdf(X)
        assert_allclose(ref["gaussian_log_density"](X, mean, covariance), logs)
        assert_allclose(scores[:, k], logs + np.log(np.mean(y == k)))


def test_density_survives_a_determinant_that_underflows():
    X = np.random.default_rng(0).normal(size=(3, 200))
    logs = ref["gaussian_log_density"](X, np.zeros(200), 0.01 * np.eye(200))
    assert_allclose(logs, norm.logpdf(X, scale=0.1).sum(axis=1))


@seeds
def test_per_class_covariances_are_qda(seed):
    X, y = problem(seed)
    priors, means, covariances = ref["fit_gaussians"](X, y)
    qda = QuadraticDiscriminantAnalysis(store_covariance=True).fit(X, y)
    # Older versions of scikit-learn divide by m_k - 1.
    if not np.allclose(qda.covariance_, covariances):
        counts = np.bincount(y)[:, None, None]
        covariances = covariances * counts / (counts - 1)
    assert_allclose(covariances, qda.covariance_)
    logs = ref["gaussian_discriminant"](X, priors, means, covariances) - np.log(priors)
    assert_allclose(ref["posterior"](logs, priors), qda.predict_proba(X), atol=1e-10)


@seeds
@pytest.mark.parametrize("amount", [0, 0.3, 1])
def test_a_shared_covariance_is_lda(seed, amount):
    X, y = problem(seed)
    lda = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=amount).fit(X, y)
    assert_allclose(shared(X, y, amount), np.column_stack([lda.intercept_, lda.coef_]))


@seeds
def test_a_shared_covariance_gives_a_logistic_posterior(seed):
    X, y = problem(seed, counts=(25, 60))
    priors, means, covariances = ref["fit_gaussians"](X, y)
    pooled = ref["pooled_covariance"](priors, covariances)
    logs = np.column_stack([multivariate_normal(mean, pooled).logpdf(X) for mean in means])
    W = shared(X, y)
    assert_allclose(ref["posterior"](logs, priors)[:, 1], expit(add_ones(X) @ (W[1] - W[0])))


@seeds
def test_spherical_with_equal_priors_is_the_nearest_mean(seed):
    X, y = problem(seed, counts=(30, 30, 30))
    priors, means, _ = ref["fit_gaussians"](X, y)
    W = ref["spherical_discriminant"](priors, means, 2.5)
    assert_allclose(W, ref["linear_discriminant"](priors, means, 2.5 * np.eye(4)))
    assert_array_equal((add_ones(X) @ W.T).argmax(axis=1), NearestCentroid().fit(X, y).predict(X))


@seeds
def test_shrinkage_is_scikit_learns_and_cures_a_singular_matrix(seed):
    flat = ref["covariance_matrix"](np.random.default_rng(seed).normal(size=(3, 6)))
    cured = ref["shrink_covariance"](flat, 0.1)
    assert_allclose(cured, shrunk_covariance(flat, 0.1))
    assert (np.linalg.matrix_rank(flat), np.linalg.matrix_rank(cured)) == (2, 6)


def test_both_made_up_worlds_have_the_stated_bayes_error():
    assert_allclose(lesson.BAYES_ERROR, norm.cdf(-1.5))
    rng = np.random.default_rng(0)
    best = LinearDiscriminantAnalysis().fit(*lesson.gaussian_sample(rng, 100_000))
    X, y = lesson.gaussian_sample(rng, 200_000)
    assert 1 - best.score(X, y) == pytest.approx(lesson.BAYES_ERROR, abs=0.002)
    X, y = lesson.skewed_sample(rng, 200_000)
    assert 1 - best.score(2 * np.log(X), y) == pytest.approx(lesson.BAYES_ERROR, abs=0.002)


@pytest.mark.parametrize(
    ("world", "winner", "loser"),
    [
        (lesson.gaussian_world, "Gaussian", "logistic"),
        (lesson.skewed_world, "logistic", "Gaussian"),
    ],
)
def test_each_world_favours_the_method_that_the_text_says(world, winner, loser):
    methods = {"Gaussian": shared, "logistic": lambda X, y: lesson.logistic_weights(X, y, 0.001)}
    errors = lesson.learning_curves(world, methods, [100], repeats=30).errors
    lead, margin = lesson.mean_and_margin(errors[loser] - errors[winner])
    assert lead[0] > margin[0] > 0


def image_accuracy(images):
    train, test = principal_components(images, 200)
    scores = ref["gaussian_discriminant"](test, *ref["fit_gaussians"](train, images.train_labels))
    return np.mean(scores.argmax(axis=1) == images.test_labels)


def test_per_class_gaussians_classify_the_digits():
    assert image_accuracy(load_images()) >= 0.95


@pytest.mark.skipif(not REAL_DATA, reason="set COURSE_DATA to a folder that holds CIFAR-10")
def test_per_class_gaussians_get_half_of_cifar_right(monkeypatch):
    monkeypatch.setenv("COURSE_DATA", REAL_DATA)
    images = load_images()
    if not images.is_cifar:
        pytest.skip("COURSE_DATA does not hold CIFAR-10")
    assert image_accuracy(images) >= 0.5
