"""The reference answers of 07_nearest_neighbours against SciPy and scikit-learn."""

import os
import runpy
from itertools import permutations

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from scipy.stats import mode
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from support import ASSIGNMENTS, reference

from lecture_lib.images import load_images, principal_components
from lecture_lib.lessons import neighbours as lesson

ref = reference("07_nearest_neighbours")
RUBRIC_PATH = ASSIGNMENTS["07_nearest_neighbours"].rubric_path
with pytest.MonkeyPatch.context() as patch:
    patch.syspath_prepend(RUBRIC_PATH.parent)
    rubric = runpy.run_path(str(RUBRIC_PATH))
IMAGE_FOLDER = os.environ.get("COURSE_DATA")  # read now: while tests run, it names an empty folder


def problem(seed, m=90, n=4):
    rng = np.random.default_rng(seed)
    y = rng.integers(4, size=m)
    return rng.normal(size=(m, n)) + y[:, None], y, rng.normal(1.5, 2, size=(40, n))


@pytest.mark.parametrize("dtype", [float, np.float32, np.uint8])
def test_distances_are_cdists(dtype):
    rng = np.random.default_rng(0)
    X, Z = (rng.uniform(0, 256, (rows, 300)).astype(dtype) for rows in (7, 130))
    expected = cdist(X, Z, "sqeuclidean")
    assert_allclose(ref["squared_distances"](X, Z), expected)
    assert_allclose(lesson.in_blocks(ref["squared_distances"], X, Z), expected)
    assert ref["squared_distances"](Z, Z).min() >= 0


@pytest.mark.parametrize("k", [1, 2, 5, 90])
def test_each_step_of_knn(k):
    X, y, queries = problem(k)
    nearest = ref["nearest_indices"](cdist(queries, X), k)
    expected = KDTree(X).query(queries, range(1, k + 1))[1]
    assert_array_equal(np.sort(nearest), np.sort(expected))
    assert_array_equal(ref["majority_vote"](y[nearest]), mode(y[nearest], axis=1).mode)
    library = KNeighborsClassifier(k).fit(X, y)
    assert_array_equal(ref["knn_predict"](X, y, queries, k), library.predict(queries))


@pytest.mark.parametrize("k", [1, 4, 7])
def test_editing_keeps_what_leave_one_out_gets_right(k):
    X, y, _ = problem(k, m=50)
    guesses = cross_val_predict(KNeighborsClassifier(k), X, y, cv=LeaveOneOut())
    assert_array_equal(ref["edit"](X, y, k), np.flatnonzero(guesses == y))


@pytest.mark.parametrize("seed", range(4))
def test_condensed_set_is_consistent_and_small(seed):
    X, y = lesson.coast(300, noise=0, seed=seed)
    kept = ref["condense"](X, y)
    assert KNeighborsClassifier(1).fit(X[kept], y[kept]).score(X, y) == 1
    assert len(set(kept)) == len(kept) < 60


def test_worked_examples():
    assert_array_equal(ref["condense"](np.array([[0.0], [4], [6]]), np.array([0, 0, 1])), [0, 2, 1])
    X = np.array([[1.0, 1], [2, 4], [6, 2], [9, 3]])
    tree = lesson.kd_tree(X, 2)
    assert_allclose(ref["kd_search"](tree, X, np.array([3.8, 2])), (4.84, 2))
    both, one = lesson.rows_examined(ref["kd_search"], tree, X, np.array([[3.8, 2], [1, 2]]))
    assert (sorted(both), sorted(one)) == ([0, 1, 2, 3], [0, 1])


@pytest.mark.parametrize("seed", range(4))
def test_no_order_of_harts_rule_exceeds_the_rubrics_bound(seed):
    X = np.random.default_rng(seed).random((6, 2))
    y = (X[:, 0] > np.median(X[:, 0])).astype(int)
    largest = max(len(ref["condense"](X[[*o]], y[[*o]])) for o in permutations(range(6)))
    assert largest <= rubric["most_that_hart_keeps"](cdist(X, X), y)


@pytest.mark.parametrize("n", [1, 2, 5, 12])
def test_search_finds_what_scipys_tree_finds(n):
    X, _, queries = problem(n, m=400, n=n)
    tree = lesson.kd_tree(X, 5)
    distances, rows = zip(*(ref["kd_search"](tree, X, x) for x in queries))
    expected_distances, expected_rows = KDTree(X).query(queries)
    assert_allclose(np.sqrt(distances), expected_distances)
    assert_array_equal(rows, expected_rows)


def test_pruning_fades_with_the_dimensions_that_vary():
    rng = np.random.default_rng(0)

    def share(points):
        X, queries = points[20:], points[:20]
        examined = lesson.rows_examined(ref["kd_search"], lesson.kd_tree(X, 8), X, queries)
        return np.mean([len(rows) for rows in examined]) / len(X)

    plane = rng.random((1000, 2))
    assert share(plane) == share(np.pad(plane, ((0, 0), (0, 18)))) < 0.03
    assert share(np.hstack([plane, rng.random((1000, 18))])) > 0.95


@pytest.mark.parametrize("seed", [0, 2, 3])
def test_editing_before_condensing_gives_the_smaller_set(seed):
    X, y = lesson.coast(300, seed=seed)
    edited, condensed = ref["edit"](X, y, 5), ref["condense"](X, y)
    edited_first = ref["condense"](X[edited], y[edited])
    condensed_first = ref["edit"](X[condensed], y[condensed], 5)
    assert 2 * len(edited_first) < len(condensed_first)


def test_knn_on_principal_components_reaches_its_accuracy(monkeypatch):
    """On the whole CIFAR-10 test set if COURSE_DATA holds a copy, and otherwise on the digits."""
    if IMAGE_FOLDER:
        monkeypatch.setenv("COURSE_DATA", IMAGE_FOLDER)
    images = load_images()
    train, test = principal_components(images, 30)
    guesses = lesson.in_chunks(ref["knn_predict"], train, images.train_labels, test, 16)
    assert np.mean(guesses == images.test_labels) >= (0.4 if images.is_cifar else 0.95)
