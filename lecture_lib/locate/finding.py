"""From a failed answer to the place at fault. It says only what an experiment has shown."""

import ast
import time
from contextlib import suppress
from itertools import combinations
from typing import Any

from lecture_lib.judge.records import Finding, Place, Suite
from lecture_lib.judge.watchdog import Overdue, time_limit
from lecture_lib.locate.bench import ENDLESS, Bench, OutOfTime
from lecture_lib.locate.edits import applied
from lecture_lib.locate.isolation import isolated
from lecture_lib.locate.program import Program, Span, span_of
from lecture_lib.locate.rewrites import FACTOR, OFF_BY_ONE, SHAPE, STEP, TERM
from lecture_lib.locate.right_values import as_array
from lecture_lib.locate.search import Chain, Search
from lecture_lib.locate.substitution import OwnRun
from lecture_lib.locate.symptoms import describe_value, symptom

FOR_VALUES = 0.12  # of the time, for each of the two steps that follow a fruitless search
GRACE = 0.2  # seconds
LONGEST = 3000  # nodes
UNKNOWN = (
    "This is the first value that the check cannot find in a right answer. If you went another "
    "way, it may be sound."
)
NEARER = "A change here brings your results nearer to the right ones, but not all the way."
ONLY_A_LEAD = "This is only a lead: a change here gets a step further, and no more is proved."
PROVED_BY_A_VALUE = (
    "With a right value in its place, the rest of your code gave right results. So look at "
    "that part, and at what it is made from."
)


def locate(
    suite: Suite, namespace: dict[str, Any], seconds: float, timed_out: bool = False
) -> Finding:
    """Empty if the code cannot be read, or nothing is found in about this time."""
    finding = Finding()
    # The experiments run code that nobody wrote. Whatever it does, the check goes on.
    with suppress(Exception, OutOfTime, Overdue), isolated(), time_limit(seconds + GRACE):
        program = Program(namespace, suite.name, suite.earlier)
        if program.is_readable and sum(1 for _ in ast.walk(program.tree)) < LONGEST:
            bench = Bench(suite, program, seconds * (1 - 2 * FOR_VALUES))
            if bench.find_failures(timed_out):
                _experiment(bench, seconds, finding)
    return finding


def _experiment(bench: Bench, seconds: float, finding: Finding) -> None:
    """Fills in `finding` as it goes, so that what is known outlasts the time."""
    own_run = OwnRun(bench)
    shown = symptom(bench, own_run)
    finding.places = [shown] if shown else []
    search, chain = Search(bench), Chain()
    with suppress(OutOfTime):
        chain = search.repair()
        # One of two faults may not show on that case.
        for other in (tried for tried in bench.failed[::-1][:2] if not chain):
            bench.choose_probe(other)
            chain = Search(bench).repair()
    bench.deadline = time.perf_counter() + seconds * FOR_VALUES
    if chain:
        _tell_repair(own_run, finding, chain)
        return
    unknown = own_run.first_unknown() if own_run.is_informed else None
    _tell_values(own_run, finding, unknown, None, shown)
    helpful = None
    with suppress(OutOfTime):
        helpful = search.most_helpful()
    bench.deadline = time.perf_counter() + seconds * FOR_VALUES
    with suppress(OutOfTime):
        if mended := own_run.mended_by_a_value():
            _tell_mended(own_run, finding, *mended, shown)
    if helpful:
        place = bench.program.place(helpful.span, f"{helpful.fault} {NEARER}")
        proved = finding.places[-1:] if shown or finding.proof else []
        finding.places = [place, *(other for other in proved if other.line != place.line)]
        finding.proof *= len(finding.places) > 1
        finding.progress = finding.nudge = ""
    elif not finding.places and search.leads:
        lead = min(search.leads, key=lambda edit: edit.cost + edit.delay)
        finding.places = [bench.program.place(lead.span, f"{lead.fault} {ONLY_A_LEAD}")]


def _tell_mended(
    own_run: OwnRun, finding: Finding, node: ast.expr, forms: list[Any], shown: Place | None
) -> None:
    _tell_values(own_run, finding, own_run.first_unknown(node), node, shown)
    position = own_run.bench.position(own_run.bench.example.case)
    right = as_array(forms[position]) if position else None
    if right is not None and finding.nudge and len(own_run.trace.values[node]) == 1:
        finding.nudge += f" It should be {describe_value(right, own_run.bench.suite.is_plain)}."


def _tell_repair(own_run: OwnRun, finding: Finding, chain: Chain) -> None:
    bench, program = own_run.bench, own_run.bench.program
    edits = sorted(chain, key=lambda edit: edit.span[:2])
    places = {edit.span: program.place(edit.span, edit.fault) for edit in edits}
    finding.places, finding.is_trap = list(places.values()), any(edit.is_trap for edit in chain)
    changes = "One small change there" if len(chain) == 1 else "A small change in each place"
    if len(chain) > len(places) == 1:
        changes = "Changing that part"
    is_whole = bench.aspect is bench.suite.aspects[-1]
    inputs = "all the inputs" if is_whole else "the inputs that failed"
    finding.proof = f"{changes} makes your answer right on {inputs}."
    before = {line.strip() for line in ast.unparse(program.tree).splitlines()} | {"pass"}
    with applied([edit for edit in chain if not edit.advice]):
        after = [line.strip() for line in ast.unparse(program.tree).splitlines()]
    told = [f"`{program.place(edit.span).line}`: {edit.advice}" for edit in edits if edit.advice]
    finding.repair = " ".join(told + [f"Write `{line}`." for line in after if line not in before])
    marked = next((node for node in own_run.trace.values if _covers(node, edits[0].span)), None)
    finding.progress = _progress(own_run, edits[0].span[0], marked)
    finding.nudge = _on_the_example(own_run, marked)
    for earlier, later in combinations(finding.places, 2):
        later.fault = "The same here." if later.fault == earlier.fault else later.fault
    may_be_carried = len(chain) == 1 and chain[0].fault in (OFF_BY_ONE, STEP, TERM, FACTOR, SHAPE)
    if may_be_carried and marked and (source := own_run.source_of(marked)):
        finding.places.append(program.place(span_of(source), "Its variable gets its value here."))


def _covers(node: Any, span: Span) -> bool:
    starts_before = (node.lineno, node.col_offset) <= span[:2]
    return starts_before and (node.end_lineno, node.end_col_offset) >= (span[0], span[2] or span[1])


def _tell_values(
    own_run: OwnRun,
    finding: Finding,
    unknown: Any,
    mended: ast.expr | None,
    shown: Place | None,
) -> None:
    """`mended` is where a right value made all well, and `shown` where the run visibly failed."""
    place, places = own_run.bench.program.place, []
    if unknown and not (mended and unknown.lineno >= mended.lineno):
        places.append(place(span_of(unknown), UNKNOWN))
    if mended:
        places.append(place(span_of(mended), "Look at the value of this."))
    if shown and own_run.bench.example.outcome.error == ENDLESS:
        places = [shown]  # a run that goes on too long has many values that no other has
    elif shown:
        places = [*(other for other in places[:1] if other.line != shown.line), shown]
    finding.places, finding.proof = places, PROVED_BY_A_VALUE * bool(mended and not shown)
    if mended and not shown:
        line = min(node.lineno for node in (unknown, mended) if node)
        finding.progress = _progress(own_run, line, mended)
    finding.nudge = "" if shown else _on_the_example(own_run, mended or unknown)


def _progress(own_run: OwnRun, line: int, marked: ast.expr | None) -> str:
    used = {node.id for node in ast.walk(marked) if isinstance(node, ast.Name)} if marked else set()
    names = [f"`{name}`" for name in own_run.right_before(line, apart_from=used)]
    if len(names) > 1:
        listed = f"{', '.join(names[:-1])} and {names[-1]}"
        return f"Before that, {listed} have values that a right answer also computes."
    return (
        f"Before that, {names[0]} has a value that a right answer also computes." if names else ""
    )


def _on_the_example(own_run: OwnRun, node: Any) -> str:
    seen = own_run.example_trace.values.get(node)
    value = describe_value(seen[0], own_run.bench.suite.is_plain) if seen else ""
    if not seen or not value or isinstance(node, ast.Constant):
        return ""
    return f"On the check's example, `{ast.unparse(node)}` is {'first ' * (len(seen) > 1)}{value}."
