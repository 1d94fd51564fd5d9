"""What is imported is declared, and what is declared is locked."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
OWN = ("annotator", "learner", "roller_site")


def requirements(file):
    lines = (line.partition("#")[0].strip() for line in (ROOT / file).read_text("utf-8").splitlines())
    return [Requirement(line) for line in lines if line]


def imported_modules():
    for path in (path for top in OWN for path in (ROOT / top).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module


def test_every_imported_library_is_declared():
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"]
    optional = [Requirement(line) for lines in extras.values() for line in lines]
    declared = {canonicalize_name(one.name) for one in requirements("requirements.txt") + optional}
    provided = {top for top, names in packages_distributions().items() if declared & set(map(canonicalize_name, names))}
    imported = {module.partition(".")[0] for module in imported_modules()}
    assert imported - provided - sys.stdlib_module_names - {*OWN, "compression"} == set()  # the last is Python 3.14's


def test_every_requirement_is_locked():
    locked = [(pin.name, version.version) for pin in requirements("requirements-lock.txt") for version in pin.specifier]
    unlocked = [
        str(wanted)
        for wanted in requirements("requirements.txt") + requirements("requirements-dev.txt")
        if not any(name == canonicalize_name(wanted.name) and version in wanted.specifier for name, version in locked)
    ]
    assert unlocked == [], "run `make lock`"
