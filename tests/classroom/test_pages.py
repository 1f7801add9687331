import re
from dataclasses import replace
from urllib.parse import urldefrag, urljoin
from urllib.request import urlopen

import nbformat
import pytest
from bs4 import BeautifulSoup
from classroom_support import SCRIPT, A, do, import_zip, mark, page_of
from nbformat.v4 import new_code_cell, new_notebook
from nbgrader.converters import GenerateAssignment
from nbgrader.coursedir import CourseDirectory
from support import ASSIGNMENTS, grade, hand_in, run_course, submission

from autograder.cells import Cell, read_cells
from autograder.cli.options import opened
from autograder.pages import rendering
from autograder.pages.feedback import write_feedback
from autograder.pages.mistakes import for_instructor
from autograder.records.facts import Criterion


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
    assert re.search(
        r"predict 0 / 2 Your result is the opposite.* return \(X @ theta.*Mind the sign.", summary
    )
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
    [common] = page.select("#mistakes > table > tr")
    assert re.fullmatch("predict 2 Their result is the opposite.* bo_2; cy_3", words(common))
    assert "Their function never uses" in words(page.select_one("details#rare:not([open])"))
    assert "1 handed in nothing" in words(page.select_one(".facts"))
    everyone = [words(row) for row in page.select("#everyone table > tr")]
    assert "Al Smith, Jr. absent Nothing handed in –" in everyone
    assert "bo_2 Graded, late, 2 to mark 13" in everyone
    assert [words(bar) for bar in page.select(".histogram > div")][6:8] == ["3", "1"]
    assert re.search("bo_2.*Late.*di_4.*PDF.*Smith", words(page.find(id="attention")))
    assert [words(line) for line in page.select("#unmarked summary")] == [
        "Question 1: 4 answers",
        "Question 2: 3 answers",
    ]


@pytest.mark.parametrize("place", ["graded/reports/class.html", "else #where/class.html"])
def test_every_link_of_the_report_leads_to_the_work_and_nothing_is_handed_out(graded, place):
    out = graded.root.parent / place
    do(graded, "report", "--out", out)
    links = {urljoin(out.as_uri(), link["href"]) for link in read(out).select("a")}
    assert len(links) > 10
    for address, anchor in map(urldefrag, links):
        with urlopen(address) as page:
            assert not anchor or f'id="{anchor}"' in page.read().decode()
    work = read(graded.root / "reports" / "work" / A / "bo_2" / f"{A}.html")
    assert read(out).select_one("#mistakes a")["href"].endswith(f"bo_2/{A}.html#task-predict")
    assert "X @ theta < 0" in words(work.find(id="task-predict"))
    assert list(out.parent.glob("*.html")) == [out]
    assert not page_of(graded, "bo_2").exists()
    assert "Students get" in do(graded, "report", "--out", page_of(graded, "bo_2"), expect=1)


def test_late_work_counts_as_late_without_a_score(graded):
    import_zip(graded, {"flo_LATE_6_506_essay.pdf": b"%PDF-1.7"})
    do(graded, "report")
    assert "2 late" in words(read(graded.root / "reports" / f"{A}.html").select_one(".facts"))


def test_a_diagnosis_is_reworded_for_the_instructor():
    said = "You sum `your` rows. Take the mean. Your loss is too large."
    assert for_instructor(said) == "They sum `your` rows. Their loss is too large."


def test_feedback_explains_a_marker_s_points_and_the_criteria(graded):
    hand_in(graded, "fay", submission(answers={"predict": None}))
    grade(graded)
    mark(graded, "fay", "predict", manual_score=2, extra_credit=0.5)
    mark(graded, "fay", "separable_data", manual_score=0.5)
    ticks = [
        ("right", 0.5, True),
        (SCRIPT, 0.5, False),
        ("vague", -0.25, True),
        ("long", -1, False),
    ]
    with opened(graded.root, A) as ledger:
        overview = ledger.overview()
        [lines] = [s.scored.lines for s in overview.scored if s.student == "fay"]
        question, practice = lines[f"{A}/separable_data"], lines[f"{A}/sigmoid"]
        question.criteria.extend((Criterion(t, t, share), met) for t, share, met in ticks)
        lines[f"{A}/sigmoid"] = replace(
            practice, task=replace(practice.task, points=0), automatic=0
        )
        write_feedback(ledger, overview)
    page = read(page_of(graded, "fay"))
    assert "Not written yet" not in words(page)
    assert re.search("predict 2.5 / 2 [^/]* 0.5 points of extra credit", words(page.table))
    assert [words(item) for item in page.select(".criteria li")] == [
        "Met (1 point) right",
        f"Not met (1 point) {SCRIPT}",
        "Deducted (0.5 points) vague",
        "Not deducted (2 points) long",
    ]
    assert "0 / 0" not in words(page)
    assert "sigmoidPractice" in map(words, page.select(".tag"))


def test_an_answer_reads_as_it_was_written(graded):
    folder = graded.autograded("eve_5", A)
    cells = read_cells((folder / f"{A}.ipynb").read_bytes())
    [cell] = [cell for cell in cells if cell.grade_id == "separable_data"]
    shown = BeautifulSoup(rendering.answer(cell, folder), "html.parser")
    assert words(shown).startswith(SCRIPT)
    assert not shown.select("script, img, a")
    assert "<script" not in cell.source


def test_an_answer_shows_only_pictures_from_its_own_folder(tmp_path):
    (own := tmp_path / "own").mkdir()
    for path in (own / "my plot.png", own / "notes.txt", tmp_path / "other.png"):
        path.write_bytes(b"abc")
    (own / "link.png").symlink_to(tmp_path / "other.png")
    links = ["my%20plot.png", "notes.txt", "../other.png", "link.png", "gone.png", "a%00.png"]
    cell = Cell("markdown", " ".join(f"![]({link})" for link in links))
    shown = BeautifulSoup(rendering.answer(cell, own), "html.parser")
    assert [img["src"] for img in shown.select("[src]")] == ["data:image/png;base64,YWJj"]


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
