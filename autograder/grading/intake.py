"""From whatever a student handed in to the notebooks to grade, found by their content."""

import hashlib
import io
import zipfile
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from autograder.cells import code_in, read_cells
from autograder.course import RECEIPTS
from autograder.grading.companions import beside, is_named_in, under_original_names, writable
from autograder.grading.copies import Found, choose, compare
from autograder.grading.template import Template
from autograder.settings import MEGABYTE, Limits

NOT_THE_STUDENTS = {"__MACOSX", "__pycache__", "lecture_lib"}
MAX_FILES = 1000
MAX_CELLS = 3000
MAX_ZIPS = 20  # with those inside others


@dataclass
class Upload:
    files: dict[str, bytes] = field(default_factory=dict)
    refused: list[str] = field(default_factory=list)

    def admits(self, name: str, size: int, limits: Limits) -> bool:
        parts = PurePosixPath(name).parts
        if not parts or any(map(is_passed_over, parts)):
            return False
        held = sum(map(len, self.files.values()))
        if size > limits.notebook_mb * MEGABYTE:
            self.refused.append(f"{name} is larger than {limits.notebook_mb:g} MB.")
        elif held + size > limits.scratch_mb * MEGABYTE or len(self.files) >= MAX_FILES:
            too_much = f"Files beyond {limits.scratch_mb:g} MB in all, or {MAX_FILES} in number, were left out."
            self.refused += [too_much] * (too_much not in self.refused)
        else:
            return True
        return False

    def digest(self) -> str:
        contents = [(name, hashlib.sha256(data).digest()) for name, data in self.files.items()]
        return hashlib.sha256(repr((contents, self.refused)).encode()).hexdigest()


@dataclass
class Intake:
    notebooks: dict[str, Found] = field(default_factory=dict)
    data: dict[str, bytes] = field(default_factory=dict)
    repairs: list[str] = field(default_factory=list)
    concerns: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # why each other file is not the notebook


def read_upload(folder: Path, limits: Limits) -> Upload:
    """Links are not followed: one could lead to the solutions."""
    upload = Upload()
    for path in sorted(folder.rglob("*"), key=lambda path: (path.suffix != ".ipynb", path)):
        name = path.relative_to(folder).as_posix()
        if path.is_symlink() or not path.resolve().is_relative_to(folder.resolve()):
            upload.refused.append(f"{name} is a link, which is not followed.")
        elif path.is_file() and upload.admits(name, path.stat().st_size, limits):
            try:
                upload.files[name] = path.read_bytes()
            except OSError as error:
                upload.refused.append(f"{name} could not be read: {error.strerror}.")
    return upload


def take_in(upload: Upload, templates: list[Template], limits: Limits) -> Intake:
    files = {name: data for name, data in upload.files.items() if name not in RECEIPTS}
    upload = Upload(files, list(upload.refused))
    _unzip_all(upload, limits)
    intake = Intake(problems=list(upload.refused))
    candidates: dict[str, list[Found]] = {template.name: [] for template in templates}
    others = {}
    for name, content in upload.files.items():
        try:
            cells = read_cells(content)
            if len(cells) > MAX_CELLS:
                raise ValueError(f"has more than {MAX_CELLS} cells")
        except ValueError as error:
            intake.problems.append(f"{name} {error}.")
            if is_notebook_name(name):
                upload.refused.append(intake.problems[-1])
            else:
                others[name] = content
            continue
        others[name] = content
        template, found = max(
            ((t, compare(name, cells, t)) for t in templates), key=lambda p: p[1].likeness
        )
        if found.likeness:
            candidates[template.name].append(found)
        else:
            intake.problems.append(f"{name} is a notebook, but not of this assignment.")
    for template in templates:
        if copies := candidates[template.name]:
            intake.notebooks[template.name] = choose(
                template, copies, intake.repairs, intake.concerns
            )
        else:
            intake.concerns.append(
                f"No notebook was found for {template.name}, so it has no points."
            )
    intake.concerns += upload.refused[:5]
    for found in intake.notebooks.values():
        del others[found.name]
    for found in intake.notebooks.values():
        others = beside(found.name, others)
    add_files(intake, others, templates)
    return intake


def add_files(intake: Intake, files: dict[str, bytes], templates: list[Template]) -> None:
    """Give the notebooks these files. Another notebook comes only if the code names it."""
    if not files:
        return
    sources = [source for found in intake.notebooks.values() for source in code_in(found.cells)]
    sources += [source for template in templates for source in template.hidden.values()]
    code = "\n".join([*sources, *(code_of(name, data) for name, data in files.items())])
    for original, name in under_original_names(files, code).items():
        files = files | {original: files[name]}
        intake.repairs.append(f"{name} was also read as {original}.")
    intake.data = writable(
        {n: data for n, data in files.items() if not is_notebook_name(n) or is_named_in(code, n)}
    )


def is_passed_over(part: str) -> bool:
    """Whether a path with this part is left out: it is hidden, absolute, or made by a tool."""
    is_made = part in NOT_THE_STUDENTS or part.endswith(":Zone.Identifier")
    return is_made or part.startswith((".", "/"))


def is_notebook_name(name: str) -> bool:
    return ".ipynb" in name.lower()


def code_of(name: str, content: bytes) -> str:
    """What a module or a notebook would run, and nothing for any other file."""
    if name.endswith(".py"):
        return content.decode(errors="replace")
    try:
        cells = read_cells(content) if is_notebook_name(name) else []
    except ValueError:
        return ""
    return "\n".join(code_in(cells))


def _unzip_all(upload: Upload, limits: Limits) -> None:
    opened: set[str] = set()
    while zips := [n for n in upload.files if n.lower().endswith(".zip") and n not in opened]:
        if len(opened) == MAX_ZIPS:
            upload.refused.append(f"Zips beyond {MAX_ZIPS} in number were not opened.")
            return
        opened.add(zips[0])
        _unzip(zips[0], upload, limits)


def _unzip(name: str, upload: Upload, limits: Limits) -> None:
    try:
        with zipfile.ZipFile(io.BytesIO(upload.files[name])) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
            members.sort(key=lambda member: not member.filename.endswith(".ipynb"))
            for member in members[: 2 * MAX_FILES]:
                # Normalised, or a doubled slash would leave an absolute path inside the folder.
                inner = str(PurePosixPath(f"{name[:-4]}/" + member.filename.replace("\\", "/")))
                if inner not in upload.files and upload.admits(inner, member.file_size, limits):
                    with archive.open(member) as packed:
                        upload.files[inner] = packed.read(member.file_size)
    except Exception:  # each compression method has errors of its own
        upload.refused.append(f"{name} is a damaged or encrypted zip.")
