"""Values, choices, classes and structured results, alike under `course grade` and plain nbgrader."""

import re
import shutil
import subprocess
import sys
import zipfile

import nbformat
import numpy as np
import pandas as pd
import pytest
from classroom_support import edit
from nbformat.v4 import new_code_cell
from support import ROOT, grade, hand_in, nbgrader, nbgrader_scores, run_course

from autograder.authoring.assignment import Assignment
from autograder.course import Course
from autograder.samples import filled_in, solved
from lecture_lib.judge import codec
from lecture_lib.judge.compare import same
from lecture_lib.judge.stated import read_choice
from lecture_lib.judge.structures import plain

A = "perceptron"
SOURCE, RUBRIC = re.findall(r"```python\n(.*?)```", (ROOT / "docs/writing.md").read_text(), re.S)[
    :2
]
MORE_CELLS = """
# %%
import pandas as pd

# %%
def tally(words):
    ### BEGIN SOLUTION
    return {word: words.count(word) for word in words}
    ### END SOLUTION

# %%
check(tally)

# %%
def initials(words):
    ### BEGIN SOLUTION
    return {word[0] for word in words}
    ### END SOLUTION

# %%
check(initials)

# %%
def means(table):
    ### BEGIN SOLUTION
    return table.groupby("kind").mean()
    ### END SOLUTION

# %%
check(means)

# %%
### BEGIN SOLUTION
secret = np.array([731.25, -88.5])
### END SOLUTION

# %%
check("secret")

# %%
### BEGIN SOLUTION
convex = ["hinge", "log"]
### END SOLUTION

# %%
check("convex")
"""
MORE_RUBRIC = """
import pandas as pd

def texts(rng):
    for size in (3, 7, 9):
        yield (["ant", "bee", *rng.choice(list("cdefghijklmnopqrstuvwxyz"), size).tolist()],)

def tables(rng):
    for size in (4, 7):
        x = np.append(np.nan, numbers(rng, size - 1))
        yield (pd.DataFrame({"kind": np.resize(["u", "v"], size), "x": x, "y": numbers(rng, size)}),)

EXERCISES += [
    Exercise("tally", 1, [Aspect("values", 1, texts)]),
    Exercise("initials", 1, [Aspect("values", 1, texts)]),
    Exercise("means", 1, [Aspect("values", 1, tables)]),
    Value("secret", 1, wrong={(1, 2): "TELLTALE value."}),
    Choice("convex", 1, {"hinge": "", "log": "", "zero-one": "TELLTALE steps."}),
]
"""
STUDENTS = {
    "right": ({}, 11),
    "other styles": (
        {
            "tally": "import collections\nreturn collections.Counter(words[::-1])",
            "initials": "return sorted({word[0] for word in words})",
            "means": "return table.groupby('kind')[['y', 'x']].agg('mean')",
            "distance": "distance = np.float32(2.0004)",
            "secret": "secret = [731.3, -88.5]",
            "convex": "convex = 'Log and hinge'",
        },
        11,
    ),
    "wrong": (
        {
            "tally": "return {}",
            "initials": "return {word[-1] for word in words}",
            "means": "return table.groupby('kind').mean().reset_index(drop=True)",
            "distance": "distance = 10",
            "secret": "secret = [731.25, 88.5]",
            "convex": "convex = ['hinge', 'log', 'zero-one']",
            "doubling": "doubling = 'a'",
            "Perceptron": "class Perceptron:\n    def __init__(self, step): pass\n    def fit(self, X, y): pass\n    def score(self, X): return X[:, 0]",
        },
        2,
    ),
}


def write_assignment(root, source=SOURCE, rubric=RUBRIC):
    (root / "solutions" / f"{A}.py").write_text(source)
    (root / "solutions" / "rubrics" / f"{A}.py").write_text(rubric)


@pytest.fixture(scope="module")
def built(pristine_course, tmp_path_factory):
    course = Course.open(shutil.copytree(pristine_course, tmp_path_factory.mktemp("kinds") / "c"))
    write_assignment(course.root, SOURCE + MORE_CELLS, RUBRIC + MORE_RUBRIC)
    run_course("audit", A, "--course", course.root)
    run_course("build", A, "--course", course.root)
    return course


def notebook_with(course, answers):
    assignment = Assignment(course.solutions / f"{A}.py")
    blank = nbformat.read(course.release(A) / f"{A}.ipynb", as_version=4)
    return (
        filled_in(blank, assignment, solved(assignment) | answers) if answers is not None else blank
    )


def test_each_kind_is_graded_alike_by_both_graders(built, tmp_path):
    course = Course.open(shutil.copytree(built.root, tmp_path / "c"))
    (course.root / "nbgrader_config.py").unlink()
    for student, (answers, _) in (STUDENTS | {"blank": (None, 0)}).items():
        hand_in(course, student, notebook_with(course, answers), A)
    nbgrader(course.root, "autograde", A)
    theirs = nbgrader_scores(course, A)
    guesser = notebook_with(course, {"convex": "convex = ['log']", "distance": "distance = None"})
    guesser.cells += [new_code_cell("convex = ['log', 'hinge']"), new_code_cell("distance = 2")]
    hand_in(course, "guesser", guesser, A)
    ours = grade(course, assignment_id=A)
    assert {s: nbgrader_scores(course, A)[s] for s in theirs} == theirs
    expected = {student: score for student, (_, score) in STUDENTS.items()}
    assert {s: r["score"] for s, r in ours.items()} == expected | {"blank": 0, "guesser": 10}
    assert {r["status"] for r in ours.values()} == {"graded"}
    told = {name: exercise["message"] for name, exercise in ours["wrong"]["exercises"].items()}
    assert "That is the score" in told["distance"] and "TELLTALE steps" in told["convex"]
    assert "other row labels" in told["means"] and "88" not in told["secret"]
    assert {e["status"] for e in ours["blank"]["exercises"].values()} == {"unattempted"}


def test_the_students_check_judges_practice_and_only_the_form_of_the_rest(built):
    def checked(answers):
        cells = [c.source for c in notebook_with(built, answers).cells if c.cell_type == "code"]
        command = [sys.executable, "-c", "\n".join(cells)]
        return subprocess.check_output(command, cwd=built.release(A), encoding="utf-8")

    wrong = checked(STUDENTS["wrong"][0])
    assert "(a) No score changes sign." in wrong and "`tally` is not right" in wrong
    assert wrong.count("is noted") == checked({}).count("is noted") == 3
    misshapen = checked({"distance": "distance = '2'", "convex": "convex = 'all'"})
    assert "one number, with no quotes" in misshapen and '"hinge", "log", "zero-one"' in misshapen
    assert checked(None).count("Not answered yet") == 4


def test_the_bundle_is_the_same_whatever_the_graded_answers_are(built, tmp_path):
    def bundle(course):
        run_course("bundle", A, "--course", course.root)
        with zipfile.ZipFile(course.root / "handouts" / f"{A}.zip") as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    other = Course.open(shutil.copytree(built.root, tmp_path / "c"))
    edit(other.solutions / f"{A}.py", "731.25", "12.5")
    edit(other.solutions / f"{A}.py", 'convex = ["hinge", "log"]', 'convex = ["log"]')
    run_course("build", A, "--course", other.root)
    files = bundle(built)
    assert [name for name, content in bundle(other).items() if files[name] != content] == []
    assert not any(b"TELLTALE" in content for content in files.values())
    assert b"pandas" in files[f"{A}/requirements.txt"]


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("return X @ self.w", "return self", "holds a Perceptron, which cannot be compared"),
        ("return np.sum(y", "np.sum(y", "gives None"),
        ("return np.sum(y", "return np.summ(y", "perceptron.py, line 19"),
        ('check("distance")', 'check("distanse")', "distance has no check cells"),
        ("distance = 10 / 5", "10 / 5", "end the solution with `name = ...`"),
        ('doubling = "b"', 'doubling = "d"', "must give one of a, b, c"),
        ('Value("distance",', 'Exercise("distance", aspects=[], points=1), #', "must be Value"),
        ('calls=["Perceptron(step)", ', "calls=[", "begin with its constructor"),
        ("yield 0.5, ", "yield ", "yields tuples (step, X, y, X_new)"),
        ("yield w, X[clear], y[clear]", "yield w", "something that is no tuple"),
        ("points=2,", "point=2,", "rubrics/perceptron.py, line"),
        ("count_errors(np.array", "count_wrong(np.array", "defines `count_wrong`"),
        (
            "np.eye(2), np.array([1, 1])",
            "np.eye(3), np.array([1, 1])",
            "The solved perceptron stops",
        ),
        ("if ready(count_errors):", "if True:", "np.array([1, 1])))\nIf it needs an answer"),
        ("np.eye(2)", 'np.loadtxt("/home/me/X.csv")', "name it by its path from solutions/"),
        (
            "import numpy as np\n\nfrom l",
            "from lecture_lib.lessons import no\nfrom l",
            "lessons/. Add it",
        ),
        ('"score(X_new)"', '"scroe(X_new)"', "Mend its `calls` in the rubric"),
        ('doubling = "b"', 'doubling = "a"', "says why the answer, a, is wrong"),
        ("- 1 point: says", "- 2 points: says", "add up to 2"),
    ],
)
def test_a_slip_is_named_with_its_place_and_cure(tmp_path, old, new, told):
    (tmp_path / "solutions" / "rubrics").mkdir(parents=True)
    assert old in SOURCE + RUBRIC
    write_assignment(tmp_path, SOURCE.replace(old, new), RUBRIC.replace(old, new))
    assert told in run_course("audit", "--seeds=1", "--course", tmp_path, expect=1)


@pytest.mark.parametrize("text", ["a, c", "C and A", "(a) (c)", "ac", ["c", "A"], {"a", "c"}])
def test_a_choice_can_be_written_in_many_ways(text):
    assert read_choice(plain(text), ["a", "b", "c"]) == ["a", "c"]


def random_result(rng, depth=2):
    word = "".join(rng.choice(list("abc"), 3))
    if not depth:
        return [word * 99, rng.normal(), rng.normal(size=2), {word, int(rng.integers(99))}][
            rng.integers(4)
        ]
    parts = [random_result(rng, depth - 1) for _ in range(2)]
    table = pd.DataFrame({"n": rng.normal(size=2), "w": [word, None]}, index=["p", word])
    return [parts, tuple(parts), dict(zip([word, (1, 2)], parts)), table, table["n"]][
        rng.integers(5)
    ]


def test_results_survive_the_pipe_and_differ_from_others():
    results = [random_result(np.random.default_rng(seed)) for seed in range(80)]
    for position, result in enumerate(results):
        crossed = plain(codec.reader(codec.PLAIN)(codec.dumps(plain(result))))
        assert [n for n, other in enumerate(results) if same(crossed, plain(other), 1e-9)] == [
            position
        ]


def test_a_table_reaches_an_answer_as_it_was():
    table = pd.DataFrame(
        {"n": [1, 2], "x": [0.1, np.nan], "w": ["a", None], "c": pd.Categorical(["u", "v"])},
        index=pd.to_datetime(["2020-01-01", "2020-01-05"]).rename("day"),
    )
    pd.testing.assert_frame_equal(codec.loads(codec.dumps(table)), table)
    pd.testing.assert_series_equal(codec.loads(codec.dumps(table["x"])), table["x"])
