"""An answer's error, in words that hold nothing of the check's own workings."""

import re

from lecture_lib.judge.records import Case, Outcome, Portable, Suite

ADVICE = {
    "^NameError": "Nothing has that name at that point.",
    "^UnboundLocalError": "A name that is assigned anywhere in a function is that function's own "
    "variable, and has no value until that line has run.",
    "NoneType": "Something there is None, which is what a function with no `return` gives, and "
    "one that works in place.",
    "not callable": "Round brackets call a function, and the name before them holds something else.",
    "positional argument": "A function takes exactly the arguments on its `def` line.",
    "bitwise_xor|for \\^": "A power is written `**` in Python, not `^`.",
    "^IndexError.*out of range": "Positions run from 0 to one less than the length.",
    "^RecursionError": "It calls itself again and again, without reaching a case that ends.",
}
ARRAY_ADVICE = {
    "could not be broadcast": "`*`, `+` and `-` work entry by entry and line up the last axes; `@` "
    "is the matrix product.",
    "matmul|not aligned": "In `A @ B`, the last size of A must equal the first size of B.",
    "truth value of an array": "`if`, `and`, `or`, `max` and `min` take single values, not arrays.",
    "converted to Python scalars": "`float`, `int` and the `math` module take single numbers, "
    "not arrays.",
    "^IndexError.*out of bounds": "Positions run from 0 to one less than the size of that axis.",
    "Cannot cast ufunc": "An array of integers cannot take fractions in place.",
}


def raised(suite: Suite, case: Case, outcome: Outcome) -> str:
    """An earlier answer has its own check, so what fails inside it is laid to the call."""
    error = re.sub(r"'(Portable|Recorder)'", "'function'", outcome.error.strip())
    error = re.sub(r"Input operand .*gufunc signature \S+ ", "the sizes do not fit ", error)
    for name, value in case.args.items():
        if isinstance(value, Portable):
            error = error.replace(f"{value.name}()", f"{name}()")
    if outcome.raised_in in suite.earlier and outcome.calling_line:
        return f"It raised `{error}` inside `{outcome.raised_in}`{in_line(outcome.calling_line)}."
    return f"It raised `{error}`{in_line(outcome.line)}."


def in_line(line: str) -> str:
    return f" in the line `{line}`" if line else ""


def advice_on(error: str, plain: bool) -> str:
    known = ADVICE if plain else ARRAY_ADVICE | ADVICE
    return next((advice for sign, advice in known.items() if re.search(sign, error)), "")
