"""`course similar`, and its section of the report."""

import json
import random

from classroom_support import SCRIPT, A, do, exported, make_zip
from nbformat import v4
from played_class import enrol, honest, notebook_of, renamed
from support import hand_in, nbgrader, run_course

from autograder.cli.options import opened
from autograder.pages.similar import similar_section

WORK = honest(random.Random(1))


def similar(course, assignment=A):
    out = course.root / "similar.json"
    run_course("similar", assignment, "--json", out, "--course", course.root)
    found = json.loads(out.read_text())
    return sorted(group["students"] for group in found["groups"]), found["published"]


def test_planted_copies_are_found_and_nobody_honest_is_named(course):
    pairs, borrowers = enrol(course)
    groups, published = similar(course)
    assert all(group in map(sorted, pairs) for group in groups)
    assert len(groups) >= 0.9 * len(pairs)
    assert published == borrowers


def test_renamed_code_is_enough_if_it_is_long_and_unusual(course):
    enrol(course, 40)
    loops = {
        "gradient_descent": "w, c = list(theta0), iterations\nwhile c > 0:\n    w = [e - step * g for e, g in zip(w, gradient(np.array(w)))]\n    c -= 1\nreturn np.array(w)",
        "predict": "c = []\nfor e in X:\n    s = sum(e[j] * theta[j] for j in range(len(e)))\n    c.append(1 if s > 0 else 0)\nreturn np.array(c)",
        "logistic_loss": "c = 0\nfor e, g in zip(X, y):\n    s = float(e.dot(theta)) * (1 - 2 * g)\n    c += max(s, 0) + np.log1p(np.exp(-abs(s)))\nreturn c / len(X)",
    }
    hand_in(course, "ada", notebook_of(WORK | loops))
    hand_in(course, "bo", notebook_of(renamed(honest(random.Random(2)) | loops)))
    assert ["ada", "bo"] in similar(course)[0]


def test_partners_are_not_compared_and_leavers_are_skipped(course):
    for student in ("ada", "bo", "cy"):
        hand_in(course, student, notebook_of(WORK))
    assert similar(course)[0] == [["ada", "bo", "cy"]]
    with opened(course.root, A) as ledger:
        ledger.facts.form_group(["ada", "bo"])
        ledger.roster.people["cy"].left = True
        ledger.commit()
    assert similar(course)[0] == []


def test_damaged_and_zipped_notebooks_are_read(course, tmp_path):
    whole = json.dumps(notebook_of(WORK)).encode()
    hand_in(course, "ada", whole)
    hand_in(course, "bo", whole[:-400])
    hand_in(course, "cy", make_zip(tmp_path / "z", {"x.ipynb": whole}).read_bytes(), name="a.zip")
    hand_in(course, "di", b"%PDF-1.7")
    for student in ("eve", "flo"):
        hand_in(course, student, notebook_of({}))
    assert similar(course) == ([["ada", "bo", "cy"]], [])


def test_a_plain_nbgrader_assignment(course):
    def notebook(text):
        roles = dict(
            schema_version=3, grade_id="why", grade=True, solution=True, locked=False, points=1
        )
        return v4.new_notebook(cells=[v4.new_markdown_cell(text, metadata={"nbgrader": roles})])

    model = WORK["separable_data"]
    course.source("own").mkdir()
    (course.source("own") / "own.ipynb").write_text(json.dumps(notebook(model)))
    nbgrader(course.root, "generate_assignment", "own")
    other = WORK["confidently_wrong"]
    for student, text in dict(ada=model, bo=other, cy=other, di="No idea.").items():
        hand_in(course, student, notebook(text), "own")
    assert similar(course, "own") == ([["bo", "cy"]], ["ada"])


def test_the_section_highlights_matches_and_keeps_text_as_text(course):
    for student in ("ada", "bo"):
        hand_in(
            course, student, notebook_of(WORK | {"sigmoid": f"# {SCRIPT} is what I wrote here"})
        )
    with opened(course.root, A) as ledger:
        section = similar_section(ledger, lambda student: f"work/{student}.html")
    assert 'href="work/bo.html"' in section and "<mark>" in section
    assert "window.hacked" in section and "<script" not in section and "<img" not in section


def test_a_graded_mistake_is_named_and_no_grade_changes(course):
    wrong = {
        "predict": "s = np.cumsum(X * theta, axis=1)[:, 0]\nreturn (s - s.min() > 3).astype(int)"
    }
    for student in ("ada", "bo"):
        hand_in(course, student, notebook_of(WORK | wrong))
    do(course, "grade")
    before = exported(course)[0]
    assert "an unusual mistake" in do(course, "similar")
    assert exported(course)[0] == before
