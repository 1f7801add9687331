"""The feedback pages in one zip, laid out as Moodle or Brightspace takes them back."""

import zipfile
from dataclasses import dataclass
from datetime import tzinfo
from pathlib import Path

from autograder.archives import write_zip
from autograder.errors import CourseError
from autograder.lms.learning import learn, require_known_senders
from autograder.lms.outgoing import gather
from autograder.lms.sheets import read_sheet
from autograder.records.facts import ANONYMOUS, BLACKBOARD, BRIGHTSPACE, CANVAS, MOODLE
from autograder.records.ledger import Ledger
from autograder.records.overview import Overview
from autograder.records.roster import name_id
from autograder.wording import some

HOW_TO_UPLOAD = {
    MOODLE: "Upload the filled-in worksheet first, or Moodle may skip its rows as stale. Then "
    'upload this as "multiple feedback files in a zip", which needs feedback files switched on.',
    BRIGHTSPACE: 'Upload this first, with "Add Feedback Files", and check a few students. Then '
    "import the grades, which publishes the feedback of a linked assignment.",
}
NO_FOLDER = {
    MOODLE: "no worksheet has given their participant number (--grades reads one)",
    BRIGHTSPACE: "no folder of theirs is known (importing the download again may tell it)",
}
USE_THE_API = (
    "Canvas gives each file of a feedback zip the name of the student's own, so a page would "
    "arrive named as a notebook. `course canvas post` sends the pages through its API."
)
REFUSALS = {
    CANVAS: USE_THE_API,
    ANONYMOUS: USE_THE_API,
    BLACKBOARD: "It is not known whether or how Blackboard takes feedback files in bulk. Run this "
    "without --zip, and attach the pages there.",
}


@dataclass
class Packed:
    count: int
    warnings: list[str]


def prepare(ledger: Ledger, out: Path, grades: Path | None, zone: tzinfo | None) -> str:
    """The LMS that the zip is for, once it is clear that one can be made."""
    _require_replaceable(ledger, out)
    if grades:
        sheet = read_sheet(grades)
        require_known_senders(ledger, sheet, learn(ledger, sheet, zone))
        ledger.commit()
    ledger.overview().require_grades()
    sources = {work.lms for work in ledger.facts.works.values()}
    if ledger.facts.participants:
        return MOODLE
    if MOODLE in sources:
        raise CourseError(
            "Moodle takes feedback by participant number, and the numbers in its download may be "
            "groups'. Give this assignment's grading worksheet with --grades."
        )
    if BRIGHTSPACE in sources:
        return BRIGHTSPACE
    elsewhere = "The work came from neither Moodle nor Brightspace. Run this without --zip."
    raise CourseError(next((why for lms, why in REFUSALS.items() if lms in sources), elsewhere))


def pack(ledger: Ledger, overview: Overview, lms: str, out: Path, provisional: bool) -> Packed:
    ready, warnings = gather(ledger, overview, provisional)
    folders = _moodle_folders(ledger) if lms == MOODLE else _brightspace_folders(ledger)
    placed = [item for item in ready if item.standing.student in folders]
    if lost := [item.standing.student for item in ready if item.standing.student not in folders]:
        warnings.append(f"Left out, as {NO_FOLDER[lms]}: {some(lost)}.")
    if not placed:
        raise CourseError(" ".join(["No page can go out, so no zip was written.", *warnings]))
    files = {
        f"{folders[item.standing.student]}/{name}": page
        for item in placed
        for name, page in item.pages.items()
    }
    write_zip(out, files)
    return Packed(len(placed), warnings)


def _moodle_folders(ledger: Ledger) -> dict[str, str]:
    """The name must hold no `_`, and Moodle before 4.1 needs the final one."""
    return {
        student: f"{name_id(student)}_{participant}_assignsubmission_file_"
        for student, participant in ledger.facts.participants.items()
    }


def _brightspace_folders(ledger: Ledger) -> dict[str, str]:
    """Each person's latest. The folder of work that was given away is still its sender's."""
    attempts = [
        (attempt.order, student, attempt.lms_folder)
        for work_id, work in ledger.facts.works.items()
        if not (work.unsure or ledger.is_given_away(work_id))
        for attempt in work.attempts
        for student in work.people
    ]
    return {student: folder for _, student, folder in sorted(attempts) if folder}


def _require_replaceable(ledger: Ledger, out: Path) -> None:
    ledger.course.require_not_ours(out)
    if out.suffix.lower() != ".zip":
        raise CourseError(f"Give --zip a name like {out.stem}.zip.")
    if not out.exists():
        return
    try:
        with zipfile.ZipFile(out) as archive:
            if all(name.endswith(".html") for name in archive.namelist()):
                return
    except zipfile.BadZipFile:
        pass
    raise CourseError(f"{out} holds other things than feedback. Give --zip another name.")
