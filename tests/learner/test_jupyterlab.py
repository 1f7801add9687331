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
from support import submission

playwright = pytest.importorskip("playwright.sync_api")
CHROMIUM = (
    shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
)
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
DEFINITION = "def logistic_gradient(theta, X, y): return X.T @ ({}) / len(y)"


@pytest.fixture
def lab_url(tmp_path):
    (tmp_path / "work").mkdir()
    nbformat.write(
        submission(answers={"logistic_gradient": None}), tmp_path / "work" / "01_logistic.ipynb"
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


def test_from_a_wrong_gradient_to_a_decision_boundary(lab_url):
    playwright.expect.set_options(timeout=90_000)
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=CHROMIUM).new_page(
            viewport={"width": 1250, "height": 900}
        )
        page.set_default_timeout(90_000)

        def photograph(name, target=page):
            if folder := os.environ.get("COURSE_SCREENSHOTS"):
                target.screenshot(path=f"{folder}/{name}.png")

        def cell(text):
            return page.locator(".jp-CodeCell:visible").filter(has_text=text).first

        def answer(errors):
            cell("def logistic_gradient").locator(".cm-content").click()
            page.keyboard.press("Control+A")
            page.keyboard.insert_text(DEFINITION.format(errors))
            page.get_by_role("menuitem", name="Run", exact=True).click()
            page.locator(".lm-Menu-itemLabel").get_by_text("Run All Cells", exact=True).click()

        page.goto(lab_url)
        page.get_by_role("link", name="Logistic regression", exact=True).wait_for()
        photograph("start")
        page.get_by_role("link", name="Logistic regression", exact=True).click()
        cell("def logistic_gradient").wait_for()
        page.get_by_text("| Idle").wait_for()

        answer("y - sigmoid(X @ theta)")
        checked = cell("check(logistic_gradient)")
        playwright.expect(checked).to_contain_text("Try these the other way round")
        playwright.expect(cell("LogisticRegression(")).to_contain_text(
            "This cell waits for logistic_gradient"
        )
        checked.scroll_into_view_if_needed()
        photograph("wrong")

        answer("sigmoid(X @ theta) - y")
        playwright.expect(checked).to_contain_text("logistic_gradient passes")
        playwright.expect(cell("LogisticRegression(").locator(".jp-OutputArea")).to_contain_text(
            "3000"
        )
        boundary = cell("Your decision boundary").locator(".jp-OutputArea img")
        boundary.scroll_into_view_if_needed()
        playwright.expect(boundary).to_be_visible()
        photograph("boundary")

        sliding = cell("def draw_descent")
        picture = sliding.locator("img.widget-image")
        before = picture.get_attribute("src")
        sliding.locator(".noUi-handle").press("ArrowRight")
        playwright.expect(picture).not_to_have_attribute("src", before)
        photograph("slider")
