"""Points Django at a data folder of the tests' own, before anything reads the settings."""

import os
import shutil
import tempfile
from pathlib import Path

import django

from roller_site.data_folder import KEY_FILE

_DATA = Path(tempfile.mkdtemp(prefix="roller-tests-"))
(_DATA / KEY_FILE).write_text("a key for tests")
os.environ.update(ROLLER_DATA=str(_DATA), DJANGO_SETTINGS_MODULE="roller_site.settings")
os.environ.pop("ROLLER_URL", None)
# Never the DATABASE_URL of whoever runs the tests, and none at all for the servers that they start.
os.environ["DATABASE_URL"] = os.environ.get("TEST_DATABASE_URL", "")
django.setup()
del os.environ["DATABASE_URL"]


def pytest_unconfigure():
    shutil.rmtree(_DATA, ignore_errors=True)
