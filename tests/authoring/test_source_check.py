"""Slips that would hand out an answer. In each, `!` marks the line that the error must name."""

import pytest
from support import run_course

from autograder.authoring.assignment import Assignment
from autograder.errors import CourseError

ABOVE = '# %% [markdown]\n# # Title\n\n# %% [markdown] question="first" points=1\n# Yes.\n\n'
ABOVE += "# %% [markdown]\n# Why?\n\n"


def header(text):
    return f"!# %% {text}\n# It is flat.\n"


def answer(begin="### BEGIN SOLUTION", end="### END SOLUTION", options=""):
    return f"# %%{options}\ndef f():\n    {begin}\n    return 1\n    {end}\n"


SLIPS = {
    header("[markdown] question=why points=2"): "quotes",
    header("[markdown] question='why points=2"): "quotes",
    header('[markdown] questoin="why" points=2'): "not understood",
    header('[markdown] Question="why" Points=2'): "not understood",
    header('[markdown] question="why", points=2'): "question=",
    header("[markdown] question: why"): "question=",
    header("[markdown] question"): "question=",
    header("Answer, 2 points [markdown]"): "not understood",
    header("[markdown] points=2"): "name",
    header('[markdown] question="" points=2'): "name",
    header('[markdown] question="two words" points=2'): "name",
    header('[markdown] question="first" points=2'): "of its own",
    header('[markdown] question="why"'): "needs points",
    header('[markdown] question="why" points="2"'): "needs points",
    header('[markdown] question="why" points=-1'): "needs points",
    header('question="why" points=2'): "a code cell",
    header('[raw] question="why" points=2'): "a raw cell",
    header('[markdwon] question="why" points=2'): "[markdown]",
    header('[markdown] tags=["solution"]'): "No tag hides",
    header('tags="demo"'): "tags=",
    header('tags=["demo", "demo"]'): "tags=",
    '!# [markdown] question="why" points=2\n# It is flat.': "does not start a new cell",
    '!# %%[markdown] question="why" points=2\n# It is flat.': "does not start a new cell",
    '# %%\nx = 1\n!# % [markdown] question="why" points=2': "does not start a new cell",
    "# It is flat.\n!# *Marking: 1 point.*": "marking notes",
    "!# It is flat. **Marking notes:** 1 point.": "marking notes",
    '# %% tags=["demo"]\nx = 1\n!# Marking: 1 point.': "marking notes",
    "!# ### BEGIN SOLUTION\n# It is flat.\n# ### END SOLUTION": "only in a code cell",
    '# %% [markdown] question="why" points=2\n!# BEGIN SOLUTION\n# END SOLUTION': "only in a code",
    answer("!### BEGIN SOLUTION", options=' tags=["demo"]'): "demonstration",
    answer("!### BEGIN SOLUTON"): "exactly `### BEGIN SOLUTION`",
    answer("!# begin solution", "# end solution"): "exactly `### BEGIN SOLUTION`",
    answer("!### BEIGN SOLUTOIN", "### EDN SOLUTOIN"): "exactly `### BEGIN SOLUTION`",
    answer("!### BEGIN ANSWER", "### END ANSWER"): "exactly `### BEGIN SOLUTION`",
    answer(end="!### END SOLUTOIN"): "exactly `### END SOLUTION`",
    answer("!### BEGIN SOLUTION", ""): "never closed",
    answer("", "!### END SOLUTION"): "exactly `### BEGIN SOLUTION`",
    answer("!### BEGIN SOLUTION") + "    ### BEGIN SOLUTION\n    ### END SOLUTION": "Join them",
    answer("!### BEGIN SOLUTION") + "def g(): ...": "one function",
    answer() + "!x = = 1": "syntax",
}


def read(tmp_path, text):
    (tmp_path / "a.py").write_text(text)
    return Assignment(tmp_path / "a.py").cells


@pytest.mark.parametrize("slip, cure", SLIPS.items())
def test_a_slip_is_refused_with_its_line_and_cure(tmp_path, slip, cure):
    text = ABOVE + slip
    line = text.partition("!")[0].count("\n") + 1
    with pytest.raises(CourseError) as raised:
        read(tmp_path, text.replace("!", ""))
    assert f"a.py, line {line}: " in str(raised.value)
    assert cure in str(raised.value).rpartition("\n")[0]


@pytest.mark.parametrize(
    "text",
    [
        "# ### The solution\n# Marking the points in red, we see a\n# second solution.",
        "# [markdown](https://example.org) has links",
        "# %% Plot the points\npoints=2\n# find solution",
        '# %% editable=true slideshow={"slide_type": ""} tags=["demo"]\nx = 1',
        answer("### BEGIN SOLUTION\n    # Marking: hidden with the answer"),
    ],
)
def test_ordinary_writing_is_accepted(tmp_path, text):
    assert read(tmp_path, ABOVE + text)[-1].source.endswith(text.split()[-1])


def test_the_build_stops_and_the_release_stays_as_it_was(course):
    source = course.solutions / "01_logistic.py"
    source.write_bytes(source.read_bytes().replace(b' question="', b' questoin="', 1))
    released = course.release("01_logistic") / "01_logistic.ipynb"
    before = released.read_bytes()
    assert "questoin=" in run_course("build", "--course", course.root, expect=1)
    assert released.read_bytes() == before
