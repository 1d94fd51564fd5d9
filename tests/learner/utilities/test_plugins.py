import importlib.metadata
import math

import pytest

from learner.errors import RollerError
from learner.utilities.plugins import Registry


@pytest.fixture
def registry(tmp_path, monkeypatch):
    info = tmp_path / "extras-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: extras\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[roller.trial]\ntau = math:tau\npi = math:e\nbroken = no_such_module:x\n")
    monkeypatch.syspath_prepend(tmp_path)
    return Registry("constant", "roller.trial", {"pi": "math:pi", "one": 1})


def test_own_names_need_no_scan(registry, monkeypatch):
    monkeypatch.delattr(importlib.metadata, "entry_points")
    assert (registry["pi"], registry["one"], "pi" in registry) == (math.pi, 1, True)


def test_a_package_adds_names_but_replaces_none(registry):
    assert list(registry) == ["pi", "one", "broken", "tau"]
    assert (registry["tau"], registry["pi"]) == (math.tau, math.pi)


def test_an_unknown_name_lists_the_choices(registry):
    with pytest.raises(RollerError, match="no constant 'e'; choose from pi, one, broken, tau"):
        registry["e"]


def test_a_broken_package_is_named(registry):
    with pytest.raises(RollerError, match="'broken' could not be loaded from no_such_module:x"):
        registry["broken"]
