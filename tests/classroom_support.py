"""What the classroom tests share."""

import csv
import io
import json
import zipfile

from support import run_course

A = "01_logistic"
NOTEBOOK = f"{A}.ipynb"
SCRIPT = "<img src=x onerror=window.hacked=1><script>window.hacked=1</script>"
HOSTILE_NAME = f"=1+1 {SCRIPT}"


def as_bytes(content):
    return content if isinstance(content, bytes) else json.dumps(content).encode()


def make_zip(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, as_bytes(content))
    return path


def do(course, command, *args, expect=0):
    return run_course(command, A, *args, "--course", course.root, expect=expect)


def import_zip(course, files, *options, expect=0):
    path = make_zip(course.root.parent / "download.zip", files)
    return do(course, "import", path, *options, expect=expect)


def cells(text, delimiter=","):
    return list(csv.reader(io.StringIO(text.removeprefix("\ufeff")), delimiter=delimiter))


def fill(course, text, *options, expect=0, provisional=True):
    """Export into an LMS's file. Returns the filled-in text, if any, and what was said."""
    into, out = course.root / "lms.csv", course.root / "filled.csv"
    into.write_bytes(text if isinstance(text, bytes) else text.encode())
    options += ("--provisional",) * provisional
    said = do(course, "export", "--into", into, "--out", out, *options, expect=expect)
    return out.read_bytes().decode() if out.exists() else None, said


def exported(course):
    """The plain CSV's rows by student, and what was said."""
    out = course.root / "plain.csv"
    said = do(course, "export", "--out", out)
    header, *rows = cells(out.read_text(encoding="utf-8"))
    return {row[1]: dict(zip(header, row)) for row in rows}, said


def page_of(course, student):
    return course.feedback(student, A) / f"{A}.html"


def mark(course, student, cell, **values):
    with course.gradebook() as gradebook:
        grade = gradebook.find_grade(cell, A, A, student)
        for name, value in values.items():
            setattr(grade, name, value)
        gradebook.db.commit()


def standing(course, student):
    """The status, score and number of unmarked answers in the plain CSV."""
    row = exported(course)[0][student]
    return row["status"], row["score"], row["unmarked"]


def penalise(course, percent=10, due="2020-03-01"):
    (course.root / "course.toml").write_text(f"[late]\npercent_per_day = {percent}\n")
    if due:
        do(course, "due", due, "--timezone", "UTC")


def edit(path, old, new):
    assert old in path.read_text(encoding="utf-8")
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")


def build(course, expect=0):
    return run_course("build", "--course", course.root, expect=expect)


def snapshot(course):
    return {
        path: path.read_bytes()
        for path in course.root.rglob("*")
        if path.is_file() and path.name != ".lock" and "__pycache__" not in path.parts
    }
