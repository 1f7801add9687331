import re

import pytest
from bs4 import BeautifulSoup
from classroom_support import SCRIPT, A, do, mark, page_of
from support import ASSIGNMENTS, run_course

from autograder.classroom import rendering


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
    assert re.search("predict 0 / 2 The classes are swapped.*Mind the sign.", summary)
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


def test_only_the_instructor_s_html_is_kept():
    assert "<details>" in rendering.markdown("<details>Why?</details>", authored=True)
    assert "<details>" not in rendering.markdown("<details>Why?</details>")


def test_the_demo_goes_from_download_to_report(tmp_path):
    said = run_course("demo", tmp_path / "demo")
    assert "28 grades" in said
    assert read(tmp_path / "demo" / "reports" / f"{A}.html").select("#mistakes td")
    assert "in use" in run_course("demo", tmp_path, expect=1)
