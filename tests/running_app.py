"""A real `roller serve` in a process of its own."""

import select
import subprocess
import sys
import time
from pathlib import Path

ROLLER = str(Path(sys.executable).with_name("roller"))


class RunningApp:
    def __init__(self, data, *options):
        self.data = data
        command = [ROLLER, "serve", "--port", "0", "--data", str(data), "--no-open", *options]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.link = first_line(self.process)
        assert self.link, "roller serve printed no sign-in link"
        self.url = self.link.partition("/sign-in")[0]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.communicate(timeout=30)


def first_line(process, seconds=120):
    if not select.select([process.stdout], [], [], seconds)[0]:
        process.kill()
    return process.stdout.readline().strip()


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result
