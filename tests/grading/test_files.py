"""Which of the files handed in is graded, and which others it can use."""

import io
import json
import time
import zipfile

import pytest
from edits import add
from nbformat import v4
from support import blank, grade, hand_in, submission

from autograder.cells import read_cells
from autograder.grading.intake import Upload, read_upload, take_in
from autograder.grading.template import Template
from autograder.settings import Limits
from autograder.study.nearby import files_near

NAME = "01_logistic.ipynb"


def packed(notebook):
    return json.dumps(notebook).encode()


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def taken(files):
    return take_in(Upload(files), [Template("01_logistic", read_cells(packed(blank())))], Limits())


def with_scratch(notebook):
    return packed(add(add(notebook, "print(1)"), "print(2)"))


SOLVED = packed(submission())


def test_a_colon_in_a_name(tmp_path):
    (tmp_path / "HW 1: logistic.ipynb").write_bytes(SOLVED)
    intake = taken(read_upload(tmp_path, Limits()).files)
    assert intake.notebooks["01_logistic"].name == "HW 1: logistic.ipynb"


@pytest.mark.parametrize(
    ("chosen", "other", "content"),
    [
        (NAME, "old/draft.ipynb", with_scratch(submission())),
        (NAME, f"old/{NAME}", with_scratch(submission())),
        ("01_logistic-1.ipynb", "draft.ipynb", with_scratch(submission())),
        ("done.ipynb", NAME, packed(blank())),
        ("done.ipynb", NAME, with_scratch(blank())),
    ],
    ids=["draft", "old copy", "numbered", "blank", "blank with scratch"],
)
def test_answers_count_first_and_then_the_name(chosen, other, content):
    intake = taken({chosen: SOLVED, other: content})
    assert (intake.notebooks["01_logistic"].name, intake.concerns) == (chosen, [])


def test_a_draft_with_other_answers_is_flagged():
    draft = with_scratch(submission(answers={"predict": "return 0"}))
    intake = taken({NAME: SOLVED, "old/draft.ipynb": draft})
    assert intake.notebooks["01_logistic"].name == NAME
    assert "other answers" in intake.concerns[0]


def test_a_merge_conflict_is_named():
    conflicted = b'{"cells": [\n<<<<<<< HEAD\n1\n=======\n2\n>>>>>>> main\n]}'
    assert "merge conflict" in taken({NAME: conflicted}).problems[0]


def test_zips_in_zips_are_opened_up_to_a_limit():
    nested = zipped({NAME: SOLVED})
    assert taken({"a.zip": zipped({"b.zip": nested})}).notebooks
    for _ in range(30):
        nested = zipped({"a.zip": nested})
    intake = taken({"a.zip": nested})
    assert not intake.notebooks and "not opened" in intake.problems[0]


def test_no_file_from_a_zip_leaves_the_folder():
    intake = taken({"a.zip": zipped({NAME: SOLVED, "/rooted/x": "", "C:/x": "", "../x": ""})})
    assert set(intake.data) == {"a.zip", "rooted/x"}


def test_a_numbered_copy_never_replaces_the_original():
    notebook = packed(add(submission(), "import helpers"))
    intake = taken({NAME: notebook, "helpers.py": b"1", "helpers-1.py": b"2"})
    assert intake.data["helpers.py"] == b"1"


def test_check_reads_only_what_the_code_could_mean(tmp_path):
    for name in ("utils/helper.py", "photos/a/helper.py", "other.py", "02.ipynb", "utils/b/c.py"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("")
    (tmp_path / "utils" / "utils").symlink_to(tmp_path / "utils")
    found = files_near(tmp_path / NAME, "from utils import helper", Limits())
    assert {name.replace("utils/", "") for name in found} == {"helper.py"}
    assert "utils/helper.py" in found


def test_the_largest_notebook_takes_the_grader_little_time(course):
    notebook = submission(answers={"sigmoid": "return helper(z)"})
    notebook.cells.insert(2, v4.new_code_cell("def helper(z):\n    return SCALE * z\nSCALE = 2"))
    scratch = v4.new_code_cell()
    notebook.cells += [
        scratch | {"source": f"x{n} = helper({n})", "id": f"s{n}"} for n in range(2900)
    ]
    hand_in(course, "s", notebook)
    start = time.process_time()
    assert grade(course, "--jobs=1")["s"]["score"] == 13
    assert time.process_time() - start < 15
