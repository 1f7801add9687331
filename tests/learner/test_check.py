"""What the notebook's `check`, `hint` and `ready` tell a learner."""

import numpy as np
import pytest
from support import ASSIGNMENTS

from autograder.authoring.assignment import define
from lecture_lib.judge import codec

LOGISTIC = ASSIGNMENTS["01_logistic"]
GRADIENT = "X.T @ (sigmoid(X @ theta) - y) / len(y)"
LOSS = "np.mean(np.logaddexp(0, X @ theta) - y * (X @ theta))"


@pytest.fixture
def run(capsys):
    def run(code, extra="", **answers):
        cells = [LOGISTIC.answer_cell(name, body) for name, body in answers.items()]
        namespace = define([*LOGISTIC.reference_cells, *cells, extra, f"result = {code}"])
        printed = capsys.readouterr()
        assert printed.err == ""
        return namespace["result"], printed.out

    return run


@pytest.mark.parametrize(
    ("body", "told"),
    [
        (f"{GRADIENT}", "returned None"),
        (f"print({GRADIENT})", "prints but returns None"),
        (f"return 2 * {GRADIENT}", "2 times the right value"),
        (f"return {GRADIENT} / len(y)", "divided by the number of rows of `X`"),
        (f"return -{GRADIENT} * len(y)", "times the number of rows of `X`, and times -1"),
        (f"return {GRADIENT} * len(y) / (len(y) - 1)", "k/(k - 1)"),
        (f"g = {GRADIENT}\ng[0] = 0\nreturn g", "right except in entry 0"),
        (f"return ({GRADIENT})[1:]", "lacks its first entry"),
        (f"return np.sum({GRADIENT})", "is one number"),
        (f"return np.abs({GRADIENT})", "lost its signs"),
        (f"return 1.005 * {GRADIENT}", "within 1%"),
        (f"return ({GRADIENT})[::-1]", "another order"),
        (
            f"theta = np.append(0, theta[1:])\nreturn {GRADIENT}",
            "\n    theta = np.append(0, theta[1:])\n",
        ),
        (
            "return X @ (sigmoid(X @ theta) - y)",
            "\n    return X @ (sigmoid(X @ theta) - y)\n",
        ),
        (
            "return X_all.T @ sigmoid(X_all[:, :2] @ theta[:2]) * y[0]",
            "never uses its argument `X`. It reads `X_all`",
        ),
        (f"return np.sin(3 * {GRADIENT})", "not the expected one"),
    ],
)
def test_a_mistake_outside_the_catalogue_is_explained(run, body, told):
    points, printed = run(
        "check(logistic_gradient)", "X_all = np.ones((4, 3))", logistic_gradient=body
    )
    assert points == 0 and told in printed
    assert "expected =" in printed and ("finite differences =" in printed) != (
        "It raised" in printed
    )


@pytest.mark.parametrize(
    ("loss", "gradient", "told"),
    [
        (f"3 * {LOSS}", GRADIENT, "the loss is the one that is off"),
        (f"3 * {LOSS}", f"3 * {GRADIENT}", "share the mistake"),
        (f"3 * {LOSS}", f"5 * {GRADIENT}", "both are off"),
    ],
)
def test_the_gradient_is_held_against_the_learners_own_loss(run, loss, gradient, told):
    assert (
        told
        in run(
            "check(logistic_gradient)",
            logistic_loss=f"return {loss}",
            logistic_gradient=f"return {gradient}",
        )[1]
    )


@pytest.mark.parametrize("sigmoid", ["return z", "raise NotImplementedError()"])
def test_the_earlier_answer_is_blamed(run, sigmoid):
    assert "Fix `sigmoid` first" in run("check(logistic_gradient)", sigmoid=sigmoid)[1]


def test_blemishes_cost_a_quarter(run):
    in_place = "for _ in range(iterations):\n    theta0 -= step * gradient(theta0)\nreturn theta0"
    points, printed = run("check(gradient_descent)", gradient_descent=in_place)
    assert points == 2.25 and "changes its argument `theta0`" in printed
    points, printed = run(
        "check(logistic_gradient)", logistic_gradient=f"return ({GRADIENT})[:, None]"
    )
    assert points == 3 and "axis of length 1" in printed


def test_the_result_is_a_number_that_nbgrader_can_read(run):
    points, printed = run("check(sigmoid)", sigmoid="raise NotImplementedError()")
    assert repr(points) == "0.0" and "Not written yet" in printed
    assert (
        repr(run("check(sigmoid)", "sigmoid = np.vectorize(lambda z: 1 / (1 + np.exp(-z)))")[0])
        == "2.0"
    )
    with pytest.raises(ValueError, match="not an exercise"):
        run("check(sigmoid(0))")


def test_hints_come_a_step_at_a_time(run):
    first, second = run("hint(predict)")[1], run("hint(predict)")[1]
    assert "Hint 1 of 3" in first and "Hint 2" not in first and "Hint 2" in second


def test_ready_names_what_a_cell_waits_for(run):
    assert run("ready(sigmoid, predict)") == (True, "")
    is_ready, printed = run("ready(sigmoid, predict)", predict="return 0")
    assert not is_ready and "waits for `predict`" in printed


@pytest.mark.parametrize("seed", range(20))
def test_values_survive_the_codec(seed):
    rng = np.random.default_rng(seed)
    dtype = rng.choice(["u1", "i8", "f4", "f8", "?"])
    array = np.abs(rng.normal(size=rng.integers(0, 4, rng.integers(1, 4))) * 9).astype(dtype).T
    value = {1: (array, [np.float32(2), None, "θ"]), "$": float("inf")}
    copy, twin = codec.reader(codec.PLAIN)(codec.dumps([value, rng]))
    np.testing.assert_equal(copy, value)
    assert copy[1][0].dtype == array.dtype and twin.random() == rng.random()
