"""Points, problems, hints and known troubles for 10_project."""

import re
from functools import partial
from typing import Any

import numpy as np

from autograder.rubric import Aspect, Exercise, Inputs, Mistake, Rng, labels, portable
from lecture_lib.judge.records import Portable
from lecture_lib.lessons import project as lesson

TROUBLES = {
    "scales": "Your model is in trouble with scaling: it does badly when the features are in very "
    "different units.",
    "rare": "Your model neglects the rare class: it misses far more of it than of the common one.",
    "overfitted": "Your model is overfitted: it does far better on its training samples than on "
    "new ones.",
    "simple": "Your model is too simple for this problem: it does badly even on its own training "
    "samples.",
}


def near_bayes(
    result: tuple[np.ndarray, np.ndarray],
    *,
    posterior: np.ndarray,
    y: np.ndarray,
    uneven: bool,
    allowed: float,
    says: dict[str, str],
) -> str | tuple[float, str]:
    """a test of the labels given to new samples and to the training samples"""
    new, old = (np.squeeze(part) for part in result)
    classes = np.arange(posterior.shape[1])
    if new.shape != (len(posterior),) or old.shape != y.shape:
        return "`predict` does not return one label for each sample that it is given."
    if not (np.isin(new, classes).all() and np.isin(old, classes).all()):
        return "`predict` returns values that are not among the labels in y."
    error = 1 - posterior[np.arange(len(new)), new.astype(int)].mean()
    excess = float(error - (1 - posterior.max(axis=1).mean()))
    if excess <= allowed:
        return excess, ""
    training_error = np.mean([np.mean(old[y == k] != k) for k in classes])
    # Is the training error nearer to the Bayes error, or to the error on new samples?
    overfitted = training_error < error - excess / 2
    if uneven and (excess > 2 * allowed or not overfitted):
        return excess, says["scales"]
    counts = np.bincount(y)
    found = np.array([np.average(new == k, weights=posterior[:, k]) for k in classes])
    if counts.max() > 5 * counts.min() and found[counts.argmin()] < found[counts.argmax()] - 0.2:
        return excess, says["rare"]
    return excess, says["overfitted" if overfitted else "simple"]


def within(allowed: float, args: dict[str, Any], truth: tuple[np.ndarray, np.ndarray]) -> Portable:
    (posterior, y), spread = truth, args["X"].std(axis=0)
    uneven = bool(spread.max() > 100 * spread.min())
    return portable(
        near_bayes, posterior=posterior, y=y, uneven=uneven, allowed=allowed, says=TROUBLES
    )


def trouble(name: str, body: str, keeps: float = 0.0) -> Mistake:
    return Mistake(TROUBLES[name], body, keeps=keeps, sign=TROUBLES[name])


def tables(kind: str, rng: Rng) -> Inputs:
    drawn = lesson.problem(kind, rng)
    yield drawn.X, drawn.y, drawn.X_new, (drawn.posterior, drawn.y)


def from_library(imports: str, model: str) -> str:
    return f"""
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.{imports}

    class Classifier:
        def fit(self, X, y):
            self.steps = make_pipeline(StandardScaler(), {model}).fit(X, y)
            return self

        def predict(self, X):
            return self.steps.predict(X)
    """


KERNEL_RIDGE = """
class Classifier:
    def kernel(self, A, gamma):
        B = self.Z
        return np.exp(-gamma * ((A**2).sum(1)[:, None] + (B**2).sum(1) - 2 * A @ B.T) / B.shape[1])

    def fit(self, X, y):
        self.like, self.Z = X, standardize(X)
        targets = np.eye(y.max() + 1)[y]
        targets -= 1 / targets.shape[1]
        weights = len(y) / np.bincount(y)[y] / targets.shape[1]
        fits = []
        for gamma, handicap in ((0.15, 1.0), (2.0, 1.4)):
            inverse = np.linalg.inv(self.kernel(self.Z, gamma) + np.diag(1 / weights))
            alpha = inverse @ targets
            left_out = alpha / np.diag(inverse)[:, None]
            fits.append((handicap * weights @ (left_out**2).sum(1), gamma, alpha))
        _, self.gamma, self.alpha = min(fits, key=lambda fit: fit[0])

    def predict(self, X):
        return (self.kernel(standardize(X, self.like), self.gamma) @ self.alpha).argmax(1)
"""

MEANS_OR_NEIGHBOURS = """
from scipy.spatial.distance import cdist

class Classifier:
    def fit(self, X, y):
        self.like, self.Z, self.y = X, standardize(X), y
        self.means = np.array([self.Z[y == k].mean(0) for k in np.unique(y)])
        within = np.cov((self.Z - self.means[y]).T)
        shrunk = within + 20 * X.shape[1] / len(y) * np.eye(X.shape[1])
        self.metric = np.linalg.cholesky(np.linalg.inv(shrunk))
        wrong = [np.mean(said != y) for said in (self.by_means(self.Z), self.by_votes(self.Z, 1))]
        self.rule = self.by_votes if wrong[1] < wrong[0] - 0.25 else self.by_means

    def by_means(self, Z):
        return cdist(Z @ self.metric, self.means @ self.metric).argmin(1)

    def by_votes(self, Z, skip=0):
        nearest = cdist(Z, self.Z).argsort(1)[:, skip : skip + 9]
        return np.eye(len(self.means))[self.y[nearest]].sum(1).argmax(1)

    def predict(self, X):
        return list(self.rule(standardize(X, self.like)))
"""

POLYNOMIAL_LOGISTIC = """
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

class Classifier:
    def fit(self, X, y):
        def fitted(degree, C):
            top = LogisticRegression(C=C, class_weight="balanced")
            return make_pipeline(StandardScaler(), PolynomialFeatures(degree), top).fit(X, y)

        self.steps = fitted(1, 0.1)
        if self.steps.score(X, y) < 0.7:
            self.steps = fitted(4, 1.0)

    def predict(self, X):
        return self.steps.predict(X)
"""

SHARES = dict(zip(lesson.KINDS, (0.1, 0.3, 0.3, 0.15, 0.15), strict=True))

CLASSIFIER = Exercise(
    "Classifier",
    points=12,
    by_results=True,
    calls=["Classifier()", "fit(X, y)", "predict(X_new)", "predict(X)"],
    parts=["predict(X_new)", "predict(X)"],
    aspects=[Aspect(kind, share, partial(tables, kind)) for kind, share in SHARES.items()],
    accept=partial(within, 0.08),
    hints=[
        "Start with the simplest model that runs, and mend one kind of problem at a time. On each, "
        "compare your training error with your error on new samples, class by class.",
        "What does a distance mean if one feature is in metres and another in microns? What does "
        "a loss gain by giving up a class of 30 samples? Which setting makes your boundary bend?",
        "Standardise by the training samples, and weight each class inversely to its size. Take a "
        "model that can bend, and let cross-validation inside `fit` decide how much, scored by the "
        "balanced error. When scores are close, prefer the smoother model.",
    ],
    mistakes=[
        trouble("scales", re.sub(r"standardize\(X.*?\)", "X", KERNEL_RIDGE), 0.7),
        trouble("rare", re.sub(r"weights = .*", "weights = np.ones(len(y))", KERNEL_RIDGE), 0.7),
        trouble(
            "simple",
            from_library(
                "linear_model import LogisticRegression",
                "LogisticRegression(C=0.1, class_weight='balanced')",
            ),
            0.85,
        ),
        trouble("overfitted", from_library("svm import SVC", "SVC(gamma=1e5)")),
    ],
    right=[KERNEL_RIDGE, MEANS_OR_NEIGHBOURS, POLYNOMIAL_LOGISTIC],
)


def stripes(rng: Rng) -> Inputs:
    """Level, upright and slanting stripes, of any phase. The classes do not overlap."""
    y = np.concatenate([labels(rng, 90, (0, 1, 2)), rng.permutation(np.arange(60) % 3)])
    angle = rng.permutation([0, np.pi / 4, np.pi / 2])[y, None, None]
    rows, columns = np.mgrid[:12, :12]
    along = rows * np.cos(angle) + columns * np.sin(angle)
    phase = rng.uniform(0, 2 * np.pi, angle.shape)
    wave = np.sin(along * rng.uniform(1.0, 1.4, angle.shape) + phase)
    pictures = 128 + 70 * wave[..., None] + rng.normal(0, 8, (len(y), 12, 12, 3))
    pictures = pictures.clip(0, 255).astype(np.uint8)
    yield pictures[:90], y[:90], pictures[90:], (np.eye(3)[y[90:]], y[:90])


def on_features(features: str, model: str = "LinearDiscriminantAnalysis()") -> str:
    return f"""
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
    from sklearn.svm import SVC

    class ImageClassifier:
        def describe(self, pictures):
            grey = pictures.mean(axis=3) / 255
            {features}

        def fit(self, pictures, y):
            self.top = {model}.fit(self.describe(pictures), y)

        def predict(self, pictures):
            return self.top.predict(self.describe(pictures))
    """


PIXELS = "return grey.reshape(len(grey), -1)"

IMAGE_CLASSIFIER = Exercise(
    "ImageClassifier",
    points=2,
    by_results=True,
    calls=["ImageClassifier()", "fit(X, y)", "predict(X_new)", "predict(X)"],
    parts=["predict(X_new)", "predict(X)"],
    aspects=[Aspect("stripes", 1.0, stripes)],
    accept=partial(within, 0.15 + 1e-9),
    hints=[
        "Stripes can lie anywhere, so no single pixel says anything about the class. What stays "
        "the same when a picture is shifted?",
        "Measure something in each small neighbourhood, such as the strength of an edge in each "
        "direction. Drop its sign, and average it over large regions of the picture.",
        "Histograms of gradient directions on a coarse grid, with some of colour, pass 50% on "
        "CIFAR-10. To go further, match every patch against a few hundred whitened patches from "
        "the training images, and pool the good matches: see Coates, Lee and Ng.",
    ],
    mistakes=[
        trouble("overfitted", on_features(PIXELS)),
        trouble("simple", on_features("return grey.mean(axis=(1, 2))[:, None]")),
    ],
    right=[
        on_features(
            """down, right = np.gradient(grey, axis=(1, 2))
            bins = np.round(np.arctan2(down, right) * 4 / np.pi) % 4
            strength = np.hypot(down, right)
            return np.column_stack([(strength * (bins == b)).mean(axis=(1, 2)) for b in range(4)])"""
        ),
        on_features("return np.abs(np.fft.rfft2(grey)).reshape(len(grey), -1)[:, 1:]", "SVC()"),
        on_features(PIXELS, "SVC(C=10)"),
    ],
)

EXERCISES = [CLASSIFIER, IMAGE_CLASSIFIER]
