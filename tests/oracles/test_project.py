"""The measure and the worked answers of 10_project against scikit-learn, and their grading."""

import json
from functools import cache

import numpy as np
import pytest
from bs4 import BeautifulSoup
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.mixture import GaussianMixture
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from support import ASSIGNMENTS, grade, hand_in, reference, run_course, submission

from autograder.authoring.suites import draw_suite
from autograder.course import Course
from lecture_lib import checking
from lecture_lib.images import _digits
from lecture_lib.judge import codec
from lecture_lib.judge.answers import LocalAnswers
from lecture_lib.judge.scoring import judge
from lecture_lib.lessons import project as lesson

ID = "10_project"
PROJECT, ref = ASSIGNMENTS[ID], reference(ID)
UNSCALED = PROJECT.exercises["Classifier"].mistakes[0]


@cache
def hidden(seed=0):
    return draw_suite(PROJECT, "Classifier", f"oracle {seed}", catalogue=False)


def verdict_on(model, seed=0):
    return judge(hidden(seed), LocalAnswers({"Classifier": model}))


@pytest.mark.parametrize(("classes", "clouds"), [(3, 1), (2, 2)])
def test_the_bayes_error_is_what_fitted_densities_reach_on_real_labels(classes, clouds):
    centres = 2.4 * np.eye(4)[: classes * clouds].reshape(classes, clouds, 4)
    drawn = lesson._clouds(np.random.default_rng(0), centres, [3000] * classes)
    fits = [GaussianMixture(clouds, random_state=0) for _ in range(classes)]
    fits = [fit.fit(drawn.X[drawn.y == k]) for k, fit in enumerate(fits)]

    def predict(X):
        return np.argmax([fit.score_samples(X) for fit in fits], axis=0)

    counted = 1 - balanced_accuracy_score(drawn.y, predict(drawn.X))
    assert drawn.bayes_error == pytest.approx(counted, abs=0.025)
    assert 0 <= drawn.error(predict(drawn.X_new)) - drawn.bayes_error < 0.005


def test_the_worked_image_classifier_is_a_linear_discriminant_on_its_features():
    digits, model = _digits(), ref["ImageClassifier"]()
    model.fit(digits.train_images, digits.train_labels)
    library = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.05)
    library.fit(model.features(digits.train_images), digits.train_labels)
    said = model.predict(digits.test_images)
    assert np.mean(said == library.predict(model.features(digits.test_images))) > 0.97
    assert np.mean(said == digits.test_labels) > 0.95


@pytest.mark.parametrize(
    "model", [SVC, LogisticRegression, KNeighborsClassifier, GaussianNB, DecisionTreeClassifier]
)
def test_a_default_classifier_on_unscaled_data_gets_under_half(model):
    assert np.mean([verdict_on(model, seed).share for seed in range(5)]) < 0.5


def test_only_the_samples_and_their_training_labels_are_sent():
    sent = []

    class Listener(LocalAnswers):
        def call(self, name, calls, driver=None):
            sent.extend(calls)
            assert not driver.bound
            return super().call(name, calls, driver)

    assert judge(hidden(), Listener(ref)).status == "passed"
    cases = [aspect.cases[0] for aspect in hidden().aspects]
    assert codec.dumps(sent) == codec.dumps(
        [[c.args[n] for n in ("X", "y", "X_new")] for c in cases]
    )


@pytest.mark.parametrize(
    ("result", "said"),
    [
        (lambda X: np.zeros((len(X), 2)), "one label for each sample"),
        (lambda X: -np.ones(len(X)), "not among the labels"),
        (lambda X: np.full(len(X), np.nan), "NaN"),
        (lambda X: None, "kind or shape"),
        (lambda X: X[len(X)], "IndexError"),
    ],
)
def test_what_is_no_prediction_earns_nothing(result, said):
    verdict = verdict_on(type("C", (), {"fit": lambda *_: 0, "predict": staticmethod(result)}))
    assert (verdict.share, verdict.excess) == (0, {}) and said in verdict.message


def test_the_check_names_the_trouble_and_looks_for_no_line():
    suite = checking.visible_suite("Classifier")
    assert not any(aspect.traced or aspect.right_values for aspect in suite.aspects)
    verdict = checking.examine(suite, LocalAnswers(PROJECT.namespace_with("Classifier", UNSCALED)))
    assert "scaling" in verdict.message and "few samples" in verdict.example
    assert not verdict.places


def test_the_report_compares_the_models_and_earlier_results_still_load(tmp_path):
    run_course("init", tmp_path, ID)
    course = Course.open(tmp_path)
    hand_in(course, "ada", submission(ID), ID)
    hand_in(course, "bo", submission(ID, {"Classifier": UNSCALED}), ID)
    students = grade(course, assignment_id=ID)
    assert students["ada"]["notes"] == students["bo"]["notes"] == []  # scikit-learn is allowed

    def table():
        run_course("report", ID, "--course", tmp_path)
        page = BeautifulSoup((tmp_path / "reports" / f"{ID}.html").read_text(), "html.parser")
        return [" ".join(row.get_text().split()) for row in page.select("#models table > tr")]

    rows = table()
    assert len(rows) == 6 and rows[1].startswith("Classifier: unequal scales 1 of 2")
    for path in tmp_path.glob(f"results/{ID}/*.json"):
        older = json.loads(
            path.read_text(), object_hook=lambda d: {k: d[k] for k in d if k != "measures"}
        )
        path.write_text(json.dumps(older))
    assert table() == []
