"""Mark 300 answers from the keyboard in Chromium: python tests/benchmarks/marking.py [STUDENTS]"""

import itertools
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from classroom_support import exported
from marking_support import STOPWATCH, hand_in_class, mark_next, marking
from playwright.sync_api import expect, sync_playwright
from support import grade, init_short_course

from autograder.course import Course

with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
    init_short_course(Path(folder))
    course, size = Course.open(Path(folder)), int(sys.argv[1]) if len(sys.argv) > 1 else 300
    hand_in_class(course, size)
    grade(course)
    page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
    page.add_init_script(STOPWATCH)
    start = time.perf_counter()
    with marking(course) as (_, url):
        page.goto(url)
        page.wait_for_selector("#answer[data-id]")
        print(f"The first answer shows after {time.perf_counter() - start:.1f} s.")
        for keys in itertools.islice(itertools.cycle(["a", "1", "12", "0", "a2"]), 300):
            mark_next(page, keys)
            page.wait_for_timeout(100)  # far quicker than anyone reads
        expect(page.locator("#state")).to_have_text("All saved")
        waits = page.evaluate("waits")
    marked = sum(row["unmarked"] == "1" for row in exported(course)[0].values())
    print(
        f"{size} students, {marked} answers marked. The next shows in a median of "
        f"{statistics.median(waits):.0f} ms, and at most {max(waits):.0f} ms."
    )
