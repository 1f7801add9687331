"""The notebook to grade: the student's cells in their order, on the instructor's skeleton."""

from dataclasses import replace

from autograder.cells import Cell
from autograder.grading.differences import added_code
from autograder.grading.former_cells import former_cells, versions
from autograder.grading.matching import defines, match_cells
from autograder.grading.steps import Rebuilt, Step
from autograder.grading.stray_answers import FENCE, find_code_answer, find_written_answer
from autograder.grading.template import Template
from autograder.names import compiles


def rebuild(submitted: list[Cell], template: Template, judged: bool) -> Rebuilt:
    """`judged` notebooks also get their set-up back, which a plain one may invite students to edit."""
    book = Rebuilt(template, _steps(submitted, template))
    present = {step.slot for step in book.steps}
    _note_damage(book)
    _restore_locked(book)
    _restore_kinds(book)
    _join_split_answers(book)
    missing = _restore_missing(book, judged)
    for step in [step for step in book.steps if step.is_answer]:
        # An answer cell that is gone together with its question was probably never there.
        is_new = step in missing and step.slot > 0 and step.slot - 1 not in present
        if step.cell.kind == "code":
            find_code_answer(book, step, look_around=not is_new)
        elif not is_new:
            find_written_answer(book, step)
        if step in missing and step.run and not step.is_own:
            book.concerns.append(
                f"The notebook lacks {step.title}, which may have been added to the assignment "
                "after this copy was handed out."
                if is_new or (step.cell.kind == "code" and step.slot + 1 not in present)
                else f"The answer cell of {step.title} is missing, and no answer to it was found."
            )
    if judged:
        _put_set_up_first(book)
    return book


def _steps(submitted: list[Cell], template: Template) -> list[Step]:
    """A cell that stands as an earlier edition had it is brought up to date, if it still exists."""
    former = former_cells(submitted, template)
    matches = match_cells(submitted, template, former)
    outdated = {(cell.grade_id, cell.text) for cell in template.earlier}
    steps = []
    for position, cell in enumerate(submitted):
        if position in matches:
            given = template.cells[matches[position]]
            source = given.source if (given.grade_id, cell.text) in outdated else cell.source
            steps.append(Step(replace(cell, source=source), given, matches[position]))
        else:
            step = Step(replace(cell), former=former.get(position))
            step.run = step.is_own or not (step.former and step.former.is_answer)
            steps.append(step)
    return steps


def _note_damage(book: Rebuilt) -> None:
    graded = [step for step in book.steps if step.grade_id]
    if any(step.cell.grade_id != step.grade_id for step in graded):
        book.repairs.append(
            "Cell metadata was missing; the answers were found by id, name and position."
        )
    if [step.slot for step in graded] != sorted(step.slot for step in graded):
        book.repairs.append("The cells are in another order; they were run as they stand.")
    ids = {step.grade_id: step.title for step in graded}
    copied = (ids[s.cell.grade_id] for s in book.steps if not s.given and s.cell.grade_id in ids)
    for title in dict.fromkeys(copied):
        book.repairs.append(
            f"A cell of {title} was duplicated or split; graded from top to bottom."
        )


def _restore_locked(book: Rebuilt) -> None:
    """What a student has typed into a locked cell becomes a cell of their own."""
    template = book.template
    locked = [c for c in (*template.earlier, *template.cells) if c.is_locked and c.kind == "code"]
    by_text = {cell.text: cell for cell in locked if cell.text}
    by_id = {cell.grade_id: cell for cell in locked if cell.grade_id}
    steps = []
    for step in book.steps:
        steps.append(step)
        if step.given and step.given.is_locked:
            if step.is_own and step.cell.text != template.full_source(step.given).strip():
                book.repairs.append(f"Restored the edited cell {step.title}.")
                if own := _typed_into(step.cell, step.given, template):
                    steps.insert(len(steps) - step.is_test, Step(own))
            step.cell = replace(step.given)
        elif not step.given and step.cell.kind == "code":
            # A copy or a piece of a test would run that test's side effects twice.
            copied = by_id.get((step.former or step.cell).grade_id) or by_text.get(step.cell.text)
            if copied and (own := _typed_into(step.cell, copied, template)):
                step.cell = own
            elif copied:
                step.run = bool(step.former) and not copied.is_test
    book.steps = steps


def _typed_into(cell: Cell, locked: Cell, template: Template) -> Cell | None:
    if not cell.kind == locked.kind == "code":
        return cell if defines(cell, template.answer_names) else None
    originals = [template.full_source(locked), *(c.source for c in versions(locked, template))]
    source = added_code(cell.source, originals, keep_names=not locked.is_test)
    return Cell("code", source) if source.strip() else None


def _restore_kinds(book: Rebuilt) -> None:
    for step in book.steps:
        if step.given and step.cell.kind != step.given.kind and step.is_answer:
            book.repairs.append(
                f"The answer to {step.title} was in a {step.cell.kind} cell; it was put back."
            )
            source = (
                FENCE.sub("", step.cell.source) if step.given.kind == "code" else step.cell.source
            )
            step.cell = replace(step.cell, kind=step.given.kind, source=source, outputs=[])


def _join_split_answers(book: Rebuilt) -> None:
    for step in [step for step in book.steps if step.cell.kind == "code"]:
        holds_answer = step.is_answer or defines(step.cell, book.template.answer_names)
        if not holds_answer or step not in book.steps:
            continue
        start = book.steps.index(step)
        source, end = step.cell.source, start
        for position, piece in enumerate(book.steps[start + 1 : start + 12], start + 1):
            if not piece.is_added or piece.cell.kind != "code":
                break
            if (
                position == end + 1
                and compiles(source)
                and piece.cell.text
                and compiles(piece.cell.source)
            ):
                break
            source = f"{source}\n{piece.cell.source}"
            if compiles(source):
                step.cell.source, end = source, position
        if any(piece.cell.text for piece in book.steps[start + 1 : end + 1]):
            book.repairs.append(
                f"Joined the pieces of a split answer cell {step.title}".strip() + "."
            )
        del book.steps[start + 1 : end + 1]


def _restore_missing(book: Rebuilt, judged: bool) -> list[Step]:
    present = {step.slot: step for step in book.steps if step.given}
    restored = []
    for slot, given in enumerate(book.template.cells):
        step = present.get(slot)
        needed = judged and given.kind == "code" and not given.is_demo and not given.grade_id
        fresh = Step(replace(given), given, slot)
        if step and needed and (step.is_own or step.cell.kind != "code"):
            book.steps.insert(book.steps.index(step), fresh)
            step.given, step.slot = None, -1
        elif not step and (needed or given.grade_id):
            earlier = [book.steps.index(s) for at, s in present.items() if at < slot]
            book.steps.insert(_after_additions(book, max(earlier, default=-1)), fresh)
            restored.append(fresh)
            is_replaced = any(step.former for step in book.steps)
            if not given.is_answer and not is_replaced:
                book.repairs.append(
                    f"Restored the deleted cell {given.grade_id or 'that sets up'}."
                )
        else:
            continue
        present[slot] = fresh
    return restored


def _after_additions(book: Rebuilt, position: int) -> int:
    position += 1
    while position < len(book.steps) and not book.steps[position].given:
        position += 1
    return position


def _put_set_up_first(book: Rebuilt) -> None:
    """The answers' own `def` lines need the imports, wherever those cells have been moved."""
    first_answer = min(step.slot for step in book.steps if step.is_answer)
    set_up = [
        step
        for step in book.steps
        if step.given
        and step.slot < first_answer
        and step.cell.kind == "code"
        and not step.given.is_demo
    ]
    rest = [step for step in book.steps if step not in set_up]
    start = next(p for p, step in enumerate(rest) if step.cell.kind == "code")
    book.steps = [*rest[:start], *sorted(set_up, key=lambda step: step.slot), *rest[start:]]
