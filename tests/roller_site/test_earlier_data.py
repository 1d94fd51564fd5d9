"""Data folders of earlier and later Rollers, and `roller projects`, each in a process of its own."""

import json
import os
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from annotator import migrations
from tests.archive_files import EARLIER, GOODS, files_of
from tests.running_app import ROLLER

MIGRATIONS = sorted(path.stem for path in Path(migrations.__file__).parent.glob("[0-9]*.py"))
KEPT = [path.name.removesuffix(".tar.xz") for path in (EARLIER / "data").glob("*.tar.xz")]
READER = """
import json, runpy, sys
from roller_site.database import reach_server_data
reach_server_data()
from django.test import Client
from annotator.models import Project
from annotator import first_start
from annotator.services.runs import sources
client, view_of = Client(headers={"Host": "localhost"}), runpy.run_path(sys.argv[1])["view_of"]
client.force_login(first_start.owner())
source = Project.objects.get(pk=2).first_site
print(json.dumps({
    "projects": {project.name: view_of(client, project.pk) for project in Project.objects.all()},
    "headers": sources.crawl_options(source, source.urls, 1).headers,
    "screens": [client.get(f"/projects/{path}/").text for path in ("1/compare", "2/slots", "2/runs/3/repair")],
}))
"""
EXPORT_BESIDE_A_WRITER = """
import sqlite3
from roller_site.database import reach_server_data
reach_server_data()
from django.conf import settings
from annotator.archives import exporting
from roller_site.main import main
def interrupted(export, pages=exporting._Export._page_entries):
    for page in pages(export):
        with sqlite3.connect(settings.DATABASES["default"]["NAME"], timeout=0) as other:
            other.execute("UPDATE annotator_annotation SET labels = '{}', revision = revision + 1")
        yield page
exporting._Export._page_entries = interrupted
main()
"""


def unpacked(migration, folder):
    with tarfile.open(EARLIER / "data" / f"{migration}.tar.xz") as packed:
        packed.extraction_filter = getattr(tarfile, "data_filter", None)  # from Python 3.11.4 on
        packed.extractall(folder)
    return folder


def python(program, data, *arguments):
    command = [sys.executable, "-c", program, *arguments]
    return subprocess.run(
        command, env=os.environ | {"ROLLER_DATA": str(data)}, stdout=subprocess.PIPE, check=True, timeout=120
    ).stdout


def roller(*words, data):
    return subprocess.run([ROLLER, *words, "--data", data], capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize("migration", sorted({*KEPT, MIGRATIONS[-1]}))
def test_a_data_folder_of_each_version_opens(migration, tmp_path):
    seen = json.loads(python(READER, unpacked(migration, tmp_path), Path(__file__).parents[1] / "project_view.py"))
    assert seen["projects"] == json.loads((EARLIER / "data" / "projects.json").read_bytes())
    assert seen["headers"] == {"cookie": "session=invented-cookie"}
    for screen, words in zip(seen["screens"], ("Verdict", "goods.ttl", "Rule 3"), strict=True):
        assert words in screen


def test_a_newer_rollers_database_is_refused_and_left_as_it_is(tmp_path):
    database = unpacked(MIGRATIONS[-1], tmp_path) / "roller.sqlite3"
    with closing(sqlite3.connect(database)) as newer, newer:
        newer.execute("INSERT INTO django_migrations VALUES (999, 'annotator', '9999_later', '2030-01-01')")
    before = database.read_bytes()
    refused = roller("serve", "--port", "0", "--no-open", data=tmp_path)
    assert (refused.returncode, "newer Roller" in refused.stderr) == (1, True)
    assert database.read_bytes() == before


def test_an_export_sees_one_moment_and_keeps_no_writer_waiting(tmp_path):
    old, archive = unpacked(MIGRATIONS[0], tmp_path / "old"), tmp_path / "goods.roller.zip"
    python(EXPORT_BESIDE_A_WRITER, old, "projects", "export", "goods", "-o", archive)
    assert files_of(archive.read_bytes()) == files_of()


def test_an_import_makes_its_data_folder_and_goes_on_after_a_bad_file(tmp_path):
    moved = roller("projects", "import", tmp_path, GOODS, data=tmp_path / "new")
    assert (moved.returncode, moved.stdout, "it is a folder" in moved.stderr) == (1, "2\n", True)
    assert "Imported “Goods” for owner" in moved.stderr
