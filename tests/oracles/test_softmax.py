"""The reference answers of 03_softmax_cifar against SciPy and scikit-learn, and its photo loader."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy import special
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import label_binarize
from support import reference

from lecture_lib import gradient_check, image_plots
from lecture_lib.data import add_ones
from lecture_lib.lessons import softmax as lesson

ref = reference("03_softmax_cifar")
loss, gradient = ref["softmax_loss"], ref["softmax_gradient"]


def problem(seed, classes=4):
    rng = np.random.default_rng(seed)
    W, X = rng.normal(size=(classes, 3)), add_ones(rng.normal(size=(150, 2)))
    return W, X, np.argmax(X @ W.T + rng.gumbel(size=(150, classes)), axis=1)


def fitted(X, y, lam):
    return LogisticRegression(C=1 / (lam * len(y)), tol=1e-12, max_iter=2000).fit(X[:, 1:], y)


def weights_of(model):
    return np.column_stack([model.intercept_, model.coef_])


def random_images(*shape):
    return np.random.default_rng(0).integers(256, size=(*shape, 3), dtype=np.uint8)


def test_the_two_by_two_example():
    W = np.array([[2.1, 0.5, -1.2, 0.1, 2.0], [0.3, 1.0, 0.2, -0.5, 0.3]])
    x = np.array([[1, 40, 36, 16, 12]])
    assert_allclose(ref["class_scores"](W, x), [[4.5, 43.1]])
    assert_array_equal(ref["predict_class"](W, x), [1])


def test_flattening_gives_the_layout_of_cifars_files():
    images = random_images(2, 3, 5)
    planes = [b"".join(b.tobytes() for b in Image.fromarray(image).split()) for image in images]
    assert_array_equal(ref["flatten_images"](images), [[1, *plane] for plane in planes])


def test_templates_undo_flattening():
    images = 255 * (random_images(2, 4, 4) > 127).astype(np.uint8)
    W = ref["centre_pixels"](ref["flatten_images"](images), np.full(48, 127.5))
    assert_allclose(image_plots.templates(W), images / 255, atol=1e-6)


def test_centring_and_its_undoing():
    raw = ref["flatten_images"](random_images(120, 2, 2))
    mean = raw[:, 1:].mean(axis=0)
    X = lesson.in_blocks(raw, lambda rows: ref["centre_pixels"](rows, mean).tolist())
    assert X.dtype == np.float32
    assert_allclose(X.mean(axis=0), [1] + [0] * 12, atol=1e-6)
    assert_allclose(dict(lesson.preparations(mean, X))["raw"][0], raw, atol=1e-3)


def test_targets_are_scikit_learns():
    y = np.array([3, 0, 3, 1])
    assert_array_equal(ref["one_vs_all_targets"](y, 5), label_binarize(y, classes=range(5)))


@pytest.mark.parametrize("scale", [0, 1, 1000])
def test_softmax_and_loss_are_scipys_at_any_scale(scale):
    W, X, y = problem(0)
    scores = scale * X @ W.T
    assert_allclose(ref["softmax"](scores), special.softmax(scores, axis=1))
    expected = -special.log_softmax(scores, axis=1)[np.arange(len(y)), y].mean()
    assert_allclose(loss(scale * W, X, y, 0), expected)


@pytest.mark.parametrize("seed", range(5))
def test_loss_and_gradient(seed):
    W, X, y = problem(seed)
    probabilities = special.softmax(X @ W.T, axis=1)
    assert_allclose(loss(W, X, y, 0), log_loss(y, probabilities, labels=range(4)))
    assert gradient_check(lambda V: loss(V, X, y, 0.7), lambda V: gradient(V, X, y, 0.7), W) < 1e-7
    batches = [gradient(W, X[rows], y[rows], 0.7) for rows in np.split(np.arange(150), 30)]
    assert_allclose(np.mean(batches, axis=0), gradient(W, X, y, 0.7))


@pytest.mark.parametrize(("seed", "lam"), [(0, 0.01), (1, 0.1), (2, 1.0)])
def test_the_minimum_is_scikit_learns_multinomial_model(seed, lam):
    _, X, y = problem(seed)
    W, model = lesson.minimise(loss, gradient, X, y, lam), fitted(X, y, lam)
    assert_allclose(W, weights_of(model), atol=1e-4)
    assert_allclose(ref["softmax"](X @ W.T), model.predict_proba(X[:, 1:]), atol=1e-4)
    assert_array_equal(ref["predict_class"](W, X), model.predict(X[:, 1:]))


def test_two_classes_are_logistic_regression_at_twice_the_penalty():
    _, X, y = problem(0, classes=2)
    w0, w1 = lesson.minimise(loss, gradient, X, y, 0.2)
    assert_allclose(w1 - w0, weights_of(fitted(X, y, 0.1))[0], atol=1e-5)


def test_one_vs_all_descends_to_scikit_learns_one_vs_rest():
    start, X, y = problem(0)
    rng = np.random.default_rng(0)
    W = ref["minibatch_sgd"](ref["one_vs_all_gradient"], start, X, y, 3.0, len(y), 2000, rng)
    model = OneVsRestClassifier(LogisticRegression(C=1e12, tol=1e-10)).fit(X[:, 1:], y)
    assert_allclose(W, np.vstack([weights_of(one) for one in model.estimators_]), atol=1e-3)


def test_sgd_on_sorted_data_nears_the_minimum_and_stays_in_float32():
    _, X, y = problem(0)
    X, y = X[np.argsort(y)].astype(np.float32), np.sort(y)
    start, rng = np.zeros((4, 3), np.float32), np.random.default_rng(0)
    W = ref["minibatch_sgd"](lambda *batch: gradient(*batch, 0.05), start, X, y, 0.1, 25, 100, rng)
    assert W.dtype == np.float32
    assert loss(W, X, y, 0.05) < loss(weights_of(fitted(X, y, 0.05)), X, y, 0.05) + 1e-3


def test_scrambling_moves_whole_pixels_and_spares_the_bias():
    X = ref["flatten_images"](random_images(1, 4, 4))
    scrambled = lesson.scramble_columns(X)
    before, after = (row[0, 1:].reshape(3, -1).T.tolist() for row in (X, scrambled))
    assert scrambled[0, 0] == 1
    assert before != after and sorted(before) == sorted(after)


def test_the_sample_photo():
    photo, shrunk = lesson.load_photo(None, 32)
    assert shrunk.shape == (32, 32, 3) and shrunk.dtype == np.uint8
    assert_allclose(shrunk.mean(), photo.mean(), atol=15)


@pytest.mark.parametrize(
    ("mode", "colour", "suffix", "expected"),
    [
        ("RGB", (200, 40, 10), "jpg", (200, 40, 10)),
        ("RGBA", (200, 40, 10, 255), "png", (200, 40, 10)),
        ("RGBA", (0, 0, 0, 0), "png", (255, 255, 255)),
        ("L", 90, "jpg", (90, 90, 90)),
        ("LA", (90, 255), "png", (90, 90, 90)),
        ("I;16", 90 * 257, "png", (90, 90, 90)),
        ("P", (200, 40, 10), "gif", (200, 40, 10)),
        ("CMYK", (0, 255, 255, 0), "jpg", (255, 0, 0)),
    ],
)
@pytest.mark.parametrize("size", [(90, 50), (5, 11)])
def test_photos_of_every_common_kind(tmp_path, mode, colour, suffix, expected, size):
    Image.new(mode, size, colour).save(path := tmp_path / f"photo.{suffix}")
    assert_allclose(lesson.load_photo(path, 32)[1], np.full((32, 32, 3), expected), atol=3)


def test_a_photo_is_turned_upright_and_cropped(tmp_path):
    stored = np.zeros((64, 192, 3), np.uint8)
    stored[:, :32, 2] = stored[:, :96, 0] = 255  # the left is the top; its blue end is cropped
    exif = Image.Exif()
    exif[0x0112] = 6  # orientation: turn a quarter clockwise
    Image.fromarray(stored).save(path := tmp_path / "photo.jpg", exif=exif, quality=95)
    photo, shrunk = lesson.load_photo(str(path), 32)
    assert photo.shape == (192, 64, 3)
    assert shrunk[:12, :, 0].min() > 240 and shrunk[20:].max() < 15 and shrunk[..., 2].max() < 40


@pytest.mark.parametrize(
    ("name", "message"),
    [("my_cta.jpg", "There is no file"), ("notes.jpg", "not be read"), ("", "not be read")],
)
def test_a_photo_that_cannot_be_opened_gets_a_plain_message(tmp_path, capsys, name, message):
    (tmp_path / "notes.jpg").write_text("no picture")
    _, shrunk = lesson.load_photo(tmp_path / name, 32)
    assert message in capsys.readouterr().out
    assert_array_equal(shrunk, lesson.load_photo(None, 32)[1])
