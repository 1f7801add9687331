"""Time the training of 03_softmax_cifar against scikit-learn's, on all of CIFAR-10.

    python tests/benchmarks/softmax_training.py

Both get the same float32 pixels and the same penalty, lam = 1 / (C m). The target is a test accuracy
within one point of scikit-learn's, at least 15 times sooner. Exits with 1 if that is missed.
"""

import sys
import time
import warnings
from pathlib import Path

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from autograder.authoring.assignment import define, find_assignments
from lecture_lib.images import load_images
from lecture_lib.lessons import softmax as lesson

C, ITERATIONS = 0.02, 100
LARGEST_GAP, SMALLEST_RATIO = 0.01, 15


def notebook_functions():
    """The reference answers, and `train` from the cell that defines it."""
    (assignment,) = find_assignments(Path(__file__).parents[2] / "solutions", ("03_softmax_cifar",))
    (cell,) = [cell.source for cell in assignment.cells if cell.source.startswith("def train(")]
    return define([cell], dict(assignment.reference))


def timed(work):
    wall, cpu = time.perf_counter(), time.process_time()
    return work(), time.perf_counter() - wall, time.process_time() - cpu


def main():
    images, ref = load_images(), notebook_functions()
    if not images.is_cifar:
        sys.exit("This benchmark needs CIFAR-10.")
    y, flatten = images.train_labels, ref["flatten_images"]
    small, _ = lesson.small_and_validation(len(y))
    mean = flatten(images.train_images[small])[:, 1:].mean(axis=0)
    X, X_test = (
        lesson.in_blocks(pictures, flatten, lambda rows: ref["centre_pixels"](rows, mean))
        for pictures in (images.train_images, images.test_images)
    )
    lam = 1 / (C * len(y))

    W, wall, cpu = timed(lambda: ref["train"](lambda *b: ref["softmax_gradient"](*b, lam), X, y))
    ours = np.mean(ref["predict_class"](W, X_test) == images.test_labels)
    print(f"notebook:     {ours:.2%} in {wall:6.2f} s (CPU {cpu:6.2f} s)")

    pixels = np.ascontiguousarray(X[:, 1:])  # or scikit-learn would be timed making this copy
    warnings.simplefilter("ignore", ConvergenceWarning)
    model = LogisticRegression(C=C, max_iter=ITERATIONS)
    _, their_wall, their_cpu = timed(lambda: model.fit(pixels, y))
    theirs = model.score(X_test[:, 1:], images.test_labels)
    print(f"scikit-learn: {theirs:.2%} in {their_wall:6.2f} s (CPU {their_cpu:6.2f} s)")

    met = theirs - ours <= LARGEST_GAP and their_wall / wall >= SMALLEST_RATIO
    print(
        f"{100 * (ours - theirs):+.2f} points, {their_wall / wall:.1f} times sooner "
        f"({their_cpu / cpu:.1f} by CPU time): target {'met' if met else 'missed'}"
    )
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
