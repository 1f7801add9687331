"""Files of learners' answers, and of the plain-Python exercises that some of them answer."""

import textwrap
import tomllib
from dataclasses import replace
from functools import cache

from support import ASSIGNMENTS, ROOT

from autograder.authoring.assignment import Assignment, define
from autograder.authoring.suites import VISIBLE_SEED, draw_suite
from autograder.rubric import Mistake
from lecture_lib.checking import examine, visible_suite
from lecture_lib.judge import codec
from lecture_lib.judge.answers import LocalAnswers


def read_answers(path, folder):
    """Each gets its `suite`, and the `cells` above it. An `[[exercise]]` is written to `folder`."""
    content = tomllib.loads(path.read_text(encoding="utf-8"))
    own = {e["name"]: _own_suite(e, folder) for e in content.get("exercise", [])}
    for answer in content["answer"]:
        name = answer["exercise"]
        answer["suite"] = own.get(name) or visible_suite(name)
        answer["cells"] = [] if name in own else ASSIGNMENTS[answer["assignment"]].reference_cells
    return content["answer"]


def _own_suite(exercise, folder):
    name = exercise["name"]
    header, _, body = exercise["code"].strip().partition(":\n")
    cell = f"{header}:\n    ### BEGIN SOLUTION\n{body}\n    ### END SOLUTION"
    (folder / "rubrics").mkdir(exist_ok=True)
    (folder / f"{name}.py").write_text(f"# %%\n{cell}\n\n# %%\ncheck({name})\n", encoding="utf-8")
    (folder / "rubrics" / f"{name}.py").write_text(
        f"from autograder.rubric import *\n{textwrap.dedent(exercise['inputs'])}\n"
        f"EXERCISES = [Exercise({name!r}, 1, [Aspect('values', 1, inputs)])]\n",
        encoding="utf-8",
    )
    return codec.loads(
        codec.dumps(draw_suite(Assignment(folder / f"{name}.py"), name, VISIBLE_SEED))
    )


def examined(answer, catalogue=True):
    suite = answer["suite"] if catalogue else replace(answer["suite"], mistakes=[], probes=[])
    return examine(suite, LocalAnswers(define([*answer["cells"], answer["code"]]), suite.patience))


def is_on_a_faulty_line(answer, verdict):
    def bare(line):
        return "".join(line.partition("#")[0].split())

    return any(bare(place.line) in map(bare, answer["faulty_lines"]) for place in verdict.places)


@cache
def slips_of(exercise):
    """Each as a `Mistake`, with what the check finds in it."""
    text = (ROOT / "tests" / "authoring" / "slips.toml").read_text(encoding="utf-8")
    slips = tomllib.loads(text).get(exercise, [])
    return [
        (Mistake("", **{k: v for k, v in s.items() if k != "found"}), s.get("found", "repair"))
        for s in slips
    ]
