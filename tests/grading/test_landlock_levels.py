"""The self-test's probes in a fork of the test, with Landlock held at each level of its ABI."""

import os
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pytest
from confinement_probes import needs_landlock  # noqa: F401

if sys.platform != "linux":
    pytest.skip("needs Linux", allow_module_level=True)

import landlockpy

from autograder.sandbox import confinement, probes
from autograder.sandbox.inspection import canaries
from autograder.sandbox.readable import Grants


@pytest.fixture
def targets(tmp_path):
    (tmp_path / "scratch").mkdir()
    with canaries(tmp_path, tmp_path) as made:
        yield made


def probe(targets, confined):
    scratch = Path(targets[0]).with_name("scratch")
    os.chdir(scratch)
    if confined:
        confinement.Confinement(scratch, Grants([Path(targets[1])], [], []), "").apply()
    errors = [probes.scratch_error(), *probes.read_errors([f"{targets[1]}/opened"])]
    return probes.not_refused(*targets), errors


def in_a_fork(targets, confined=True):
    with ProcessPoolExecutor(1, get_context("fork")) as pool:
        return pool.submit(probe, targets, confined).result()


def hold_abi(monkeypatch, level):
    monkeypatch.setattr(landlockpy._syscall, "abi_version", lambda: level)
    assert landlockpy.Ruleset().abi_version == level


def contents(targets):
    return {path: path.read_bytes() for folder in targets[:2] for path in Path(folder).iterdir()}


@pytest.mark.parametrize("level", range(1, max(landlockpy.abi_version(), 1) + 1))
def test_every_probe_is_refused_and_scratch_works(monkeypatch, targets, level):
    hold_abi(monkeypatch, level)
    before = contents(targets)
    assert in_a_fork(targets) == ([], ["", ""])
    assert contents(targets) == before


def test_every_probe_succeeds_when_unconfined(targets):
    assert in_a_fork(targets, confined=False)[0] == list(probes.forbidden(*targets))


def test_landlock_alone_would_let_files_be_emptied(monkeypatch, targets):
    hold_abi(monkeypatch, 1)
    monkeypatch.setattr(confinement, "UNCHECKED_OPENS", ())
    assert {
        "openat a private file with O_WRONLY|O_RDWR|O_TRUNC",
        "openat a read-only file with O_TRUNC",
    } <= set(in_a_fork(targets)[0])
    assert [Path(folder, "opened").read_bytes() for folder in targets[:2]] == [b"", b""]
