"""The archive among the fixtures, taken apart, changed and zipped again."""

import io
import json
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from annotator.archives.exporting import export_project
from annotator.archives.importing import import_project

EARLIER = Path(__file__).parent / "fixtures" / "earlier"
GOODS = EARLIER / "archive-2" / "goods.roller.zip"
MANIFEST = "roller-project.json"


def files_of(archive=None):
    with ZipFile(io.BytesIO(archive) if archive else GOODS) as packed:
        return {name: packed.read(name) for name in packed.namelist()}


def zipped(files, compression=ZIP_DEFLATED):
    stream = io.BytesIO()
    with ZipFile(stream, "w", compression) as packed:
        for name, body in files.items():
            packed.writestr(name, body)
    return stream.getvalue()


def changed(file, change, files=None):
    """`change` works in place on the list of the file's entries."""
    files = files or files_of()
    entries = [json.loads(line) for line in files[file].splitlines()]
    change(entries)
    manifest = json.loads(files[MANIFEST])
    manifest["lines"][file] = len(entries)
    return files | {file: "".join(json.dumps(one) + "\n" for one in entries), MANIFEST: json.dumps(manifest)}


def imported(user, archive=None):
    return import_project(io.BytesIO(GOODS.read_bytes() if archive is None else archive), "goods.zip", user).project


def exported(project):
    export_project(project, stream := io.BytesIO())
    return stream.getvalue()
