"""Which cells bear on the score. The others need not be run."""

from collections.abc import Collection, Iterable

from autograder.grading.names import Names, names_in
from autograder.grading.rebuild import Rebuilt, Step


def skip_what_cannot_matter(book: Rebuilt, judged: Collection[str]) -> None:
    """Skip demonstrations and scratch cells, unless something that is graded depends on them."""
    code = [step for step in book.steps if step.cell.kind == "code" and step.run]
    # A plain test may look at anything, such as a file or a figure, so scratch cells run for it.
    all_judged = all(step.grade_id in judged for step in code if step.is_test)
    optional = [step for step in code if _is_demo(step) or (all_judged and _is_scratch(step))]
    running = [step for step in code if step not in optional]
    while True:
        needed = set(judged).union(*(_names(book, step).reads for step in running))
        # Data can be changed by any cell that so much as mentions it, or through a helper.
        changing = _union(_names(book, step).data for step in code if step.is_own) & needed
        helpers = _union(_names(book, step).functions for step in code if step.is_own) - set(judged)
        touching = (changing | helpers) if changing else set()
        pulled = [step for step in optional if _matters(_names(book, step), step, needed, touching)]
        if not pulled:
            break
        running += pulled
        optional = [step for step in optional if step not in pulled]
    for step in optional:
        step.run = False


def depends_on(book: Rebuilt, test: Step, step: Step) -> bool:
    """Whether `step` binds a name that the test reads, itself or through the student's code."""
    needed = set(_names(book, test).reads)
    pending = [_names(book, s) for s in book.steps if s.is_own and s.cell.kind == "code"]
    while used := [names for names in pending if names.binds & needed]:
        needed |= _union(names.reads for names in used)
        pending = [names for names in pending if names not in used]
    return bool(_names(book, step).binds & needed)


def _matters(names: Names, step: Step, needed: set[str], touching: set[str]) -> bool:
    return bool(names.binds & needed or (step.is_own and (names.opaque or names.reads & touching)))


def _names(book: Rebuilt, step: Step) -> Names:
    return names_in(
        book.template.full_source(step.given) if step.given and step.is_test else step.cell.source
    )


def _is_demo(step: Step) -> bool:
    return step.given is not None and step.given.is_demo and not step.is_own


def _is_scratch(step: Step) -> bool:
    return step.is_own and not step.is_answer


def _union(sets: Iterable[set[str]]) -> set[str]:
    return set().union(*sets)
