"""What the check says to answers that were written without sight of the rubrics or the code.

    python tests/benchmarks/unseen.py [--no-catalogue] [--quiet] FILE.toml...

An answer counts as found if a line that the check marks is among its author's `faulty_lines`.
"""

import statistics
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
from answer_sets import examined, is_on_a_faulty_line, read_answers

from lecture_lib.messages import verdict_bundle

if __name__ == "__main__":
    tally, seconds = Counter(), {True: [], False: []}
    paths = [Path(word) for word in sys.argv[1:] if not word.startswith("--")]
    with tempfile.TemporaryDirectory() as folder:
        answers = [answer for path in paths for answer in read_answers(path, Path(folder))]
        for number, answer in enumerate(answers, 1):
            start = time.perf_counter()
            verdict = examined(answer, catalogue="--no-catalogue" not in sys.argv)
            seconds[verdict.status == "passed"].append(time.perf_counter() - start)
            if answer["is_right"] or verdict.status == "passed":
                outcome = f"{'right' if answer['is_right'] else 'wrong'} {verdict.status}"
            elif is_on_a_faulty_line(answer, verdict):
                outcome = "repaired" if "makes your answer right" in verdict.conclusion else "line"
            else:
                outcome = "another line" if verdict.places else "no line"
            tally[outcome] += 1
            if outcome != "right passed" and "--quiet" not in sys.argv:
                verdict.example, took = "", time.perf_counter() - start
                print(
                    f"#{number} [{outcome}] {took:.2f} s: {answer['cause']}\n{answer['code'].strip()}"
                )
                print(verdict_bundle(answer["exercise"], verdict)["text/plain"], end="\n\n")
    print(dict(tally))
    for passed, times in seconds.items():
        if times:
            kind = "passing" if passed else "failing"
            print(f"{kind}: median {statistics.median(times):.3f} s, longest {max(times):.3f} s")
