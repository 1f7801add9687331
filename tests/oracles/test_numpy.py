"""The reference answers of 00_numpy against SciPy and scikit-learn."""

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits
from sklearn.metrics import accuracy_score
from sklearn.metrics.pairwise import linear_kernel
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import normalize
from support import reference

ref = reference("00_numpy")
digits = load_digits()
X, y = digits.data, digits.target


def test_rows_and_ink():
    assert_array_equal(ref["as_rows"](digits.images), X)
    assert_allclose(ref["ink_per_image"](X), cdist(X, np.zeros((1, 64)), "cityblock")[:, 0])


def test_the_classifier_picks_the_nearest_class_mean_by_angle():
    means = np.array([ref["class_mean"](X[:1000], y[:1000], k) for k in range(10)])
    assert_allclose(means, np.linalg.lstsq(np.eye(10)[y[:1000]], X[:1000])[0], atol=1e-9)
    assert_allclose(ref["unit_rows"](means), normalize(means))
    scores = ref["match_scores"](X[1000:], normalize(means))
    assert_allclose(scores, linear_kernel(X[1000:], normalize(means)))
    said = KNeighborsClassifier(1, metric="cosine").fit(means, range(10)).predict(X[1000:])
    assert_array_equal(scores.argmax(axis=1), said)
    for predicted in (said, said[:, None]):
        assert 0.87 < ref["share_correct"](predicted, y[1000:]) == accuracy_score(y[1000:], said)


def test_the_parts_make_up_the_whole():
    top, bottom = ref["top_and_bottom"](digits.images, 3)
    assert_array_equal(top, np.pad(digits.images[:, :3], ((0, 0), (0, 5), (0, 0))))
    assert_array_equal(top + bottom, load_digits().images)


def test_distances_between_bytes():
    stored = (15 * X).astype(np.uint8)
    expected = cdist(15 * X, 15 * X[:1], "cityblock")[:, 0]
    assert_allclose(ref["pixel_distances"](stored, stored[0]), expected)
