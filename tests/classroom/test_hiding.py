import json

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from traitlets.config import Config

from autograder.authoring.notebooks import HIDDEN_TEST
from autograder.pages.hiding import HideTests

SECRET = "assert square(17) == 289"
TEST = f"assert square(2) == 4\n### BEGIN HIDDEN TESTS\n{SECRET}\n### END HIDDEN TESTS"


def hidden(*cells, config=None):
    return (
        HideTests(config=config or Config())
        .preprocess(new_notebook(cells=cells), {"judged": {"sigmoid"}})[0]
        .cells
    )


def error(line):
    return new_output("error", ename="AssertionError", evalue="", traceback=[line])


@pytest.mark.parametrize("output", [error(SECRET), new_output("stream", text="called with 17")])
def test_a_plain_test_loses_its_hidden_lines_and_outputs(output):
    [cell] = hidden(new_code_cell(TEST, outputs=[output]))
    assert cell.source == "assert square(2) == 4"
    assert "17" not in json.dumps(cell.outputs)
    assert ("failed" in cell.outputs[0].text) == (output.output_type == "error")


def test_a_judged_exercise_keeps_its_card_but_not_what_the_answer_printed():
    card = new_output("display_data", data={"text/plain": "sigmoid passes"})
    source = HIDDEN_TEST.format(assignment="01_logistic", exercise="sigmoid", call="check(sigmoid)")
    roles = {"nbgrader": {"grade_id": "sigmoid", "solution": False}}
    [cell] = hidden(
        new_code_cell(source, metadata=roles, outputs=[new_output("stream", text="[1.5]"), card])
    )
    assert (cell.source, cell.outputs) == ("check(sigmoid)", [card])


def test_another_cell_cannot_quote_a_hidden_line():
    coloured = SECRET.replace("17", "\x1b[32m17\x1b[39m")
    _, quoting, innocent = hidden(
        new_code_cell(TEST),
        new_code_cell("helper()", outputs=[error(coloured)]),
        new_code_cell("1 / 0", outputs=[error("1 / 0")]),
    )
    assert "289" not in json.dumps(quoting.outputs)
    assert innocent.outputs == [error("1 / 0")]


def test_marking_schemes_unclosed_regions_and_a_course_s_own_markers():
    task, test = hidden(
        new_markdown_cell("Prove it.\n=== BEGIN MARK SCHEME ===\nInduct.\n=== END MARK SCHEME ==="),
        new_code_cell(f"shown()\n# SECRET FROM HERE\n{SECRET}"),
        config=Config({"ClearHiddenTests": {"begin_test_delimeter": "SECRET FROM HERE"}}),
    )
    assert (task.source, test.source) == ("Prove it.", "shown()")
