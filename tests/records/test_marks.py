"""A mark belongs to the answer that was read, and a flag stays until a person settles it."""

import shutil
from unittest.mock import Mock

import pytest
from classroom_support import (
    NOTEBOOK,
    A,
    build,
    do,
    edit,
    exported,
    fill,
    import_zip,
    mark,
    page_of,
    penalise,
    standing,
)
from support import ROOT, grade, hand_in, run_course, submission

LIBRARY = (
    "from sklearn.metrics import log_loss\nreturn log_loss(y, sigmoid(X @ theta), labels=[0, 1])"
)
QUESTION = 'question="separable_data" points=2'


def source(course):
    return course.solutions / f"{A}.py"


def rubric(course):
    return course.solutions / "rubrics" / f"{A}.py"


def set_flag(course, student, flagged):
    with course.gradebook() as gradebook:
        notebook = gradebook.find_submission_notebook(A, A, student)
        assert notebook.flagged != flagged
        notebook.flagged = flagged
        gradebook.db.commit()


@pytest.mark.parametrize("between", [None, b"%PDF-1.7"])
def test_a_mark_on_a_changed_answer_is_flagged_until_it_is_marked_again(graded, between):
    mark(graded, "ada_1", "separable_data", manual_score=2)
    if between:
        hand_in(graded, "ada_1", between)
        assert grade(graded)["ada_1"]["status"] == "not_graded"
    hand_in(graded, "ada_1", submission(written="Other words."))
    for options in ([], ["--force", "--student", "ada_1"]):
        assert grade(graded, *options)["ada_1"]["status"] == "needs_review"
    set_flag(graded, "ada_1", False)
    assert standing(graded, "ada_1") == ("needs_review", "15", "2")
    mark(graded, "ada_1", "separable_data", manual_score=2)
    assert standing(graded, "ada_1") == ("graded", "17", "1")


def test_an_override_lasts_as_long_as_the_code_that_it_was_given_for(graded):
    swapped = "return (X @ theta < 0).astype(int)"
    mark(graded, "bo_2", "predict", manual_score=1)
    hand_in(
        graded, "bo_2", submission(answers={"predict": swapped, "sigmoid": None}, written="New")
    )
    grade(graded)
    assert standing(graded, "bo_2") == ("graded", "12", "2")
    hand_in(graded, "bo_2", submission())
    grade(graded)
    assert standing(graded, "bo_2") == ("needs_review", "15", "2")
    do(graded, "settle", "bo_2")
    assert standing(graded, "bo_2") == ("graded", "15", "2")


def test_a_mark_keeps_its_share_when_the_points_change(graded):
    mark(graded, "ada_1", "separable_data", manual_score=1.5)
    mark(graded, "ada_1", "confidently_wrong", manual_score=2)
    edit(source(graded), QUESTION, QUESTION.replace("2", "1"))
    for command in ("grade", "feedback", "bundle"):
        assert "Run `course build`" in do(graded, command, expect=1)
    build(graded)
    assert "no current grades" in do(graded, "report", expect=1)
    grade(graded)
    assert standing(graded, "ada_1") == ("graded", "17.75", "0")
    sheet = "Student,ID,Section,01_logistic (8)\nPoints Possible,,,18\nAda,1,A,{}\n"
    assert fill(graded, sheet.format(""))[0] == sheet.format(17.75)
    with graded.gradebook() as gradebook:
        found = gradebook.find_submission(A, "ada_1")
        assert (found.score, found.max_score) == (17.75, 18)


def test_a_mark_above_the_points_is_held_to_them_and_flagged(graded):
    mark(graded, "ada_1", "separable_data", manual_score=20)
    assert standing(graded, "ada_1") == ("needs_review", "17", "1")


def test_tasks_can_be_dropped_added_and_brought_back(graded):
    mark(graded, "bo_2", "separable_data", manual_score=1)
    mark(graded, "bo_2", "confidently_wrong", manual_score=2)
    mark(graded, "bo_2", "sigmoid", manual_score=1)
    before = {path: path.read_text() for path in (source(graded), rubric(graded))}
    text = before[source(graded)]
    start, end = text.index("# ### Question 2"), text.index("# %% [markdown]\n# ## Recap")
    text = text[:start] + text[end:]
    start, end = text.index("def predict("), text.index("# %% [markdown]\n# Take $")
    source(graded).write_text(text[:start] + "\n" + text[end:])
    edit(rubric(graded), "PREDICT, ", "")
    edit(rubric(graded), '"predict(theta, X)"', '"(X @ theta > 0)"')
    build(graded)
    grade(graded)
    assert standing(graded, "bo_2") == ("graded", "14", "0")
    assert exported(graded)[0]["bo_2"]["max_score"] == "15"

    for path, text in before.items():
        path.write_text(text)
    added = '# %% [markdown] question="added" points=3\n# Yes. *Marking: all.*\n\n'
    edit(source(graded), "# %% [markdown]\n# ## Recap", added + "# %% [markdown]\n# ## Recap")
    build(graded)
    grade(graded)
    assert standing(graded, "bo_2") == ("needs_review", "15", "0")
    do(graded, "settle", "--all")
    assert standing(graded, "bo_2") == ("graded", "15", "0")


def test_grades_stand_through_changes_of_wording(course):
    hand_in(course, "a", submission(written=""))
    grade(course)
    edit(source(course), "it is sure and wrong. Work out", "it is certain, and wrong. Estimate")
    edit(rubric(course), "Division comes before addition", "Mind the order")
    edit(rubric(course), "You step uphill", "Uphill")
    assert standing(course, "a") == ("graded", "15", "0")
    build(course)
    assert standing(course, "a") == ("graded", "15", "0")
    assert "graded 1" in do(course, "grade")  # for the new messages
    assert standing(course, "a") == ("graded", "15", "0")


def test_a_change_in_a_rubric_s_helper_or_the_judge_is_noticed(graded, monkeypatch, tmp_path):
    from autograder import rubric as helpers
    from autograder.records import versions

    with monkeypatch.context() as patch:
        numbers = helpers.numbers
        patch.setattr(helpers, "numbers", lambda *a, **k: numbers(*a, **k) * 1.01)
        assert "no current grades" in do(graded, "report", expect=1)
    do(graded, "report")

    changed = shutil.copytree(ROOT / "lecture_lib", tmp_path / "package" / "lecture_lib").parent
    shutil.copytree(ROOT / "autograder", changed / "autograder")
    monkeypatch.setattr(versions, "INSTALLED", changed)
    monkeypatch.setattr(versions, "_grader_digest", versions._grader_digest.__wrapped__)
    do(graded, "report")
    edit(changed / "lecture_lib" / "judge" / "scoring.py", "KEEPS = 0.75", "KEEPS = 0.5")
    assert "no current grades" in do(graded, "report", expect=1)


def test_an_interrupted_build_is_noticed_and_finished(graded, monkeypatch):
    from autograder.classroom import building

    edit(source(graded), "A pathologist", "A doctor")
    with monkeypatch.context() as patch:
        patch.setattr(building, "generate", Mock(side_effect=KeyboardInterrupt))
        build(graded, expect=1)
    assert "Run `course build`" in do(graded, "bundle", expect=1)
    run_course("build", "--check", "--course", graded.root, expect=1)
    build(graded)
    assert "A doctor" in (graded.release(A) / NOTEBOOK).read_text()


def test_a_flag_stays_until_it_is_settled_and_then_until_new_work_arrives(course):
    hand_in(course, "a", submission(answers={"logistic_loss": LIBRARY}, written=""))
    grade(course)
    mark(course, "a", "logistic_loss", manual_score=1)
    assert standing(course, "a") == ("needs_review", "12", "0")
    set_flag(course, "a", False)
    assert grade(course, "--force")["a"]["status"] == "graded"
    assert standing(course, "a") == ("graded", "12", "0")

    hand_in(
        course, "a", submission(answers={"logistic_loss": LIBRARY, "predict": None}, written="")
    )
    assert grade(course)["a"]["status"] == "needs_review"
    assert "scikit-learn" in do(course, "settle", "a")
    assert standing(course, "a") == ("graded", "10", "0")

    set_flag(course, "a", True)
    hand_in(course, "a", submission(written=""))
    assert "Flagged in formgrader." in grade(course)["a"]["notes"]


def test_work_that_cannot_be_graded_can_be_marked_by_hand(graded):
    tasks = "sigmoid predict logistic_loss logistic_gradient gradient_descent separable_data"
    for task in tasks.split():
        do(graded, "score", "di_4", task, 2)
    assert standing(graded, "di_4") == ("not_graded", "", "")
    do(
        graded,
        "score",
        "di_4",
        "confidently_wrong",
        1,
        "--extra",
        0.5,
        "--comment",
        "Read on paper.",
    )
    assert standing(graded, "di_4") == ("graded", "13.5", "0")
    do(graded, "feedback")
    assert "Read on paper." in page_of(graded, "di_4").read_text(encoding="utf-8")


def test_a_late_resubmission_never_costs_what_was_earned_on_time(course):
    def attempt(day, notebook):
        stem = f"HW_ada_attempt_2020-03-{day:02}-10-00-00"
        import_zip(course, {f"{stem}_{NOTEBOOK}": notebook}, "--timezone=UTC")

    penalise(course)
    attempt(1, submission(written="On time."))
    attempt(20, submission(written="Late."))
    both = (
        "Attempt 1 (on time) earns 15. Attempt 2 (19 days late) earns 15, or 0 after the penalty."
    )
    assert both in do(course, "grade")
    assert both in exported(course)[0]["ada"]["notes"]
    assert "On time." in (course.autograded("ada", A) / NOTEBOOK).read_text()
    mark(course, "ada", "separable_data", manual_score=0)
    mark(course, "ada", "confidently_wrong", manual_score=1)
    assert standing(course, "ada") == ("graded", "16", "0")
    do(course, "feedback")
    assert both.replace("earns 15.", "earns 16.") in page_of(course, "ada").read_text(
        encoding="utf-8"
    )

    do(course, "extend", "ada", "--days", 18)  # now the late one could be worth 17.1
    assert standing(course, "ada") == ("needs_review", "16", "2")
    assert "Late." in (course.autograded("ada", A) / NOTEBOOK).read_text()
    mark(course, "ada", "separable_data", manual_score=2)
    mark(course, "ada", "confidently_wrong", manual_score=2)
    assert standing(course, "ada") == ("graded", "17.1", "0")


def test_a_stated_time_stays_with_its_attempt_and_the_next_is_asked_about(graded):
    penalise(graded)
    do(graded, "late", "ada_1", "--days", 2)
    import_zip(graded, {f"ada_1_601_{NOTEBOOK}": submission(written="Again.")})
    assert "Attempt 1 has a time but attempt 2 has none" in grade(graded)["ada_1"]["notes"][0]
    assert standing(graded, "ada_1")[0] == "needs_review"
    assert "1  2020-03-03 23:59:59 UTC" in do(graded, "attempts", "ada_1", "--timezone=UTC")
    do(graded, "late", "ada_1", "--days", 3)
    assert standing(graded, "ada_1") == ("graded", "12", "2")


def test_an_earlier_attempt_can_be_chosen(graded):
    mark(graded, "ada_1", "separable_data", manual_score=2)
    import_zip(graded, {"ada_1_601_a.pdf": b"%PDF-1.7"})
    assert "Attempt 1 could be graded" in do(graded, "grade")
    do(graded, "attempts", "ada_1", "--use", 1)
    assert standing(graded, "ada_1") == ("graded", "17", "1")
    assert (graded.submitted("ada_1", A) / NOTEBOOK).exists()


def test_an_extension_can_be_given_before_anything_is_known(course):
    assert "waits for them" in do(course, "extend", "ADA", "nobody", "--days", 2)
    penalise(course)
    import_zip(course, {f"HW_ada_attempt_2020-03-04-10-00-00_{NOTEBOOK}": submission()})
    grade(course)
    rows, said = exported(course)
    assert (rows["ada"]["days_late"], rows["ada"]["score"]) == ("1", "13.5")
    assert "stored for nobody on the roster: nobody" in said
    with course.gradebook() as gradebook:
        gradebook.grant_extension(A, "ada", days=3)
    assert exported(course)[0]["ada"]["score"] == "15"
