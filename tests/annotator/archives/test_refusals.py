import codecs
import random
from zipfile import ZIP_BZIP2, ZIP_STORED

import pytest
from django.apps import apps

from annotator.access import projects_of
from annotator.archives import container, importing
from annotator.models import Project
from annotator.services.projects import hidden_project, remove_abandoned
from learner.errors import RollerError
from learner.utilities import limits
from tests.archive_files import GOODS, MANIFEST, changed, exported, files_of, imported, zipped

FILES, WHOLE = files_of(), GOODS.read_bytes()


def rows():
    return sum(model.objects.count() for model in apps.get_app_config("annotator").get_models())


def refusal(user, archive):
    with pytest.raises(RollerError) as refused:
        imported(user, archive)
    assert rows() == 0
    assert str(refused.value).startswith("goods.zip ")
    return str(refused.value)


def inside(folder):
    return {folder + name: body for name, body in reversed(FILES.items())}


@pytest.mark.parametrize(
    "archive",
    [
        zipped({"gö/": "", **inside("gö/"), "gö/.DS_Store": "x", **dict.fromkeys(inside("__MACOSX/gö/._"), "\0")}),
        zipped(inside("Downloads\\goods\\"), ZIP_STORED),
        zipped({name: codecs.BOM_UTF8 + body.replace(b"\n", b"\r\n") + b"\r\n" for name, body in FILES.items()}),
        zipped(inside("../../")),
    ],
    ids=["macOS", "Windows", "an editor", "upwards"],
)
def test_zipped_again_it_gives_the_same_project(user, archive, settings, tmp_path, monkeypatch):
    settings.DATA_FOLDER = tmp_path / "a" / "b"
    settings.DATA_FOLDER.mkdir(parents=True)
    monkeypatch.chdir(settings.DATA_FOLDER)
    again = files_of(exported(imported(user, archive)))
    assert {name for name in FILES if again[name] != FILES[name]} == {"project.jsonl"}  # its schedule is off
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and path.suffix != ".lock"]


BAD_FILES = {
    "it is empty": b"",
    "not a zip file": b"<!doctype html><title>Sign in</title>",
    "cut short": WHOLE[: len(WHOLE) // 2],
    "A zip of pages goes": zipped({"a.html": "<p>A page"}),
    "import the zip inside": zipped({"goods.roller.zip": WHOLE}),
    "holds 2 projects": zipped(inside("a/") | inside("b/")),
    "newer Roller": zipped({MANIFEST: '{"format": "roller-project", "version": 99, "lines": 1, "more": []}'}),
    "lacks labels.jsonl": zipped({name: body for name, body in FILES.items() if name != "labels.jsonl"}),
    "repairs.jsonl has 0 lines where": zipped(FILES | {"repairs.jsonl": ""}),
    "runs.jsonl cannot be read at line 4": zipped(FILES | {"runs.jsonl": FILES["runs.jsonl"][:-30]}),
    "pages.jsonl cannot be unpacked": zipped(FILES, ZIP_STORED).replace(b"Back on Monday", b"Back on Friday", 1),
    "far more lines": zipped(FILES | {"runs.jsonl": "\n" * 1000}),
    "with Deflate": zipped(FILES, ZIP_BZIP2),
    "thousands of files": zipped({f"{number:0300}": "" for number in range(4000)}),
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_a_bad_file_is_refused_with_its_cause(user, cause):
    assert cause in refusal(user, BAD_FILES[cause])


def first(*path, **fields):
    def change(entries):
        entry = entries[0]
        for key in path:
            entry = entry[key]
        entry.update(fields)

    return change


@pytest.mark.parametrize(
    ("file", "change", "cause"),
    [
        ("project.jsonl", first("sites", 0, "source", vouched=["http://127.0.0.1:9/"]), "unknown field `vouched`"),
        ("project.jsonl", first("sites", 0, "source", urls=["file:///no/such/file"]), "only http and https"),
        ("project.jsonl", first("sites", 0, "source", last_run=1), "a run after run 1"),
        ("project.jsonl", first("slots", 1, parent=2), "in no earlier slot"),
        ("project.jsonl", first("slots", 1, name="name"), "twice"),
        ("project.jsonl", first(learner="os:system"), "which this Roller does not have"),
        ("project.jsonl", first("sites", 0, live_rule=9), "names rule 9"),
        ("project.jsonl", first("sites", 0, steps={"steps": [{"run": "x"}]}), "unknown field `run`"),
        ("project.jsonl", first("sites", 0, inputs=[{"{": "x"}]), "cannot name a column"),
        ("project.jsonl", first(sites=[{}, {"name": "b"}]), "a site without a name"),
        ("project.jsonl", first(sites=[{"name": "a"}, {"name": "b", "live_rule": 2}]), "another site's"),
        ("pages.jsonl", first(site=2), "names site 2"),
        ("pages.jsonl", first(digest="0" * 64), "unknown field `digest`"),
        ("pages.jsonl", first(html="<div>" * 20_000), "nested too deeply"),
        ("pages.jsonl", first(created="0001-01-01T00:00:00+09:00"), "year 1"),
        ("page-resources.jsonl", first(resources={"a": 3}), "names resource 3"),
        ("labels.jsonl", first("labels", "labels", 0, slot=8), "names slot 8"),
        ("labels.jsonl", first("labels", "labels", 0, records=[]), "as many records"),
        ("labels.jsonl", lambda entries: entries.append(entries[0]), "twice"),
        ("rules.jsonl", first(file="{}"), "not a rule file"),
        ("rules.jsonl", first(slots=[]), "does not say which slot"),
        ("run-records.jsonl", first("record", "values", "price", 0, typed="=1+1"), "cannot have given"),
        ("run-records.jsonl", first("record", "values", weight=[]), "no slot of its rule"),
        ("repairs.jsonl", first("work", state="queued"), "Invalid enum value 'queued'"),
    ],
)
def test_what_cannot_be_so_is_refused_whole(user, file, change, cause):
    assert cause in refusal(user, zipped(changed(file, change)))


def test_a_changed_byte_is_refused_or_changes_nothing(user):
    chance, wanted = random.Random(0), files_of(exported(imported(user)))
    for at in [*chance.sample(range(len(WHOLE)), 2), *chance.sample(range(len(WHOLE) - 1000, len(WHOLE)), 4)]:
        Project.objects.all().delete()
        try:
            project = imported(user, WHOLE[:at] + bytes([WHOLE[at] ^ 0x55]) + WHOLE[at + 1 :])
        except RollerError:
            assert rows() == 0
        else:
            assert files_of(exported(project)) == wanted


def test_expansion_is_bounded(user, monkeypatch):
    monkeypatch.setattr(limits, "HARMLESS_EXPANSION_BYTES", limits.MEGABYTE)
    assert "times its size" in refusal(user, zipped(FILES | {"pages.jsonl": b" " * 20 * limits.MEGABYTE}))


@pytest.mark.parametrize(("limit", "value"), [("MAX_LINE_BYTES", 20_000), ("MAX_LINE_VALUES", 1500)])
def test_a_line_past_its_limit_is_neither_written_nor_read(user, monkeypatch, limit, value):
    project = imported(user)
    monkeypatch.setattr(container, limit, value)
    with pytest.raises(RollerError, match="too long"):
        exported(project)
    project.delete()
    assert "too long" in refusal(user, WHOLE)


def test_nobody_sees_a_project_until_it_is_whole_and_ctrl_c_leaves_nothing(user, monkeypatch):
    def interrupted(project, *_):
        assert project.pages.exists()
        assert not projects_of(user).exists()
        raise KeyboardInterrupt

    monkeypatch.setattr(importing, "import_runs", interrupted)
    with pytest.raises(KeyboardInterrupt):
        imported(user)
    assert rows() == 0


def test_what_a_killed_import_left_is_removed_and_one_under_way_is_not(project):
    with hidden_project() as under_way:
        Project.objects.create(name="")
        remove_abandoned()
        assert set(Project.objects.all()) == {project, under_way}
