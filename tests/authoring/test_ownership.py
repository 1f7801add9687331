"""A course owns its lessons, helpers and data, and hands out only what its notebooks use."""

import json
import shutil
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from classroom_support import edit
from support import grade, hand_in, nbgrader, nbgrader_scores, run_course

from autograder.authoring.assignment import Assignment
from autograder.authoring.check_files import check_files
from autograder.authoring.data_files import Passage, data_files, require_present
from autograder.errors import CourseError
from autograder.study import workspace

A = "09_scaling"
FILES = {
    f"{A}.py": """# %% [markdown]
# # Scaling
# ![a sketch](figures/sketch.svg)

# %%
import numpy as np

from lecture_lib import check
from lecture_lib.lessons import scaling as lesson

OFFSET = np.loadtxt("data/offset.csv")

# %%
def scaled(x):
    ### BEGIN SOLUTION
    return lesson.FACTOR * x + OFFSET  # as in data/answers.csv
    ### END SOLUTION

# %%
check(scaled)

# %%
def doubled(x):
    ### BEGIN SOLUTION
    return 2 * scaled(x)
    ### END SOLUTION

# %%
check(doubled)

# %% tags=["demo"]
import pandas
""",
    f"rubrics/{A}.py": """from _inputs import vectors
from autograder.rubric import Aspect, Exercise, Mistake

ASPECTS = [Aspect("values", 1.0, vectors)]
WRONG = [Mistake("You subtract.", swap={"+": "-"})]
EXERCISES = [
    Exercise("scaled", points=2, aspects=ASPECTS, hints=["Multiply."], mistakes=WRONG),
    Exercise("doubled", points=1, aspects=ASPECTS, hints=["Twice."], mistakes=[]),
]
""",
    "rubrics/_inputs.py": "def vectors(rng):\n    yield (rng.normal(size=3),)\n",
    "lessons/scaling.py": "from .constants import FACTOR\n",
    "lessons/constants.py": "FACTOR = 3\n",
    "data/offset.csv": "5\n",
    "data/answers.csv": "secret\n",
    "figures/sketch.svg": "<svg/>",
}


def write(folder):
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def build(course, expect=0):
    return run_course("build", A, "--course", course.root, expect=expect)


def bundled(course, name):
    run_course("bundle", name, "--course", course.root)
    with zipfile.ZipFile(course.root / "handouts" / f"{name}.zip") as archive:
        return {n.partition("/")[2]: archive.read(n).decode() for n in archive.namelist()}


@pytest.fixture
def own(course):
    write(course.solutions)
    build(course)
    return course


@pytest.fixture
def solutions(tmp_path):
    return write(tmp_path / "solutions")


def test_a_bundle_holds_what_is_used_and_lists_what_is_imported(own):
    files = bundled(own, A)
    assert {name for name in files if not name.startswith("lecture_lib/")} == {
        f"{A}.ipynb",
        "README.md",
        "requirements.txt",
        "data/offset.csv",
        "figures/sketch.svg",
    }
    lessons = {name.rpartition("/")[2] for name in files if "/lessons/" in name}
    assert lessons == {"__init__.py", "scaling.py", "constants.py"}
    assert "lecture_lib/cifar.py" not in files
    wanted = files["requirements.txt"]
    assert "pandas>=" in wanted and "jupyterlab<5" in wanted and "arro3" not in wanted


def test_an_edited_lesson_is_kept_and_handed_out(course):
    lesson = course.solutions / "lessons" / "logistic.py"
    assert list(lesson.parent.glob("*.py")) == [lesson]
    lesson.write_text(lesson.read_text() + "MINE = 1\n")
    run_course("init", course.root, "01_logistic")
    assert "MINE" in bundled(course, "01_logistic")["lecture_lib/lessons/logistic.py"]


def test_only_built_files_are_removed_when_no_longer_used(own):
    mine = own.source(A) / "lecture_lib" / "lessons" / "mine.py"
    mine.write_text("from lecture_lib import data")
    (own.solutions / "lessons" / "scaling.py").write_text("FACTOR = 3")
    edit(own.solutions / f"{A}.py", "![a sketch](figures/sketch.svg)", "No sketch.")
    build(own)
    for folder in (own.source(A), own.release(A)):
        assert not (folder / "figures").exists() and not list(folder.rglob("constants.py"))
        assert list(folder.rglob("mine.py")) and (folder / "lecture_lib" / "data.py").exists()


def test_grading_uses_the_course_s_lessons_and_notices_an_edit(own):
    notebook = (own.source(A) / f"{A}.ipynb").read_text()
    hand_in(own, "right", notebook.encode(), A)
    hand_in(own, "fixed", notebook.replace("lesson.FACTOR", "3").encode(), A)
    # The reference stands in for `scaled`, and must not import the lesson that lies in scratch.
    hand_in(own, "borrows", notebook.replace("lesson.FACTOR", "7").encode(), A)
    for name in ("lessons/constants.py", "lecture_lib/lessons/constants.py"):
        hand_in(own, "borrows", b"FACTOR = 7", A, name)

    def scores():
        return {name: s["score"] for name, s in grade(own, assignment_id=A).items()}

    assert scores() == {"right": 3, "fixed": 3, "borrows": 1}
    edit(own.solutions / "lessons" / "constants.py", "3", "4")
    assert scores() == {"right": 3, "fixed": 1, "borrows": 1}


def test_unmodified_nbgrader_finds_lessons_helpers_and_data(own):
    hand_in(own, "right", (own.source(A) / f"{A}.ipynb").read_bytes(), A)
    (own.root / "nbgrader_config.py").write_text("")
    nbgrader(own.root, "autograde", A)
    assert nbgrader_scores(own, A) == {"right": {"scaled": 2, "doubled": 1}}


def test_an_author_s_working_folder_supplies_lessons(solutions):
    code = "from lecture_lib.lessons import scaling; print(scaling.FACTOR)"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=solutions).strip() == b"3"


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("lessons/constants.py", "3", "4"),
        ("rubrics/_inputs.py", "3", "4"),
        ("data/offset.csv", "5", "6"),
    ],
)
def test_each_part_counts_and_none_outlives_an_edit(solutions, name, old, new):
    def drawn():
        outline, cases = check_files(Assignment(solutions / f"{A}.py"), solutions).values()
        return json.loads(outline)["fingerprint"], cases

    before = drawn()
    edit(solutions / name, old, new)
    assert all(now != then for now, then in zip(drawn(), before))
    assert not {"_inputs", "lecture_lib.lessons.scaling"} & set(sys.modules)


def test_words_and_rounding_rewrite_no_numbers(own):
    checks = own.source(A) / "lecture_lib" / "checks"
    before = (checks / f"{A}.cases").read_bytes()
    edit(own.solutions / "rubrics" / f"{A}.py", "Multiply.", "Scale it.")
    edit(own.solutions / "rubrics" / f"{A}.py", "You subtract.", "Add it.")
    np.savetxt(own.solutions / "data" / "offset.csv", [5 + 1e-13])
    build(own)
    assert (checks / f"{A}.cases").read_bytes() == before
    assert '"says": "Add it."' in (checks / f"{A}.json").read_text()
    np.savetxt(own.solutions / "data" / "offset.csv", [5 + 1e-5])
    build(own)
    assert (checks / f"{A}.cases").read_bytes() != before


def test_a_missing_file_stops_the_build_and_then_the_bundle(own):
    (own.solutions / "data" / "offset.csv").unlink()
    said = build(own, expect=1)
    assert "Cell 2 of" in said and "in solutions/data/offset.csv" in said
    assert said == run_course("audit", A, "--course", own.root, expect=1)
    run_course("bundle", A, "--course", own.root, expect=1)
    assert not (own.root / "handouts").exists()


def test_an_assignment_that_never_built_is_not_silently_left_out(course):
    (write(course.solutions) / "figures" / "sketch.svg").unlink()
    assert "figures/sketch.svg" in build(course, expect=1)
    assert "has not been built" in run_course("bundle", "--course", course.root, expect=1)


def test_a_lesson_that_only_an_answer_imports_is_refused(course):
    source = write(course.solutions) / f"{A}.py"
    edit(source, "    return 2 *", "    from lecture_lib.lessons import risk\n    return 2 *")
    assert "only the answer to doubled" in build(course, expect=1)


@pytest.mark.parametrize(
    ("code", "names"),
    [
        ('Path("figures") / name', ["figures/sketch.svg"]),
        ('open(f"figures/{name}")', ["figures/sketch.svg"]),
        ('plot(label="data"); table["data"]', []),
        (f'"{A}.py", "rubrics/", "./", "lessons/", "data/../rubrics/_inputs.py"', []),
        ('"../seed.txt", "linked/"', []),
    ],
)
def test_which_mentions_hand_out_files(solutions, code, names):
    (solutions.parent / "seed.txt").write_text("secret")
    (solutions / "linked").mkdir()
    (solutions / "linked" / "outside.csv").symlink_to(solutions.parent / "seed.txt")
    (solutions / "linked" / "source.csv").symlink_to(solutions / f"{A}.py")
    assert list(data_files([Passage("", code)], solutions)) == names


def test_a_file_that_the_notebook_writes_is_not_missing():
    reads = Passage("Cell 2", 'np.load("w.npy")')
    require_present([Passage("Cell 1", 'np.save("w.npy", w)'), reads], ())
    with pytest.raises(CourseError, match="Cell 2 names w.npy"):
        require_present([reads], ())


def test_a_learner_gets_the_data(solutions, monkeypatch):
    from autograder.study import own_work

    root = solutions.parent
    (root / "lecture_lib").mkdir()
    run_course("build", "--course", root)
    for module in (workspace, own_work):
        monkeypatch.setattr(module, "PACKAGED", root)
    monkeypatch.setattr(own_work, "_templates", own_work._templates.__wrapped__)
    workspace.fill_workspace(root / "work")
    worked = workspace.write_worked_solution(A, root / "work")
    for folder in (root / "work", worked.parent):
        assert [path.name for path in (folder / "data").iterdir()] == ["offset.csv"]
    shutil.rmtree(worked.parent / "data")
    assert "3 of 3" in run_course("check", worked)
