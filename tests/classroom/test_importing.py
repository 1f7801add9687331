import stat
import zipfile
from datetime import datetime

import pytest
from classroom_support import NOTEBOOK, A, do, import_zip, make_zip

from autograder import archives
from autograder.files import files_under


def handed_in(course, student):
    folder = course.submitted(student, A)
    files = files_under(folder)
    return {n: c for n, c in files.items() if n not in ("timestamp.txt", "submission_secret.txt")}


def time_of(course, student):
    return course.directory.get_existing_timestamp(course.submitted(student, A))


def kept(course):
    return {path.read_bytes() for path in (course.root / "attempts" / A).rglob("*.ipynb")}


@pytest.mark.parametrize(
    ("names", "students"),
    [
        ([f"week 1/ada/{NOTEBOOK}", "week 1/Bo Li/hw/x.ipynb"], ["ada", "bo-li"]),
        (["ada.ipynb", f"bo_{A}.zip", "cy (1).ipynb"], ["ada", "bo", "cy"]),
        ([f"submitted/ada/{A}/{NOTEBOOK}"], ["ada"]),
        (["ada/homework.ipynb"], ["ada"]),
        (["ada/hw_1_2_final.ipynb", "Ada/x.ipynb"], ["Ada", "ada-2"]),
        (["all/anon_Xy3k9_70_a.ipynb", "all/LATE_anon_8_71_a.ipynb"], ["anon_8", "anon_Xy3k9"]),
        (["Participant_7_assignsubmission_file/a.ipynb"], ["participant_7"]),
        (["=1+1 <b>_7_assignsubmission_file/a.ipynb"], ["1-1-b"]),
        (
            ["li_2_31_7001_a.ipynb", "wu_32_7002_20270301_a.ipynb", "ng_33_7003_a.ipynb"],
            ["li-2_31", "ng_33", "wu_32"],
        ),
        (
            [f"HW_1_{user}_attempt_2027-03-01-10-00-00_a.ipynb" for user in ("a_b", "c")],
            ["a_b", "c"],
        ),
    ],
)
def test_layouts_are_recognised(course, names, students):
    said = import_zip(course, dict.fromkeys(names, b"x"))
    assert course.students(A) == students
    assert "Not placed" not in said


def test_a_folder_lists_what_it_cannot_place_and_follows_no_link(course, tmp_path):
    folder = tmp_path / "in"
    (folder / "ada").mkdir(parents=True)
    (folder / "ada" / "a.ipynb").write_text("mine")
    (folder / "ada" / "b.ipynb").symlink_to(course.source(A) / NOTEBOOK)
    (folder / "notes\x1b[2J.txt").write_text("stray")
    (folder / NOTEBOOK).write_text("whose?")
    said = do(course, "import", folder)
    assert handed_in(course, "ada") == {"a.ipynb": b"mine"}
    assert [line.split(": ")[1] for line in said.splitlines()[1:]] == [
        NOTEBOOK,
        "ada/b.ipynb",
        "notes [2J.txt",
    ]


def test_files_of_one_attempt_stay_together(course):
    import_zip(course, {"ada_1_50_a.ipynb": b"a", "ada_1_51_plot.png": b"p"})
    assert handed_in(course, "ada_1") == {"a.ipynb": b"a", "plot.png": b"p"}


@pytest.mark.parametrize(
    "name", ["ada_1_5{}_a.ipynb", "Ada_1_assignsubmission_file/a.ipynb", "ada/a.ipynb"]
)
def test_an_old_download_does_not_undo_a_new_one_unless_forced(course, name):
    old, new = {name.format(0): b"old"}, {name.format(1): b"new"}
    import_zip(course, old)
    [student] = course.students(A)
    first_time = time_of(course, student)
    import_zip(course, new)
    assert time_of(course, student) > first_time
    assert "kept a later attempt" in import_zip(course, old)
    assert handed_in(course, student) == {"a.ipynb": b"new"}
    import_zip(course, old, "--force")
    assert handed_in(course, student) == {"a.ipynb": b"old"}
    assert kept(course) == {b"old", b"new"}


def test_an_instructor_s_repair_is_never_lost(course):
    import_zip(course, {"ada_1_50_a.ipynb": b"broken"})
    (course.submitted("ada_1", A) / "a.ipynb").write_text("mended")
    import_zip(course, {"ada_1_50_a.ipynb": b"broken"})
    assert handed_in(course, "ada_1") == {"a.ipynb": b"mended"}
    said = import_zip(course, {"ada_1_51_a.pdf": b"later"})
    assert kept(course) == {b"broken", b"mended"}
    assert "was edited" in said
    assert "the latest attempt has no notebook" in said


def test_ids_outlast_a_change_of_name_and_a_namesake(course):
    import_zip(course, {"old_1_50_a.ipynb": b"1"})
    import_zip(course, {"married_1_60_a.ipynb": b"2"})
    import_zip(course, {"Al Kim_7_assignsubmission_file/a.ipynb": b"first"})
    import_zip(course, {"Al Kim_8_assignsubmission_file/a.ipynb": b"second"})
    assert course.students(A) == ["al-kim", "al-kim_8", "old_1"]
    assert handed_in(course, "al-kim") == {"a.ipynb": b"first"}


def test_times_come_from_the_lms_and_never_from_a_student(course):
    stem = "HW_ada_attempt_2027-07-01-10-00-00"
    files = {f"{stem}_a.ipynb": b"a", f"{stem}_timestamp.txt": b"2020-01-01 00:00:00 UTC"}
    import_zip(course, files, "--timezone", "Europe/Berlin")
    assert time_of(course, "ada") == datetime(2027, 7, 1, 8)
    import_zip(course, files, "--timezone", "America/New_York")
    import_zip(course, files)
    assert time_of(course, "ada") == datetime(2027, 7, 1, 14)


@pytest.mark.parametrize("name", ["../x.ipynb", "/tmp/x.ipynb", "a\\..\\..\\x", "C:/x.ipynb"])
def test_a_zip_that_escapes_is_refused_whole(course, name):
    said = import_zip(course, {"ada/a.ipynb": b"a", name: b"x"}, expect=1)
    assert "outside its folder" in said
    assert course.students(A) == []


def test_a_link_in_a_zip_is_not_placed(course):
    link = zipfile.ZipInfo("bo/a.ipynb")
    link.external_attr = stat.S_IFLNK << 16
    assert "Not placed: bo/a.ipynb" in import_zip(course, {"ada/a.ipynb": b"a", link: b"../.."})


@pytest.mark.parametrize(("limit", "value"), [("MAX_GIGABYTES", 1e-9), ("MAX_FILES", 1)])
def test_a_download_past_a_limit_is_refused(course, monkeypatch, limit, value):
    monkeypatch.setattr(archives, limit, value)
    assert "limit" in import_zip(course, {"ada/a.ipynb": b"a", "bo/a.ipynb": b"b"}, expect=1)


def test_a_damaged_or_empty_zip_changes_nothing(course, tmp_path):
    path = make_zip(tmp_path / "d.zip", {"ada/a.ipynb": b"fine", "bo/a.ipynb": b"GOOD"})
    path.write_bytes(path.read_bytes().replace(b"GOOD", b"EVIL"))
    before = sorted(course.root.rglob("*"))
    assert "cannot be read as a zip" in do(course, "import", path, expect=1)
    assert "no submissions" in import_zip(course, {}, expect=1)
    assert sorted(course.root.rglob("*")) == before
