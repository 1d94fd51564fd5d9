import os
import signal
import subprocess
import sys

import requests

from tests.manual.reader import ROOT, blocks, shell
from tests.running_app import first_line

IN_A_CLONE, INSTALLED = blocks("README", "sh")


def test_make_run_serves_the_demo(tmp_path):
    run, test = (line.partition("#")[0].split() for line in IN_A_CLONE.splitlines())
    assert test == ["make", "test"]  # which is what runs this
    command = [*run, "--silent", f"ARGS=--port 0 --no-open --data {tmp_path}"]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True, start_new_session=True) as make:
        try:
            assert "Demo: a tea shop" in requests.get(first_line(make), timeout=60).text
        finally:
            os.killpg(make.pid, signal.SIGTERM)
            make.communicate(timeout=60)


def test_the_commands_give_a_table(folder):
    shell(INSTALLED, folder)
    assert "Brisk Lamp 1,$42.13" in (folder / "records.csv").read_text("utf-8-sig")


def test_pip_takes_the_options_of_the_way_without_make():
    (way,) = blocks("README", "bat")
    arguments = way.splitlines()[1].split()[1:-1]
    subprocess.run([sys.executable, *arguments, "--dry-run", "--no-index", "msgspec"], cwd=ROOT, check=True, timeout=60)
