"""Points Django at a data folder of the tests' own, before anything reads the settings, and orders the tests."""

import gc
import os
import shutil
import tempfile
from pathlib import Path

import django
import pytest

from roller_site.data_folder import KEY_FILE

_DATA = Path(tempfile.mkdtemp(prefix="roller-tests-"))
(_DATA / KEY_FILE).write_text("a key for tests")
os.environ.update(ROLLER_DATA=str(_DATA), DJANGO_SETTINGS_MODULE="roller_site.settings")
os.environ.pop("ROLLER_URL", None)
os.environ.pop("MAKEFLAGS", None)  # a test runs make, which must not hold its output back as the one around it may
# Never the DATABASE_URL of whoever runs the tests, and none at all for the servers that they start.
os.environ["DATABASE_URL"] = os.environ.get("TEST_DATABASE_URL", "")
# Hundreds of processes are started. None should compile Roller anew, or keep a pool of numerical threads spinning.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
os.environ["OMP_NUM_THREADS"] = "1"
gc.set_threshold(20_000)  # as in the commands and the workers
django.setup()
del os.environ["DATABASE_URL"]


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """The folders with long files go first, so that no core is left to finish one alone."""
    items.sort(key=lambda item: not item.nodeid.startswith(("tests/browser/", "tests/manual/", "tests/roller_site/")))
    gc.freeze()  # or every full collection would go through all the modules and tests


def pytest_unconfigure():
    shutil.rmtree(_DATA, ignore_errors=True)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_setupnodes():
    """Or pytest-django would set each worker up before this file runs there, and all would share one data folder."""
    del os.environ["DJANGO_SETTINGS_MODULE"]
