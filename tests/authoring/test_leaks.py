"""Nothing that students receive holds a solution, a model answer or a hidden test."""

import re
import zipfile

import pytest
from support import ASSIGNMENTS, ROOT, run_course

from autograder.authoring.answer_cells import SOLUTION
from autograder.authoring.criteria import read_model_answer
from autograder.course import Course


def squeezed(text):
    """Without white space, quotes and JSON's escapes, so that any file can be searched."""
    return re.sub(r'\\n|[\s"\\,]', "", text)


def secrets():
    for assignment in ASSIGNMENTS.values():
        for name in assignment.exercises:
            code = [
                line.partition("  #")[0] for line in assignment.solution_body(name).splitlines()
            ]
            given = SOLUTION.sub("", assignment.answers[name].source)  # as a class's headings
            yield name, squeezed("".join(code))
            yield name, squeezed(assignment.solution_body(name))
            yield from (
                (name, squeezed(line))
                for line in code
                if len(squeezed(line)) >= 40 and "import" not in line and line not in given
            )
        for cell in assignment.cells:
            if "question" in cell.metadata:
                model = read_model_answer(cell.source, cell.metadata["points"])
                paragraphs = [part for part in model.text.split("\n\n") if len(part) > 80]
                assert paragraphs
                for part in (*paragraphs, *(c.text for c in model.criteria), model.advice):
                    if part:
                        yield cell.metadata["question"], squeezed(part)[:80]
    yield from (
        ("marker", squeezed(m))
        for m in ("BEGIN SOLUTION", "HIDDEN TESTS", "hidden_check", "Marking:")
    )


def leaks(files):
    texts = {name: squeezed(content.decode()) for name, content in files.items()}
    return [
        (file, what, secret)
        for what, secret in secrets()
        for file, text in texts.items()
        if secret in text
    ]


def files_in(*folders):
    paths = [
        p for folder in folders for p in folder.rglob("*") if p.is_file() and p.suffix != ".pyc"
    ]
    return {str(path): path.read_bytes() for path in paths}


@pytest.fixture(scope="module")
def whole_course(tmp_path_factory):
    root = tmp_path_factory.mktemp("whole")
    run_course("init", root)
    return Course.open(root)


def test_the_search_finds_every_secret_in_the_instructors_notebooks(whole_course):
    found = {(what, secret) for _, what, secret in leaks(files_in(whole_course.root / "source"))}
    assert {what for what, _ in found} == {what for what, _ in secrets()}
    questions = {c.metadata.get("question") for a in ASSIGNMENTS.values() for c in a.cells}
    assert {(what, secret) for what, secret in secrets() if what in questions} <= found


def test_nothing_leaks(whole_course):
    run_course("bundle", "--course", whole_course.root)
    (bundle,) = whole_course.root.glob("handouts/*.zip")
    with zipfile.ZipFile(bundle) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    files |= files_in(ROOT / "notebooks", ROOT / "lecture_lib", whole_course.root / "release")
    assert leaks(files) == []
    assert not any(whole_course.seed.encode() in content for content in files.values())


def test_the_library_and_the_lessons_import_neither_the_grader_nor_the_solutions():
    for path in [*ROOT.glob("lecture_lib/**/*.py"), *ROOT.glob("solutions/lessons/*.py")]:
        assert not re.search(
            r"^\s*(from|import) (autograder|solutions|signal)", path.read_text(), re.M
        )
