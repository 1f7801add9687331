import os
import shutil
import socket
import subprocess
import sys
import time

import pytest
from classroom_support import HOSTILE_NAME, SCRIPT, A, do, exported, fill, page_of
from support import grade, hand_in, submission

playwright = pytest.importorskip("playwright.sync_api")
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH")


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def formgrader(graded, tmp_path):
    """The address of formgrader, running on the graded class."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "jupyter_server", "--allow-root", "--ip=127.0.0.1"]
    options = [f"--port={port}", "--ServerApp.port_retries=0", "--IdentityProvider.token=test"]
    folders = {
        f"JUPYTER_{name}_DIR": str(tmp_path / name) for name in ("RUNTIME", "CONFIG", "DATA")
    }
    with subprocess.Popen(
        [*command, *options], cwd=graded.root, env=os.environ | folders
    ) as server:
        try:
            while server.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/formgrader"
        finally:
            server.terminate()


def test_a_mark_from_formgrader_survives_a_regrade(graded, formgrader, browser):
    page = browser.new_context().new_page()
    page.route(lambda url: "//127.0.0.1:" not in url, lambda route: route.abort())
    page.goto(formgrader.replace("formgrader", "login"))
    page.fill("#password_input", "test")
    page.evaluate("document.forms[0].action = '/login?next=/api'")  # and not on to JupyterLab
    page.click("#login_submit")
    page.goto(f"{formgrader}/manage_submissions/{A}")
    for student in ("ada_1", "bo_2", "cy_3", "di_4", "eve_5"):
        playwright.expect(page.locator("table")).to_contain_text(student, timeout=30_000)
    assert page.evaluate("window.hacked") is None

    def open_notebook(student):
        with graded.gradebook() as gradebook:
            notebook = gradebook.find_submission_notebook(A, A, student).id
        page.goto(f"{formgrader}/submissions/{notebook}/", wait_until="networkidle")

    open_notebook("eve_5")
    assert SCRIPT in page.inner_text(".nbgrader_cell:has(#separable_data) .course-text")
    assert page.evaluate("window.hacked") is None

    open_notebook("cy_3")  # renamed, and with a test deleted
    for field, text in (("#separable_data", "1.5"), ("#separable_data-comment", "Say why.")):
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.fill(field, text)
            page.locator(field).blur()

    # Each entry is backed up as it is made.
    records = graded.records / "assignments" / f"{A}.json"
    page.goto(f"{formgrader}/manage_submissions/{A}")
    assert "Say why." in records.read_text()

    hand_in(graded, "ada_1", submission(written="`x<y` $\\frac12$\n\n|a|b|\n|-|-|\n| -10 | 10 |"))
    open_notebook("ada_1")
    stale, page = page, page.context.new_page()
    page.route(lambda url: "//127.0.0.1:" not in url, lambda route: route.abort())
    page.goto(f"{formgrader}/manage_submissions/{A}")
    page.locator("tr", has_text="ada_1").locator(".autograde a").click()
    playwright.expect(page.locator("body")).to_contain_text("graded 1", timeout=60_000)
    with stale.expect_response(lambda response: response.request.method == "PUT") as saving:
        stale.fill("#separable_data", "2")
        stale.locator("#separable_data").blur()
    assert saving.value.status == 404  # that page still shows the old words
    assert exported(graded)[0]["ada_1"]["score"] == "15"

    grade(graded, "--force")
    open_notebook("ada_1")
    answer = page.locator(".nbgrader_cell:has(#separable_data) .course-text")
    assert answer.locator("code").first.inner_text() == "x<y"
    assert answer.locator("> p mfrac").count() == 1
    assert "Marking:" in answer.locator(".model").inner_text()
    assert answer.locator("td").first.evaluate("e => getComputedStyle(e).paddingRight") != "0px"
    do(graded, "feedback")
    page = browser.new_page()
    page.goto(page_of(graded, "cy_3").as_uri())
    assert page.inner_text("#score") == "14.5"
    assert "Say why." in page.inner_text("body") and "Marking:" not in page.content()
    assert exported(graded)[0]["cy_3"]["unmarked"] == "1"
    assert "Cy,3,A,14.5" in fill(graded, "Student,ID,Section,Homework\nCy,3,A,\n")[0]


def test_pages_load_nothing_and_show_script_as_text(graded, browser):
    with graded.gradebook() as gradebook:
        gradebook.find_comment("separable_data", A, A, "eve_5").manual_comment = SCRIPT
        gradebook.db.commit()
    do(graded, "feedback")
    do(graded, "report")
    page = browser.new_page(bypass_csp=True, offline=True)  # so that escaping alone is on trial
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    paths = [graded.root / "reports" / f"{A}.html", page_of(graded, "eve_5")]
    for path in paths:
        page.goto(path.as_uri())
        assert HOSTILE_NAME in page.text_content("body")
        assert page.locator("script, [onerror], [href^=javascript]").count() == 0
    assert requests == [path.as_uri() for path in paths]
    above, below = (
        page.locator("mfrac").first.locator("> *").nth(n).bounding_box() for n in (0, 1)
    )
    assert above["y"] + above["height"] <= below["y"]


@pytest.mark.parametrize("media, width", [("screen", 390), ("print", 700)])
def test_pages_fit_a_phone_and_paper(graded, browser, media, width):
    do(graded, "feedback")
    do(graded, "report")
    page = browser.new_page(viewport={"width": width, "height": 800})
    page.emulate_media(media=media)
    too_wide = """() => [...document.querySelectorAll("html, section, pre, .stacked, .formula")]
        .filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.textContent.slice(0, 80))"""
    for path in (graded.root / "reports" / f"{A}.html", page_of(graded, "eve_5")):
        page.goto(path.as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(e => e.open = true)")
        assert page.evaluate(too_wide) == []
