"""`rebuild` on damaged copies of every assignment. Nothing is run."""

import json
import random
from dataclasses import replace
from functools import cache

import pytest
from support import ASSIGNMENTS, blank, submission

from autograder.cells import Cell, read_cells
from autograder.grading.rebuild import rebuild
from autograder.grading.template import Template

pytestmark = pytest.mark.parametrize("name", ASSIGNMENTS)


@cache
def template(name):
    return Template(name, read_cells(json.dumps(blank(name)).encode()))


@cache
def solved(name):
    """Every written answer is different, so that one in the wrong place is noticed."""
    return tuple(
        replace(cell, source=f"My view of {cell.grade_id}.") if is_written(cell) else cell
        for cell in read_cells(json.dumps(submission(name)).encode())
    )


def is_written(cell):
    return cell.is_answer and cell.kind == "markdown"


def is_coded(cell):
    return cell.is_answer and cell.kind == "code" and not cell.variable


def bare(cell):
    return Cell(cell.kind, cell.source)


def halves(cell, line=-1):
    lines = cell.source.split("\n")
    return [replace(cell, source="\n".join(lines[:line])), Cell(cell.kind, "\n".join(lines[line:]))]


def repaired(name, chosen, damage):
    """Each chosen cell is replaced by the cells that `damage` makes of it and its blank form."""
    cells = []
    for cell, stub in zip(solved(name), template(name).cells):
        cells += damage(cell, stub) if chosen(cell) else [cell]
    return rebuild(cells, template(name), judged=True)


def graded_cells(book):
    return [(s.grade_id, s.cell.kind, s.cell.text) for s in book.steps if s.grade_id and s.run]


def code_run(book):
    return [step.cell.text for step in book.steps if step.run and step.cell.kind == "code"]


def assert_whole(name, book, repair):
    assert graded_cells(book) == [(c.grade_id, c.kind, c.text) for c in solved(name) if c.grade_id]
    assert book.concerns == []
    assert book.repairs and all(repair in line for line in book.repairs)


def test_an_intact_notebook_is_left_alone(name):
    book = rebuild(list(solved(name)), template(name), judged=True)
    for kind in ("code", "markdown"):  # the set-up may move above some prose
        kept = [step.cell for step in book.steps if step.run and step.cell.kind == kind]
        assert kept == [cell for cell in solved(name) if cell.kind == kind]
    assert book.repairs == book.concerns == []


@pytest.mark.parametrize("keep_ids", [True, False])
def test_stripped_metadata(name, keep_ids):
    cells = [replace(bare(cell), id=cell.id if keep_ids else "") for cell in solved(name)]
    assert_whole(name, rebuild(cells, template(name), judged=True), "metadata was missing")


def test_a_blank_duplicate_neither_stands_for_an_answer_nor_overwrites_it(name):
    book = repaired(name, is_coded, lambda cell, stub: [stub, cell, stub])
    assert_whole(name, book, "duplicated")
    assert code_run(book) == [cell.text for cell in solved(name) if cell.kind == "code"]


def test_a_duplicated_test_runs_once(name):
    book = repaired(name, lambda cell: cell.is_test, lambda cell, _: [cell, cell])
    assert_whole(name, book, "duplicated")
    assert all(code_run(book).count(test.text) == 1 for test in template(name).tests)


def test_split_answers_are_joined(name):
    assert_whole(name, repaired(name, is_coded, lambda cell, _: halves(cell)), "Joined")


def test_deleted_tests_are_restored(name):
    book = repaired(name, lambda cell: cell.is_test, lambda *_: [])
    assert_whole(name, book, "Restored the deleted")


def test_edited_tests_are_restored(name):
    book = repaired(name, lambda cell: cell.is_test, lambda cell, _: [replace(cell, source="pass")])
    assert_whole(name, book, "Restored the edited")


def test_each_deleted_answer_is_a_concern(name):
    book = repaired(name, lambda cell: cell.is_answer, lambda *_: [])
    titles = [cell.grade_id.removesuffix("_answer") for cell in solved(name) if cell.is_answer]
    assert len(book.concerns) == len(titles)
    assert all(title in concern for title, concern in zip(titles, book.concerns))


def test_reordered_cells_keep_their_order_but_follow_the_set_up(name):
    cells = solved(name)
    book = rebuild(list(reversed(cells)), template(name), judged=True)
    assert graded_cells(book) == [(c.grade_id, c.kind, c.text) for c in cells[::-1] if c.grade_id]
    assert code_run(book)[0] == next(cell.text for cell in cells if cell.kind == "code")
    assert any("another order" in line for line in book.repairs)


def test_an_answer_as_markdown_becomes_code(name):
    def fenced(cell, _):
        return [replace(cell, kind="markdown", source=f"```python\n{cell.source}\n```")]

    assert_whole(name, repaired(name, is_coded, fenced), "in a markdown cell")


@pytest.mark.parametrize("kind", ["code", "markdown"])
def test_an_answer_in_another_cell_is_run_and_its_stub_is_not(name, kind):
    book = repaired(name, is_coded, lambda cell, stub: [Cell(kind, cell.source), stub])
    assert code_run(book) == [cell.text for cell in solved(name) if cell.kind == "code"]
    assert book.repairs and all("found in another cell" in line for line in book.repairs)


@pytest.mark.parametrize("order", [1, -1], ids=["below", "above"])
def test_a_written_answer_beside_its_cell_is_moved_in(name, order):
    book = repaired(name, is_written, lambda cell, stub: [stub, bare(cell)][::order])
    assert_whole(name, book, "outside its cell")


def test_an_answer_is_not_lent_to_the_next_question_in_a_row(name):
    slot, answer = next((slot, c) for slot, c in enumerate(solved(name)) if is_written(c))
    given, cells = list(template(name).cells), list(solved(name))
    roles = given[slot].roles | {"grade_id": "second"}
    second = replace(given[slot], id="second", metadata={"nbgrader": roles})
    given.insert(slot + 1, second)
    cells.insert(slot + 1, second)
    book = rebuild(cells, Template(name, given), judged=True)
    texts = {grade_id: text for grade_id, _, text in graded_cells(book)}
    assert (texts[answer.grade_id], texts["second"]) == (answer.text, second.text)


def damaged(name, rng):
    """Each cell suffers at most once; then some are moved, and all may lose their metadata."""
    groups, deleted = [], set()
    for cell, stub in zip(solved(name), template(name).cells):
        choices = [[], [cell, cell], [bare(cell)], [replace(cell, kind="markdown")]]
        if is_coded(cell):
            line = rng.randrange(1, cell.source.count("\n") + 1)
            choices += [halves(cell, line), [bare(cell), stub], [cell, stub]]
        elif cell.is_test:
            choices.append([replace(cell, source="pass")])
        groups.append(rng.choice(choices) if rng.random() < 0.25 else [cell])
        deleted |= set() if groups[-1] else {cell.grade_id}
    for _ in range(rng.randrange(3)):
        groups.insert(rng.randrange(len(groups)), groups.pop(rng.randrange(len(groups))))
    strip = rng.random() < 0.3
    return [bare(cell) if strip else cell for group in groups for cell in group], deleted


def test_random_damage_loses_no_answer_silently_and_no_test(name):
    tests = sorted((test.grade_id, "code", test.text) for test in template(name).tests)
    for seed in range(25):
        cells, deleted = damaged(name, random.Random(f"{name} {seed}"))
        book = rebuild(cells, template(name), judged=True)
        restored = [s for s in book.steps if s.is_test and s.run]
        assert sorted((s.grade_id, s.cell.kind, s.cell.text) for s in restored) == tests, seed
        for answer in filter(is_coded, solved(name)):
            title = answer.grade_id.removesuffix("_answer")
            # The last definition is the one that counts.
            heads = f"def {title}(", f"class {title}:"
            last = [code for code in code_run(book) if any(head in code for head in heads)][-1]
            survives = answer.grade_id not in deleted and last.split() == answer.text.split()
            assert survives or any(title in line for line in book.concerns), (seed, title)
