"""Which cells bear on the score, and which names an answer rests on."""

from collections import defaultdict
from functools import cached_property

from autograder.grading.examiners import Examiner
from autograder.grading.steps import Rebuilt, Step
from autograder.names import Names, names_in, parse, statements


class Dependencies:
    def __init__(self, book: Rebuilt, examiners: dict[Step, Examiner], judged: bool) -> None:
        self.book, self.examiners, self.judged = book, examiners, judged
        self.code = [step for step in book.steps if step.cell.kind == "code" and step.run]
        self._reach: dict[Step, set[str]] = {}

    def steps_to_run(self, with_scratch: bool) -> list[Step]:
        """Answers, set-up and tests, and any other cell that binds a name that these read."""
        with_scratch |= any(examiner.needs_every_cell for examiner in self.examiners.values())
        current = {n for s in self.code if s.given for n in names_in(s.given.source).binds}
        binders: dict[str, list[Step]] = defaultdict(list)
        pending = []
        for step in self.code:
            if not self._is_optional(step, with_scratch):
                pending.append(step)
                continue
            superseded = current if step.former and not step.is_own else set()
            for name in self.names(step).binds - superseded:
                binders[name].append(step)
        chosen = set(pending)
        while pending:
            for name in self.names(pending.pop()).reads:
                pulled = set(binders.pop(name, ())) - chosen
                chosen |= pulled
                pending += pulled
        return [step for step in self.code if step in chosen]

    def reach(self, test: Step) -> set[str]:
        """The names that a test reads, itself or through the student's code."""
        if test not in self._reach:
            found = set(self.names(test).reads)
            pending = list(found)
            while pending:
                further = self._made_from.get(pending.pop(), set()) - found
                found |= further
                pending += further
            self._reach[test] = found
        return self._reach[test]

    def names(self, step: Step) -> Names:
        if step.given and step.is_test:
            return names_in(self.book.template.full_source(step.given))
        return names_in(step.cell.source)

    @cached_property
    def _made_from(self) -> dict[str, set[str]]:
        reads: dict[str, set[str]] = defaultdict(set)
        for step in (step for step in self.code if step.is_own):
            source, tree = step.cell.source, parse(step.cell.source)
            is_one = tree is not None and len(tree.body) == 1  # its names are cached already
            for names in map(names_in, [source] if is_one else statements(source)):
                for name in names.binds:
                    reads[name] |= names.reads
        return reads

    def _is_optional(self, step: Step, with_scratch: bool) -> bool:
        if step.is_own:
            is_idle = not step.cell.text
            return not step.is_answer and (is_idle or not (with_scratch or self.names(step).opaque))
        if step.former:
            return step.former.is_demo or self.judged
        return step.given is not None and step.given.is_demo
