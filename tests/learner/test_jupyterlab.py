"""A learner's first minutes in a real browser: open, answer wrongly, read why, fix, move a slider.

Set COURSE_SCREENSHOTS to a folder to keep pictures of each stage.
"""

import os
import shutil
import socket
import subprocess
import sys
import time

import nbformat
import pytest
from support import ASSIGNMENTS, ROOT

from autograder.samples import filled_in, solved
from autograder.study.workspace import study_copy

playwright = pytest.importorskip("playwright.sync_api")
CHROMIUM = (
    shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
)
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
LOGISTIC = ASSIGNMENTS["01_logistic"]
DEFINITION = "def logistic_gradient(theta, X, y): return X.T @ ({}) / len(y)"


@pytest.fixture
def lab_url(tmp_path):
    (tmp_path / "work").mkdir()
    packaged = ROOT / "notebooks" / "01_logistic.ipynb"
    answers = solved(LOGISTIC) | {"key_1": "key_1 = 7"}
    del answers["logistic_gradient"]
    nbformat.write(
        filled_in(study_copy(packaged), LOGISTIC, answers), tmp_path / "work" / packaged.name
    )
    settings = tmp_path / "settings" / "@jupyterlab" / "notebook-extension"
    settings.mkdir(parents=True)
    (settings / "tracker.jupyterlab-settings").write_text('{"windowingMode": "none"}')
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = [
        f"--port={port}",
        "--ip=127.0.0.1",
        "--no-browser",
        "--IdentityProvider.token=t",
        "--LabApp.news_url=None",
    ]
    options += [
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    folders = {
        "JUPYTERLAB_SETTINGS_DIR": "settings",
        "JUPYTERLAB_WORKSPACES_DIR": "spaces",
        "JUPYTER_DATA_DIR": "data",
    }
    server = subprocess.Popen(
        [os.environ.get("COURSE_TEST_PYTHON", sys.executable), "-m", "autograder", "lab", *options],
        cwd=tmp_path,
        env=os.environ | {name: str(tmp_path / folder) for name, folder in folders.items()},
    )
    for _ in range(600):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                break
        time.sleep(0.1)
    yield f"http://127.0.0.1:{port}/?token=t"
    server.terminate()
    server.wait(30)


@pytest.fixture
def page(lab_url):
    """With the first assignment opened from the start page."""
    playwright.expect.set_options(timeout=60_000)
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM)
        page = browser.new_page(viewport={"width": 1250, "height": 900})
        page.set_default_timeout(60_000)
        page.goto(lab_url)
        playwright.expect(cell(page, "show_progress()")).to_contain_text("logistic_gradient")
        photograph(page, "start")
        page.get_by_role("link", name="logistic_gradient", exact=True).first.click()
        playwright.expect(heading(page, "Exercise: logistic_gradient")).to_be_in_viewport()
        page.get_by_text("| Idle").wait_for()
        yield page


def photograph(page, name):
    if folder := os.environ.get("COURSE_SCREENSHOTS"):
        page.screenshot(path=f"{folder}/{name}.png")


def cell(page, text):
    return page.locator(".jp-CodeCell:visible").filter(has_text=text).first


def heading(page, text):
    return page.locator(".jp-MarkdownCell:visible :is(h1, h2, h3)").filter(has_text=text).first


def menu(page, title, item):
    page.get_by_role("menuitem", name=title, exact=True).click()
    page.locator(".lm-Menu-itemLabel").get_by_text(item, exact=True).click()


def type_over(page, editor, text):
    editor.locator(".cm-content").click()
    page.keyboard.press("Control+A")
    page.keyboard.insert_text(text)


def run(page, target):
    target.locator(".cm-content").click()
    page.keyboard.press("Control+Enter")


def save(page):
    with page.expect_response(lambda r: r.request.method == "PUT" and "01_logistic" in r.url):
        page.keyboard.press("Control+S")


def answer(page, errors):
    type_over(page, cell(page, "def logistic_gradient"), DEFINITION.format(errors))
    menu(page, "Run", "Run All Cells")


def test_from_a_wrong_gradient_to_a_boundary_and_back_another_day(page):
    answer(page, "y - sigmoid(X @ theta)")
    checked = cell(page, "check(logistic_gradient)")
    playwright.expect(checked).to_contain_text("Try these the other way round")
    playwright.expect(cell(page, "LogisticRegression(")).to_contain_text(
        "This cell waits for logistic_gradient"
    )
    checked.scroll_into_view_if_needed()
    photograph(page, "wrong")

    answer(page, "sigmoid(X @ theta) - y")
    playwright.expect(checked).to_contain_text("logistic_gradient passes")
    playwright.expect(cell(page, "LogisticRegression(").locator(".jp-OutputArea")).to_contain_text(
        "3000"
    )
    boundary = cell(page, "Your decision boundary").locator(".jp-OutputArea img")
    boundary.scroll_into_view_if_needed()
    playwright.expect(boundary).to_be_visible()
    photograph(page, "boundary")

    sliding = cell(page, "def draw_descent")
    picture = sliding.locator("img.widget-image")
    before = picture.get_attribute("src")
    sliding.locator(".noUi-handle").press("ArrowRight")
    playwright.expect(picture).not_to_have_attribute("src", before)
    photograph(page, "slider")

    run(page, cell(page, "def logistic_gradient"))
    playwright.expect(sliding).to_contain_text("Your answers have changed")
    fish = cell(page, "def draw_fish")
    playwright.expect(fish.locator(".noUi-target").first).not_to_have_attribute("disabled", "true")
    save(page)
    menu(page, "Kernel", "Shut Down Kernel")
    playwright.expect(fish).to_contain_text("Python has been stopped")
    page.reload()
    playwright.expect(fish.locator(".jp-RenderedImage img")).to_be_visible()
    page.get_by_text("| Idle").wait_for()
    assert "Error displaying widget" not in page.inner_text("body")
    run(page, fish)
    playwright.expect(fish).to_contain_text("Run All Above Selected Cell")
    assert "Traceback" not in fish.inner_text()
    photograph(page, "reopened")


def test_predicting_marking_ones_own_answer_and_finding_ones_way(page, tmp_path):
    assert "Validate" not in page.inner_text("body") and "Nbgrader" not in page.inner_text("body")
    reason = page.locator("details blockquote").filter(has_text="overlap as much as")
    playwright.expect(reason).to_be_hidden()
    page.locator("summary").filter(has_text="Fewer mistakes of both kinds").click()
    playwright.expect(reason).to_be_visible()
    photograph(page, "prediction")

    menu(page, "Run", "Run All Cells")
    first, second = (
        cell(page, 'review("confidently_wrong")'),
        cell(page, 'review("separable_data")'),
    )
    playwright.expect(cell(page, 'check("key_1")')).to_contain_text("Your loss")
    cell(page, 'check("key_1")').scroll_into_view_if_needed()
    photograph(page, "own_problem")
    playwright.expect(first).to_contain_text("Answer first")
    written = page.locator(".jp-MarkdownCell:visible").filter(has_text="YOUR ANSWER HERE").nth(1)
    written.locator(".jp-RenderedMarkdown").dblclick()
    type_over(
        page, written, "Log loss costs about 10 and 9, but squared error is nearly flat there."
    )
    save(page)
    run(page, second)
    run(page, first)
    playwright.expect(first).to_contain_text("A model answer")
    playwright.expect(second).to_contain_text("Answer first")
    first.get_by_role("checkbox").first.check()
    first.get_by_role("button", name="Keep my mark").click()
    playwright.expect(first).to_contain_text("You gave yourself 1 of 2.")
    photograph(page, "marking")

    page.get_by_role("link", name="predict", exact=True).first.click()
    playwright.expect(heading(page, "Exercise: predict")).to_be_in_viewport()
    page.get_by_role("link", name="Start page").first.click()
    run(page, cell(page, "show_progress()"))
    playwright.expect(cell(page, "show_progress()")).to_contain_text("self-marked 1 of 2")
    photograph(page, "progress")
    page.get_by_role("link", name="Logistic regression", exact=True).first.click()
    page.get_by_role("link", name="→").first.click()
    playwright.expect(heading(page, "Overfitting")).to_be_visible()
