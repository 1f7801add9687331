"""What works in a student's kernel gets full marks, or a flag with the cause, from every command."""

import json
from dataclasses import replace

import pytest
from habits import CALLS, HABITS, LIBRARY, LOADS, PLAIN, SQUASH, Habit, notebook_of, saved
from support import grade, hand_in, run_course

from autograder.course import Course
from autograder.settings import Limits
from autograder.study import own_work

# These do not run from top to bottom as they stand, or lack a file that the student had.
# fmt: off
OTHERS = {
    "helper not handed in": Habit(CALLS, set_up="from helpers import squash", flag="from helpers import squash"),
    "script not handed in": Habit(CALLS, above=("%run helper.py",), flag="%run helper.py"),
    "file not handed in": Habit("return ONE / (1 + np.exp(-z))", above=("ONE = np.load('one.npy')",), flag="np.load('one.npy')"),
    "asks for a number": Habit("return ONE / (1 + np.exp(-z))", above=("ONE = int(input())",), flag="input()"),
    "decorator defined further down": Habit(before="@same", below=("def same(f): return f",), flag="`@same`"),
    "file saved further down": Habit(LOADS, below=("np.save('one.npy', 1.0)",)),
    "scratch cell that would break it": Habit(above=("np.seterr(all='raise')\nimport os\nos.remove('one.npy')",), body=LOADS, files={"one.npy": saved(1.0)}),
    "resubmitted helper": Habit(CALLS, set_up="from helpers import squash", files={"helpers-1.py": "", "helpers-2.py": SQUASH}),
    "downloaded helper": Habit(CALLS, set_up="from helpers import squash", files={"helpers (1).py": SQUASH}),
    "resubmitted data": Habit(LOADS, files={"one-2.npy": saved(1.0), "plot-1.png": "", "plot-2.png": ""}),
    "resubmitted notebook of helpers": Habit(CALLS, above=("%run helper.ipynb",), files={"helper-1.ipynb": notebook_of(SQUASH)}),
    "merge conflict in a cell": Habit(before="<<<<<<< HEAD\nA = 1\n=======\nA = 2\n>>>>>>> main", flag="merge conflict"),
}
# fmt: on
EVERY = HABITS | OTHERS


@pytest.fixture(scope="module")
def by_command(tmp_path_factory):
    root = tmp_path_factory.mktemp("habits")
    run_course("init", root / "course", "01_logistic")
    course = Course.open(root / "course")
    (course.root / "course.toml").write_text("[limits]\nexercise_seconds = 1")
    own_copies = []
    for name, habit in EVERY.items():
        notebook = habit.notebook()
        habit.write_files(hand_in(course, name, notebook).parent)
        (root / name).mkdir()
        habit.write_files(root / name)
        own_copies.append(root / name / f"{name}.ipynb")
        own_copies[-1].write_text(json.dumps(notebook))
    policy = replace(own_work._policy(), limits=Limits(exercise_seconds=1))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(own_work, "_policy", lambda: policy)
        patch.setattr(own_work, "_job", own_work.cache(own_work._job.__wrapped__))
        run_course("check", *own_copies, "--json", root / "check.json", expect=1)
    return {
        "grade": grade(course, "--jobs=1"),
        "full": grade(course, "--jobs=1", "--full", "--force"),
        "check": json.loads((root / "check.json").read_text())["students"],
    }


@pytest.mark.parametrize("name", EVERY)
def test_full_marks_or_a_flag_with_the_cause(by_command, name):
    result, flag = by_command["grade"][name], EVERY[name].flag
    if flag:
        assert result["status"] == "needs_review"
        assert any(flag in note for note in result["notes"]), result["notes"]
        assert result["score"] == 17
    else:
        assert (result["score"], result["status"]) == (19, "graded"), result
        messages = [exercise["message"] for exercise in result["exercises"].values()]
        assert name in OTHERS or not any(messages)
    for other in (by_command["full"][name], by_command["check"][name]):
        assert [other[key] for key in ("score", "status", "notes")] == [
            result[key] for key in ("score", "status", "notes")
        ]


@pytest.mark.parametrize("name", [name for name, h in HABITS.items() if LIBRARY in h.flag])
def test_the_message_names_the_failed_import(by_command, name):
    message = by_command["grade"][name]["exercises"]["sigmoid"]["message"]
    assert LIBRARY in message and "spelling" not in message


def test_a_typo_is_not_blamed_on_an_unrelated_import(course):
    typo = Habit(PLAIN.replace("np.", "pn."), before=f"import {LIBRARY}")
    hand_in(course, "s", typo.notebook())
    result = grade(course)["s"]
    assert "'pn'" in result["exercises"]["sigmoid"]["message"]
    assert result["status"] == "needs_review" and LIBRARY in result["notes"][0]
