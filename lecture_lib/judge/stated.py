"""Answers that are stated and not computed on inputs: a value in a variable, or a choice."""

import re
from typing import Any

import numpy as np

from lecture_lib.judge.answers import Answers
from lecture_lib.judge.compare import as_numbers, same
from lecture_lib.judge.own_problems import as_key
from lecture_lib.judge.records import Form, Suite, Verdict
from lecture_lib.judge.structures import kind_of

FORM_ONLY = "It has the right form. Whether it is right is judged when your work is graded."
NO_KEY = "A key is a short text in quotes, or a whole number."
WRONG = "That is not the right value."
INCOMPLETE = "All that you chose is right, but there is more."


def judge_stated(suite: Suite, answers: Answers) -> Verdict:
    """The suite that students get of a graded one has its form, and no case."""
    assert suite.form
    answers.describe(suite.name)
    (outcome,) = answers.call(suite.name, [[]], suite.driver)
    value = outcome.value
    if value is None:
        cure = f"Put your answer in the variable `{suite.name}`, and run its cell."
        return Verdict("unattempted", message=f"Not answered yet. {cure}")
    if suite.own:
        return (
            Verdict("passed", 1.0)
            if as_key(value)
            else Verdict("failed", message=NO_KEY, cause=NO_KEY)
        )
    if suite.form.options:
        value = read_choice(value, suite.form.options)
    if fault := _form_fault(value, suite.form):
        return Verdict("failed", message=fault, cause=fault)
    if not suite.aspects:
        return Verdict("accepted", 1.0, FORM_ONLY)
    expected = suite.aspects[0].cases[0].expected
    if same(value, expected, suite.tolerance, squeeze=True):
        return Verdict("passed", 1.0)
    reasons = [
        mistake.says
        for mistake in suite.mistakes
        if (
            mistake.values[0] in value
            if suite.form.options
            else same(value, mistake.values[0], suite.tolerance, squeeze=True)
        )
    ]
    reasons = reasons or [INCOMPLETE if suite.form.options else WRONG]
    return Verdict("failed", message=" ".join(reasons), cause=reasons[0])


def read_choice(value: Any, options: list[str]) -> list[str] | None:
    """The options named, however they are written: "B", "(b)", "a and c", "ac" or ["a", "c"]."""
    if isinstance(value, np.ndarray):
        value = [f"{number:g}" for number in value.flat]
    elif isinstance(value, list | tuple):
        value = [
            f"{part:g}" if isinstance(part, np.ndarray) and not part.ndim else part
            for part in value
        ]
    texts = value if isinstance(value, list) else [value]
    by_words = {_words(option): option for option in options}
    chosen = set()
    for text in map(_words, map(str, texts)):
        words = [word for word in text.split() if word != "and"]
        readings = ([text], words, [*"".join(words)])
        if not (found := next((r for r in readings if r and {*r} <= by_words.keys()), None)):
            return None
        chosen |= {by_words[word] for word in found}
    return sorted(chosen)


def _words(text: str) -> str:
    return " ".join(re.findall(r"[-+]?\w+(?:\.\d+)?", text.casefold()))


def form_of(expected: Any) -> Form:
    numbers = as_numbers(expected)
    if numbers is None or kind_of(expected) in ("a set", "a Series", "a DataFrame"):
        return Form(kind=kind_of(expected))
    return Form(shape=list(numbers.shape))


def _form_fault(value: Any, form: Form) -> str:
    if form.options:
        listed = ", ".join(f'"{option}"' for option in form.options)
        if form.several:
            return "" if value is not None else f"Give a list of those that hold, out of {listed}."
        return "" if value and len(value) == 1 else f"Give exactly one of {listed}."
    if form.shape is None:
        sequences = {"a set", "a list", "a tuple", "an array"}
        fits = kind_of(value) == form.kind or {kind_of(value), form.kind} <= sequences
        return "" if fits else f"It should be {form.kind}."
    numbers = as_numbers(value)
    if numbers is None or numbers.squeeze().shape != np.empty(form.shape).squeeze().shape:
        wanted = f"an array of shape {tuple(form.shape)}" if form.shape else "one number"
        return f"It should be {wanted}{', with no quotes' * isinstance(value, str)}."
    return ""
