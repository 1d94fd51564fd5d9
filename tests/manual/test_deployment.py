"""Starts a server, backs it up and restores it as docs/deployment.md says. `make test-postgres` runs it too."""

import os
import shlex

import psycopg
import pytest

from tests.manual.reader import blocks, shell
from tests.running_app import RunningApp

SERVER = os.environ.get("TEST_DATABASE_URL")


def for_this_database(code):
    return "\n".join(line for line in code.splitlines() if not line.endswith("# SQLite" if SERVER else "# PostgreSQL"))


@pytest.fixture
def move_to(tmp_path, monkeypatch):
    """Points the settings at a folder that does not exist yet, and at an empty database."""

    def move_to(name):
        monkeypatch.setenv("ROLLER_DATA", str(tmp_path / name))
        if SERVER:
            with psycopg.connect(SERVER, autocommit=True) as connection:
                connection.execute(f"CREATE DATABASE {name}")
            monkeypatch.setenv("DATABASE_URL", f"{SERVER.rpartition('/')[0]}/{name}")
        return tmp_path / name

    return move_to


def test_a_backup_of_a_running_server_restores_its_accounts(tmp_path, monkeypatch, move_to):
    starting, backing_up, restoring = blocks("deployment", "sh")
    _install, *exports, serve = starting.splitlines()
    for setting in (word for line in exports for word in line.split()[1:]):
        monkeypatch.setenv(*setting.split("=", 1))
    monkeypatch.delenv("DATABASE_URL")
    first = move_to("first")
    with RunningApp(first, *shlex.split(serve)[2:]):
        shell("roller users add ann", tmp_path)
        shell(for_this_database(backing_up), tmp_path)
    second = move_to("second")
    shell(for_this_database(restoring), tmp_path)
    assert "ann" in shell("roller users list", tmp_path).stdout
    assert (second / "secret-key").read_text() == (first / "secret-key").read_text()


@pytest.mark.skipif(bool(SERVER), reason="two data folders are one database there")
def test_a_project_moves_to_another_data_folder(tmp_path, move_to):
    with RunningApp(move_to("first")):
        shell("".join(blocks("archives", "sh")), tmp_path)
    assert "Demo: a tea shop" in shell("roller projects list --data other-roller", tmp_path).stdout
