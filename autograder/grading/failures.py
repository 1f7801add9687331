"""Why points may have been lost through no fault of the answer, told to student and instructor."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from autograder.cells import CONFLICT
from autograder.grading.running import Stop
from autograder.grading.sanitize import Outputs, errors_in
from autograder.grading.skip_cells import Dependencies
from autograder.grading.steps import Step
from autograder.names import Names, compiles, names_in
from autograder.results import ExerciseResult

# After these the code may be right, and only the grader's machine or limits in the way.
REFUSAL = re.compile(
    r"\b(Permission|ModuleNotFound|Import|FileNotFound|Memory|OS|URL|Connection\w*|Usage)Error"
)
MISSING_MODULE = re.compile(r"No module named '[\w.]+'")
MISSING_SCRIPT = re.compile(r"File `.*` not found")  # `%run` raises a bare Exception
MISSING_NAME = re.compile(r"name '(\w+)' is not defined")
SHELL_COMMAND = re.compile(
    r"^[ \t]*+(?:[\w, ]++=[ \t]*(?:!|%sx|%system)|%%(?:bash|sh|script|system)\b"
    r"|!(?!\s*(?:pip3?|conda|ls|dir|pwd|nvidia-smi)\b)).*",
    re.MULTILINE,
)
INDENTED = re.compile(r"\n*[ \t]+\S")
UNTOUCHED = "The code is still as it was handed out."
MAX_CONCERNS = 5


@dataclass
class Mishap:
    """A statement that did not do what it does for the student."""

    text: str  # the same on every regrade, so it quotes no path or address from an error
    names: Names
    is_refusal: bool = False  # for want of a module, a file or a permission
    is_doubtful: bool = False  # if an answer rests on it


def explain_losses(
    needs: Dependencies,
    results: dict[Step, ExerciseResult],
    outputs: dict[Step, Outputs],
    stops: dict[Step, Stop],
) -> None:
    """Mend the messages and add concerns. `outputs` are those that may be shown."""
    lost = {
        test: result
        for test, result in results.items()
        if result.status != "passed" and result.max_score
    }
    if not lost:
        return
    ran = [step for step in outputs if step.is_own or not step.former]
    bound = {name for step in needs.code for name in needs.names(step).binds}
    mishaps = [m for step in ran for m in _mishaps(step, outputs[step], stops.get(step), bound)]
    doubts = [mishap.text for mishap in mishaps if mishap.is_refusal]
    for test, result in lost.items():
        if refusal := REFUSAL.search(result.message):
            module = MISSING_MODULE.search(result.message)
            doubts.append(f"{test.title} raised {refusal[0]}{f' ({module[0]})' if module else ''}")
        answer = _answer_for(needs, test)
        is_judged = needs.examiners[test].reports_own_errors
        if is_judged and answer and answer.run and not answer.is_own and result.status == "failed":
            result.status, result.message, result.cause = "unattempted", UNTOUCHED, ""
            result.places, result.conclusion = [], ""
            continue
        fault = _fault(answer, outputs.get(answer, []), stops.get(answer)) if answer else ""
        is_undefined = result.status == "unattempted" and answer is not None and answer.is_own
        lacks_name = is_undefined or "NameError" in result.message
        if lacks_name and (mishap := _blocking(mishaps, needs.reach(test))):
            result.message = result.cause = f"{mishap.text}, and this answer needs it."
            doubts += [mishap.text] * mishap.is_doubtful
        elif fault and not result.score and (is_undefined or not is_judged):
            result.message, result.cause = fault, fault.partition(":")[0].rstrip(".") + "."
        else:
            continue
        result.places, result.conclusion = [], ""
        if result.status == "unattempted":
            result.status = "failed"
    needs.book.concerns += [
        f"{text}. That may have cost points." for text in list(dict.fromkeys(doubts))[:MAX_CONCERNS]
    ]
    if any(INDENTED.match(step.cell.source) for step in needs.code if step.is_own):
        needs.book.concerns.append(
            "A cell seems to be a piece of an answer, and could not be joined to it."
        )


def _answer_for(needs: Dependencies, test: Step) -> Step | None:
    above = (step for step in needs.book.steps if step.is_answer and step.slot < test.slot)
    return max(above, key=lambda step: step.slot, default=None)


def _fault(answer: Step, outputs: Outputs, stop: Stop | None) -> str:
    if CONFLICT.search(answer.cell.source):
        return "Its cell holds the markers of a merge conflict."
    for error in errors_in(outputs):
        if error["ename"] == "SyntaxError":
            return f"Its cell has a syntax error: {error['evalue'][:300]}."
    return f"Its cell {stop.reason}." if stop else ""


def _blocking(mishaps: list[Mishap], reach: set[str]) -> Mishap | None:
    """The first, as later ones tend to follow from it."""
    related = (m for m in mishaps if m.names.binds & reach or (m.names.opaque and m.is_refusal))
    return next(related, None)


def _mishaps(step: Step, outputs: Outputs, stop: Stop | None, bound: set[str]) -> Iterator[Mishap]:
    source = step.cell.source
    if step.is_test:  # its lines may be hidden, and its result tells of its errors
        return
    if CONFLICT.search(source):
        yield Mishap("A cell holds the markers of a merge conflict", Names(), is_refusal=True)
    if (command := SHELL_COMMAND.search(source)) and not compiles(source):
        text = f"{_quoted(command[0])} is a shell command, which is not run in grading"
        yield Mishap(text, names_in(command[0].strip()), is_refusal=True)
    for error in errors_in(outputs):
        if error["ename"] != "SyntaxError":
            yield _raised(step, error, bound)
    if stop:
        for statement in stop.dropped:
            text = f"{_quoted(statement)} was left out, because its cell {stop.reason}"
            yield Mishap(text, names_in(statement), is_doubtful=True)


def _raised(step: Step, error: dict[str, Any], bound: set[str]) -> Mishap:
    name, said = error["ename"][:40], error["evalue"]
    frame = re.match(r"line \d+: (.+)", "".join(error["traceback"][:1]))
    line = _as_typed(frame[1], step.cell.source) if frame else step.cell.text
    names = names_in(line)
    if not (names.binds or names.reads or names.opaque) or line.startswith("@"):
        names = names_in(step.cell.source)  # the line is only a part of its statement
    if MISSING_SCRIPT.match(said):
        name = "FileNotFoundError"
    module, unknown = MISSING_MODULE.search(said), MISSING_NAME.search(said)
    detail = module or unknown
    return Mishap(
        f"{_quoted(line)} failed with {name}{f' ({detail[0]})' if detail else ''}",
        names,
        is_refusal=bool(REFUSAL.match(name)),
        # Nobody is there to answer `input`, and a student may have run the cells in another order.
        is_doubtful=name == "EOFError" or bool(unknown and unknown[1] in bound),
    )


def _as_typed(line: str, source: str) -> str:
    """IPython reports a magic as the call that it makes of it."""
    magic = re.search(r"get_ipython\(\)\.run_\w+_magic\('(\w+)'", line)
    typed = magic and re.search(rf"^.*%{magic[1]}\b.*", source, re.MULTILINE)
    return typed[0].strip() if typed else line


def _quoted(code: str) -> str:
    first_line = code.strip().partition("\n")[0]
    return f"`{first_line[:80]}`"
