"""The reference answers of 09_spam_and_faces against scikit-learn and scikit-image."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from skimage.util import view_as_windows
from sklearn import metrics
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.svm import SVC
from support import reference

from lecture_lib.lessons import faces

ref = reference("09_spam_and_faces")


def test_words_to_vectors():
    rng = np.random.default_rng(0)
    train, new = ([list(rng.choice(list(w), n)) for n in range(9)] for w in ("abcde", "cdefg"))
    counter = CountVectorizer(analyzer=list).fit(train)
    counts, train_counts = (ref["count_words"](d, counter.vocabulary_) for d in (new, train))
    assert_array_equal(counts, counter.transform(new).toarray())
    expected = TfidfTransformer().fit(train_counts).transform(counts).toarray()
    assert_allclose(ref["tf_idf"](counts, train_counts), expected)


@pytest.mark.parametrize("threshold", [-9, 0, 1, 9])
def test_measures(threshold):
    rng = np.random.default_rng(1)
    y = (rng.random(60) < 0.3).astype(int)
    scores = y + rng.normal(size=60)
    said = (scores > threshold).astype(int)
    confusion = ref["confusion_counts"](y, said)
    assert_array_equal(confusion, metrics.confusion_matrix(y, said))
    expected = metrics.precision_recall_fscore_support(y, said, average="binary", zero_division=0)
    assert_allclose(ref["precision_recall"](confusion), expected[:3])

    fpr, tpr, cuts = metrics.roc_curve(y, scores, drop_intermediate=False)
    cuts = cuts - 1e-9  # scikit-learn counts a score on the threshold as positive
    assert_allclose(ref["roc_points"](scores, y, cuts), (fpr, tpr))
    price = 1.37**threshold * np.pi
    bills = price * fpr * np.sum(y == 0) + (1 - tpr) * y.sum()
    assert ref["cheapest_threshold"](scores, y, cuts, price, 1) == cuts[bills.argmin()]


@pytest.mark.parametrize("stride", [1, 2, 5])
def test_windows(stride):
    image = np.arange(13.0 * 18).reshape(13, 18)
    windows, corners = ref["sliding_windows"](image, 4, stride)
    assert_array_equal(windows, view_as_windows(image, 4, stride).reshape(-1, 4, 4))
    assert_array_equal(image[*corners.T], windows[:, 0, 0])


def test_overlap_and_suppression_against_painted_pixels():
    rng = np.random.default_rng(2)
    starts, scores = rng.integers(0, 12, (30, 2)), rng.normal(size=30)
    boxes = np.hstack([starts, starts + rng.integers(3, 9, (30, 2))])
    masks = np.zeros((30, 20, 20), bool)
    for mask, (top, left, bottom, right) in zip(masks, boxes):
        mask[top:bottom, left:right] = True
    overlaps = 1 - metrics.pairwise_distances(masks.reshape(30, -1), metric="jaccard")
    assert_allclose([ref["box_overlap"](box, boxes) for box in boxes], overlaps, atol=1e-12)
    # A box is kept exactly when no better box that is kept overlaps it.
    kept = ref["suppress_overlaps"](boxes, scores, 0.213)
    beaten = ((overlaps[kept] > 0.213) & (scores[kept, None] > scores)).any(axis=0)
    assert_array_equal(np.sort(kept), np.flatnonzero(~beaten))


def test_only_hard_negatives_move_the_svm():
    patches, y = faces.patches()
    X = faces.describe(patches)
    pool = faces.describe(ref["sliding_windows"](faces.photo("coins.png"), faces.SIDE, 24)[0])
    svm = SVC(C=10, gamma=1.0, tol=1e-6).fit(X, y)
    scores = svm.decision_function(pool)
    assert_allclose(faces.scorer(svm)(pool), scores, atol=1e-4)
    hard = ref["hard_negatives"](scores, len(pool))
    for added, moves in ((np.delete(pool, hard, axis=0), False), (pool[hard[-1:]], True)):
        svm.fit(np.vstack([X, added]), np.append(y, [0] * len(added)))
        assert (np.abs(svm.decision_function(pool) - scores).max() > 1e-4) == moves


def test_a_learners_photo_is_turned_upright_or_explained(tmp_path, capsys):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (800, 400), "white").save(tmp_path / "phone.jpg", exif=exif)
    assert_allclose(faces.own_photo(tmp_path / "phone.jpg"), np.ones((256, 128)), atol=0.01)
    Image.new("RGBA", (9, 9)).save(tmp_path / "tiny.png")
    (tmp_path / "words.jpg").write_text("not a picture")
    for name, said in (("tiny.png", "small"), ("words.jpg", "be read"), ("gone.jpg", "no file")):
        assert faces.own_photo(tmp_path / name) is faces.own_photo(None)
        assert said in capsys.readouterr().out
