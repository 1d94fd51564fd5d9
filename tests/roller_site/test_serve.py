import os
import re
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing

import psutil
import pytest
import requests
from django.conf import settings

from tests.running_app import ROLLER, RunningApp, eventually


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return tmp_path_factory.mktemp("serve") / "data"


def workers_of(app):
    return psutil.Process(app.process.pid).children()


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def refusal(*arguments):
    done = subprocess.run(
        [ROLLER, "serve", "--no-open", *map(str, arguments)], capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 1
    return done.stderr


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 0), (signal.SIGTERM, 0), (signal.SIGKILL, -9)])
def test_the_workers_end_with_the_server(data, number, status):
    with RunningApp(data) as app:
        workers = workers_of(app)
        assert len(workers) == len(settings.JOB_QUEUES)
        if number == signal.SIGKILL and sys.platform == "linux":
            eventually(lambda: workers[0].num_threads() > 1)
            workers[0].suspend()  # as stuck as a learner can be
        app.process.send_signal(number)
        assert app.process.wait(30) == status
        eventually(lambda: all(map(is_gone, workers)))


def test_a_stopped_server_leaves_everything_in_the_database_file(tmp_path, monkeypatch):
    monkeypatch.delenv("DATABASE_URL", raising=False)
    with RunningApp(tmp_path / "data") as app, requests.Session() as session:
        token = re.search(r'"X-CSRFToken": "(\w+)"', session.get(app.link).text)[1]
        answer = session.post(f"{app.url}/api/v1/projects", json={"name": "Teas"}, headers={"X-CSRFToken": token})
        answer.raise_for_status()
        app.process.terminate()
        app.process.wait(30)
    with closing(sqlite3.connect(shutil.copy(tmp_path / "data" / "roller.sqlite3", tmp_path))) as alone:
        assert ("Teas",) in alone.execute("SELECT name FROM annotator_project").fetchall()


def test_it_is_private_and_outlives_its_workers(data):
    with RunningApp(data) as app, requests.Session() as session:
        listening = [one for one in psutil.Process(app.process.pid).net_connections() if one.status == "LISTEN"]
        assert [one.laddr.ip for one in listening] == ["127.0.0.1"]
        assert [path for path in (data, *data.iterdir()) if path.stat().st_mode & 0o077] == []
        assert "another Roller is already using" in refusal("--data", data, "--port", 0)

        with socket.create_connection(("127.0.0.1", listening[0].laddr.port), timeout=30) as upload:
            upload.sendall(
                b"POST /api/v1/projects HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 2000000000\r\n\r\n"
            )
            answer = upload.makefile("rb").read()
        assert answer.startswith(b"HTTP/1.1 413")
        assert b'{"detail": "An upload may have 1 GB' in answer

        if sys.platform == "linux":  # on Windows, waiting on standard input would make importing numpy hang
            eventually(lambda: os.path.samefile(f"/proc/{workers_of(app)[0].pid}/fd/0", os.devnull))  # noqa: PTH121

        for worker in workers_of(app):
            os.kill(worker.pid, signal.SIGKILL)
        token = re.search(r'"X-CSRFToken": "(\w+)"', session.get(app.link).text)[1]
        session.post(f"{app.url}/projects/1/learn", headers={"X-CSRFToken": token}).raise_for_status()
        eventually(lambda: "Cold Snap" in session.get(f"{app.url}/projects/1/data/").text)


def test_a_port_in_use_is_named(data):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert refusal("--data", data, "--port", port) == f"roller: port {port} is in use; choose another with --port\n"


def test_a_data_folder_that_cannot_be_is_named(tmp_path):
    (tmp_path / "file").touch()
    assert "file cannot be the data folder" in refusal("--data", tmp_path / "file", "--port", 0)
