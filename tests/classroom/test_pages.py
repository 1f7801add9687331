import re

import nbformat
import pytest
from bs4 import BeautifulSoup
from classroom_support import SCRIPT, A, do, mark, page_of
from nbformat.v4 import new_code_cell, new_notebook
from nbgrader.converters import GenerateAssignment
from nbgrader.coursedir import CourseDirectory
from support import ASSIGNMENTS, grade, hand_in, run_course

from autograder.pages import rendering


def read(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


def words(element):
    return " ".join(element.get_text().split())


def test_feedback_explains_the_score_and_gives_nothing_away(graded):
    mark(graded, "cy_3", "confidently_wrong", manual_score=1.5)
    with graded.gradebook() as gradebook:
        gradebook.find_comment("predict_answer", A, A, "cy_3").manual_comment = "Mind the *sign*."
        gradebook.db.commit()
    do(graded, "feedback")
    page = read(page_of(graded, "cy_3"))
    summary, text = words(page.table), words(page)
    assert page.find(id="score").text == "14.5"
    assert re.search("predict 0 / 2 Likely cause: The classes are swapped.*Mind the sign.", summary)
    assert "1 written answer not marked yet" in text
    assert "Graded Copy (1).ipynb" in text
    assert page.find("mfrac")
    assert not page.select("script, link, [src^=http]")
    solution = ASSIGNMENTS[A].solution_body("predict").strip().splitlines()[-1]
    for secret in (graded.seed, "HIDDEN", "hidden_check", solution, "Marking:"):
        assert secret not in text
    assert "could not be graded" in words(read(page_of(graded, "di_4")))


def test_the_report_counts_mistakes_and_lists_who_needs_a_look(graded):
    mark(graded, "ada_1", "separable_data", manual_score=0)
    do(graded, "report")
    page = read(graded.root / "reports" / f"{A}.html")
    commonest = [words(cell) for cell in page.select("#mistakes td")[:3]]
    assert commonest[:2] == ["2", "predict"]
    assert "swapped" in commonest[2]
    assert [words(bar) for bar in page.select(".histogram > div")][6:8] == ["3", "1"]
    assert re.search("bo_2.*Late.*di_4.*PDF.*Smith", words(page.find(id="attention")))
    assert [words(line) for line in page.select("#unmarked summary")] == [
        "Question 1: 4 answers",
        "Question 2: 3 answers",
    ]


@pytest.mark.parametrize("text", [SCRIPT, f"$\\text{{{SCRIPT}}}$", f"$$\\frac{{{SCRIPT}$$"])
def test_markup_in_an_answer_stays_text(text):
    page = BeautifulSoup(rendering.markdown(text), "html.parser")
    assert not page.select("script, img")
    assert "<script>" in page.get_text()


def test_an_answer_links_to_no_script_and_loads_no_picture():
    text = "![](https://example.org/a.png) [a](javascript:x) $\\href{javascript:x}{b}$"
    assert not BeautifulSoup(rendering.markdown(text), "html.parser").select("[src], [href]")


def test_mathematics_shows_no_raw_command():
    page = BeautifulSoup(rendering.markdown(r"$\arg\max \Big\lceil x < 1$"), "html.parser")
    assert words(page.math) == "argmax⌈x<1"


def test_only_the_instructor_s_html_is_kept():
    assert "<details>" in rendering.markdown("<details>Why?</details>", authored=True)
    assert "<details>" not in rendering.markdown("<details>Why?</details>")


def test_the_demo_goes_from_download_to_report(tmp_path):
    said = run_course("demo", tmp_path / "demo")
    assert "28 grades" in said
    assert read(tmp_path / "demo" / "reports" / f"{A}.html").select("#mistakes td")
    assert "not empty" in run_course("demo", tmp_path, expect=1)


def test_a_plain_nbgrader_assignment_gets_feedback_without_its_hidden_test(course):
    def cell(source, grade_id, **kind):
        flags = {"schema_version": 3, "grade": False, "solution": False, "locked": False}
        return new_code_cell(source, metadata={"nbgrader": flags | kind | {"grade_id": grade_id}})

    answer = "def square(x):\n    ### BEGIN SOLUTION\n    return x**2\n    ### END SOLUTION"
    test = "### BEGIN HIDDEN TESTS\nassert square(1234) == 1522756\n### END HIDDEN TESTS"
    cells = [cell(answer, "code", solution=True), cell(test, "test", grade=True, points=3)]
    course.source("ps1").mkdir()
    nbformat.write(new_notebook(cells=cells), course.source("ps1") / "ps1.ipynb")
    directory = CourseDirectory(config=course.config, root=str(course.root), assignment_id="ps1")
    GenerateAssignment(coursedir=directory, config=course.config).start()
    notebook = nbformat.read(course.release("ps1") / "ps1.ipynb", as_version=4)
    notebook.cells[0].source = "def square(x):\n    raise ValueError(x)"
    hand_in(course, "ada", notebook, "ps1")
    grade(course, assignment_id="ps1")
    run_course("feedback", "ps1", "--course", course.root)
    text = words(read(course.feedback("ada", "ps1") / "ps1.html"))
    assert "test 0 / 3" in text
    assert "1234" not in text


def test_two_notebooks_that_share_a_test_s_id_each_get_their_own_message(course):
    roles = {"schema_version": 3, "grade": False, "solution": False, "locked": False}
    answer = {"nbgrader": roles | {"solution": True, "grade_id": "code"}}
    test = {"nbgrader": roles | {"grade": True, "points": 1, "grade_id": "test"}}
    course.source("ps1").mkdir()
    for name in ("f", "g"):
        code = f"def {name}():\n    ### BEGIN SOLUTION\n    pass\n    ### END SOLUTION"
        cells = [new_code_cell(code, metadata=answer), new_code_cell(f"{name}()", metadata=test)]
        nbformat.write(new_notebook(cells=cells), course.source("ps1") / f"{name}.ipynb")
    directory = CourseDirectory(config=course.config, root=str(course.root), assignment_id="ps1")
    GenerateAssignment(coursedir=directory, config=course.config).start()
    for name, error in (("f", "KeyError"), ("g", "IndexError")):
        notebook = nbformat.read(course.release("ps1") / f"{name}.ipynb", as_version=4)
        notebook.cells[0].source = f"def {name}():\n    raise {error}"
        hand_in(course, "ada", notebook, "ps1", f"{name}.ipynb")
    grade(course, assignment_id="ps1")
    run_course("feedback", "ps1", "--course", course.root)
    table = words(read(course.feedback("ada", "ps1") / "g.html").table)
    assert re.search(
        "f: test 0 / 1 The test raised KeyError.*g: test 0 / 1 The test raised IndexError", table
    )
