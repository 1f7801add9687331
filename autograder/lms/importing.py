"""From a download to the records. Every attempt is kept, and the latest is the one to grade."""

import shutil
import tempfile
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import tzinfo
from pathlib import Path

from autograder.archives import open_download
from autograder.course import RECEIPTS
from autograder.errors import CourseError
from autograder.files import safe_name
from autograder.lms.filing import Filing
from autograder.lms.layouts import Download, Expected, Parcel, may_hold_notebook, recognise
from autograder.lms.learning import learn
from autograder.lms.sheets import Sheet
from autograder.records import times
from autograder.records.facts import BRIGHTSPACE, MOODLE, PLAIN, Attempt
from autograder.records.ledger import Ledger
from autograder.records.shelf import folder_digest
from autograder.wording import some


@dataclass
class Imported:
    lms: str
    unplaced: list[str] = field(default_factory=list)
    new: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    late: list[str] = field(default_factory=list)  # by an unknown amount
    notes: list[str] = field(default_factory=list)

    @property
    def counts(self) -> str:
        return (
            f"{len(self.new)} new, {len(self.updated)} resubmitted, {len(self.unchanged)} unchanged"
        )


def import_download(
    ledger: Ledger, path: Path, sheet: Sheet | None, zone: tzinfo | None, force: bool
) -> Imported:
    """With `force`, this download counts as the latest whatever was imported before."""
    course, assignment = ledger.course, ledger.assignment
    if course.root.is_relative_to(path.resolve()):
        raise CourseError(f"{path} holds the course itself. Name the download's zip or folder.")
    notebooks = [f"{name}.ipynb" for name in ledger.edition.released]
    with open_download(path) as entries:
        download = recognise(entries, Expected(assignment, course.assignments(), notebooks, zone))
        if not download.parcels:
            raise CourseError(
                f"Found no submissions in {path}. Give a download from Canvas, Moodle, Brightspace "
                "or Blackboard, or a folder with a subfolder or notebook named after each student."
            )
        placed, index = download.placed(), "index.html" * (download.lms == BRIGHTSPACE)
        unplaced = [e.path for e in entries if e not in placed and e.parts[-1] != index]
        imported = import_parcels(ledger, download, sheet, zone, force)
    imported.unplaced = unplaced
    return imported


def import_parcels(
    ledger: Ledger, download: Download, sheet: Sheet | None, zone: tzinfo | None, force: bool
) -> Imported:
    """With a `zone`, the download's times replace those that known attempts have."""
    imported = Imported(download.lms)
    with tempfile.TemporaryDirectory(prefix=".import-", dir=ledger.course.root) as scratch:
        # All is unpacked before anything is changed, so that a damaged zip changes nothing.
        parcels = sorted(download.parcels, key=lambda p: (p.key, p.lms_number, p.order))
        folders = [Path(scratch, str(number)) for number in range(len(parcels))]
        for parcel, folder in zip(parcels, folders):
            _unpack(parcel, folder, trusted=download.lms == PLAIN)
        filing, offered = Filing(ledger, download, force), defaultdict(list)
        for parcel, folder in zip(parcels, folders):
            digest = folder_digest(folder)
            work_id = filing.work_id(parcel, digest)
            offered[work_id].append(_keep(ledger, work_id, parcel, folder, digest, bool(zone)))
    ledger.facts.title = download.title or ledger.facts.title
    if force and download.lms == MOODLE:  # they may have come with the wrong download
        ledger.facts.participants = {}
    notes = {
        w: _choose(ledger, w, *attempts[-1], force, imported) for w, attempts in offered.items()
    }
    ledger.commit()
    if sheet:
        imported.notes += learn(ledger, sheet, zone).notes
        ledger.commit()
    if dropped := [w for w in (*imported.new, *imported.updated) if ledger.has_left(w)]:
        imported.notes.append(
            f"New work from those who were dropped is kept, but not graded: {some(dropped)}."
        )
    for work_id in (work_id for work_id in offered if not ledger.has_left(work_id)):
        work = ledger.facts.works[work_id]
        imported.late += [work_id] * bool(work.current.late and not work.current.time)
        imported.notes += [f"{work_id}: {note}" for note in (*notes[work_id], work.unsure) if note]
    return imported


def _unpack(parcel: Parcel, folder: Path, trusted: bool) -> None:
    for name, entry in parcel.files:
        target = folder.joinpath(*map(safe_name, name.split("/")))
        # A student must not set their own time, and no file may replace another.
        while target.exists() or (not trusted and target.name.lower() in RECEIPTS):
            target = target.with_name(f"_{target.name}")
        target.parent.mkdir(parents=True, exist_ok=True)
        with entry.open() as source, target.open("wb") as copy:
            shutil.copyfileobj(source, copy)


def _keep(
    ledger: Ledger, work_id: str, parcel: Parcel, folder: Path, digest: str, retime: bool
) -> tuple[Attempt, bool]:
    """The attempt that this parcel is, and whether it is new."""
    work, time = ledger.facts.works[work_id], parcel.time if times.is_known(parcel.time) else None
    same = [a for a in work.attempts if (a.digest, a.order) == (digest, parcel.order)]
    if parcel.lms_number:  # Canvas lets a student hand in the very same file again
        same = [a for a in same if a.lms_number in (0, parcel.lms_number)]
    if not same:
        attempt = Attempt(0, digest, parcel.order, time, late=parcel.late, seen=times.now())
        attempt.lms_number, attempt.lms_folder = parcel.lms_number, parcel.lms_folder
        return ledger.shelf(work_id).keep(folder, attempt), True
    for attempt in work.with_repairs(same[0]):
        attempt.late = attempt.late if parcel.late is None else parcel.late
        attempt.lms_number = parcel.lms_number or attempt.lms_number
        attempt.lms_folder = parcel.lms_folder or attempt.lms_folder
        if attempt.superseded:
            attempt.superseded, attempt.seen = False, times.now()
        if retime and time and not attempt.stated:
            ledger.set_time(work_id, attempt, time)
    return same[0], False


def _choose(
    ledger: Ledger, work_id: str, offered: Attempt, is_new: bool, force: bool, imported: Imported
) -> list[str]:
    """Returns what the instructor should know."""
    work, shelf = ledger.facts.works[work_id], ledger.shelf(work_id)
    current = work.current if work.number else None
    notes = []
    if current and not force:
        in_order = not (offered.order and offered.order < current.order)
        if offered.lms_number and current.lms_number:
            in_order = offered.lms_number >= current.lms_number
        if not (is_new and in_order):
            if current not in work.with_repairs(offered):
                notes.append("kept a later attempt. --force takes this download's instead.")
            offered = current
    if current and current.mends and offered is not current:
        kept = shelf.folder(current).relative_to(ledger.course.root)
        notes.append(f"what was in submitted/ was edited there. It is kept in {kept}.")
    changed = imported.updated if current else imported.new
    (imported.unchanged if offered is current else changed).append(work_id)
    work.number, work.placed = offered.number, work.placed * shelf.submitted.exists()
    if _has_notebook(shelf.root) and not _has_notebook(shelf.folder(offered)):
        notes.append("the latest attempt has no notebook, but another has. See `course attempts`.")
    return notes


def _has_notebook(folder: Path) -> bool:
    return any(may_hold_notebook(path.name) for path in folder.rglob("*"))
