"""`course mark` in a real browser."""

import json
import shutil
import subprocess
import sys
import urllib.error
import urllib.request

import psutil
import pytest
from classroom_support import SCRIPT, A, build, do, edit, exported, page_of, standing
from marking_support import hand_in_class, mark_next, marking
from support import grade, hand_in, submission

from autograder.marking.likeness import alike_in_a_row
from autograder.marking.queues import Reader
from autograder.records import inbox
from autograder.records.facts import Mark
from autograder.records.office import open_office

playwright = pytest.importorskip("playwright.sync_api")
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH")
expect = playwright.expect


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM)


def opened(browser, url, **options):
    page = browser.new_page(**options)
    page.set_default_timeout(30_000)
    page.goto(url)
    page.wait_for_selector("#answer[data-id]")
    return page


def saved(page):
    expect(page.locator("#state")).to_have_text("All saved", timeout=30_000)


def test_two_markers_a_regrade_and_a_killed_server_lose_no_mark(course, browser):
    hand_in_class(course, 48)
    grade(course)
    given = {}

    def turns(count):
        for _ in range(count):
            for page, keys, score in zip(pages, ("a", "0"), (17, 15)):
                student = f"s{mark_next(page, keys):04}"
                assert student not in given
                given[student] = score

    with marking(course) as (server, url):
        pages = [opened(browser, url) for _ in range(2)]
        loads = []
        for page in pages:
            page.on("framenavigated", loads.append)
        turns(4)
        command = [sys.executable, "-m", "autograder", "grade", A, "--force"]
        with subprocess.Popen(command, cwd=course.root) as regrade:
            while not list(course.results(A).glob("*/*/.graded")) and regrade.poll() is None:
                pages[0].wait_for_timeout(20)
            turns(4)
            saved(pages[0]), saved(pages[1])
        server.kill()
    turns(2)
    expect(pages[0].locator("#state")).to_contain_text("2 changes not saved")
    with marking(course) as (_, again):
        assert again == url
        turns(4)
        saved(pages[0]), saved(pages[1])
    assert not loads
    rows = exported(course)[0]
    assert {s: float(row["score"]) for s, row in rows.items() if row["unmarked"] == "1"} == given
    with course.gradebook() as gradebook:
        assert {s: gradebook.find_submission(A, s).score for s in given} == given


def test_identical_answers_criteria_comments_and_names(graded, browser):
    hand_in(graded, "blank", submission(written=""))
    grade(graded)
    with marking(graded) as (_, url):
        page = opened(browser, url, viewport={"width": 390, "height": 800}, bypass_csp=True)
        expect(page.locator("#queues")).to_contain_text("Question 1: 4 of 4 left")
        assert "ada_1" not in page.inner_text("body") and "nearly" in page.inner_text("#model")
        page.keyboard.press("Enter")
        expect(page.locator("#hint")).to_contain_text("Tick a criterion")
        page.keyboard.press("n")
        expect(page.locator("#who")).to_have_text("ada_1")
        page.keyboard.press("n")
        page.keyboard.type(f"1cSay why. {SCRIPT}\n")
        expect(page.locator("#who")).to_have_text("Answer, given by 2 students")
        expect(page.locator("#comments")).to_contain_text(SCRIPT)
        page.keyboard.type("1q\n")
        assert SCRIPT in page.inner_text("#answer") and page.evaluate("window.hacked") is None
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        page.keyboard.type("p0.25\n")
        page.keyboard.press("ArrowLeft")
        expect(page.locator("#score")).to_have_value("0.25")
        page.locator("#criteria input").first.fill("1.5")
        with page.expect_response(lambda reply: "criteria" in (reply.request.post_data or "")):
            page.keyboard.press("Enter")
        saved(page)
    scores = {student: row["score"] for student, row in exported(graded)[0].items()}
    assert [scores[s] for s in ("ada_1", "bo_2", "cy_3", "eve_5")] == [
        "16.5",
        "14.5",
        "14.5",
        "13.25",
    ]
    do(graded, "feedback")
    assert "Say why." in page_of(graded, "cy_3").read_text(encoding="utf-8")

    source = graded.solutions / f"{A}.py"
    edit(source, '"confidently_wrong" points=2', '"confidently_wrong" points=4')
    build(graded)
    grade(graded)
    assert standing(graded, "ada_1") == ("graded", "18", "1")


def test_flagged_work_is_a_queue_with_its_code_and_its_reason(graded, browser):
    answer = "from sklearn.metrics import log_loss\nreturn log_loss(y, sigmoid(X @ theta), labels=[0, 1])"
    hand_in(graded, "flo", submission(answers={"logistic_loss": answer}, written=""))
    grade(graded)
    with marking(graded) as (_, url):
        page = opened(browser, url)
        page.click("text=Flagged: 2 of 2 left")
        expect(page.locator("#reasons")).to_contain_text("is a PDF")
        page.keyboard.press("ArrowRight")
        expect(page.locator("#reasons")).to_contain_text("scikit-learn")
        expect(page.locator("#rows")).to_contain_text("import log_loss")
        page.fill("#rows input", "1")
        page.keyboard.press("Enter")
        saved(page)
    assert standing(graded, "flo") == ("graded", "12", "0")


def test_the_server_answers_only_to_its_token_and_only_on_loopback(graded):
    def status(token, body):
        request = urllib.request.Request(address, body, {"Authorization": f"Bearer {token}"})
        try:
            return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request).status
        except urllib.error.HTTPError as error:
            return error.code

    with marking(graded) as (server, url):
        address, token = url.split("#")
        assert [c.laddr.ip for c in psutil.Process(server.pid).net_connections()] == ["127.0.0.1"]
        assert url in do(graded, "mark", "--no-browser")
        too_high = {"marker": "m", "messages": [{"mark": {"score": 3, "out_of": 2}}]}
        bodies = (b'{"marker": "m"}', b"{", json.dumps(too_high).encode())
        assert [status(token, body) for body in bodies] == [200, 400, 400]
        assert status("guess", bodies[0]) == 403


def test_a_share_goes_out_without_names_and_comes_back(graded, browser, tmp_path):
    said = do(graded, "mark", "--share", "Pat Sample", "--count", 2, "--question", "Question 1")
    assert "2 answers" in said
    assert "4 answers" in do(graded, "mark", "--share", "Sam")
    path = graded.root / "shares" / f"{A}-pat-sample.html"
    assert not any(student in path.read_text(encoding="utf-8") for student in ("ada_1", "bo_2"))
    page = opened(browser, path.as_uri(), offline=True)
    page.keyboard.type("a\n")
    page.on("dialog", lambda dialog: dialog.accept())
    page.reload()
    page.wait_for_selector("#answer[data-id]")
    page.keyboard.type("a\n")
    expect(page.locator("#empty")).to_have_text("All done here.")
    with page.expect_download() as download:
        page.click("#download")
    download.value.save_as(tmp_path / "marks.json")

    do(graded, "score", "cy_3", "Question 1", 0.5)
    for _ in range(2):
        assert "Took in 2 marks" in do(graded, "mark", "--take", tmp_path / "marks.json")
    assert [standing(graded, s)[1] for s in ("ada_1", "bo_2", "cy_3")] == ["17", "15", "13.5"]
    assert "not the file" in do(graded, "mark", "--take", path, expect=1)
    assert "no unmarked answer" in do(graded, "mark", "--share", "Kim", expect=1)
    do(graded, "mark", "--recall", "Sam")
    assert "4 answers" in do(graded, "mark", "--share", "Kim")


def test_a_criterion_that_changes_in_the_source_keeps_its_ticks(graded):
    with open_office(graded) as office:
        ledger = office.ledger(A)
        queue = Reader().queues(ledger)[f"{A}/confidently_wrong"]
    first, item = queue.heading["criteria"][0], next(iter(queue.items.values()))
    mark = Mark(out_of=2, met=[first["id"]])
    inbox.post(
        graded, A, inbox.Message(item.works, queue.heading["key"], item.shown["answer"], mark)
    )
    before = standing(graded, "ada_1")
    assert float(before[1]) == 15 + 2 * first["share"]
    edit(graded.solutions / f"{A}.py", first["text"][:20], "in other words, " + first["text"][:20])
    build(graded)
    assert standing(graded, "ada_1") == before
    with open_office(graded) as office:
        line = office.ledger(A).standing("ada_1").scored.lines[queue.heading["key"]]
    assert [c.text[:14] for c, is_met in line.criteria if is_met] == ["in other words"]


def test_alike_answers_come_in_a_row():
    texts = ["the slope is flat", "it is not convex", "", "a flat slope there", "not convex at all"]
    place = alike_in_a_row(texts).index
    assert abs(place(0) - place(3)) == abs(place(1) - place(4)) == 1
