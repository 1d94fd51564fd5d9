"""Takes the code out of the manual's pages, and runs it as their reader would."""

import os
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

ROOT = Path(__file__).parents[2]
PAGES = {path.stem: path for path in (*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md")))}
FENCE = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
ENVIRONMENT = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


def text_of(page):
    return PAGES[page].read_text("utf-8")


def blocks(page, language):
    return [code for kind, code in FENCE.findall(text_of(page)) if kind == language]


def moved(code, places):
    """The manual's hosts and folders, swapped for the test's own."""
    code = re.sub("|".join(map(re.escape, places)), lambda found: str(places[found[0]]), code) if places else code
    assert {urlsplit(url).hostname for url in re.findall(r"\b(?:https?|tcp)://[^\s\"')]+", code)} <= {"127.0.0.1"}, code
    return code


def shell(code, folder, **environment):
    return _run(["bash", "-euo", "pipefail", "-c", code], folder, environment)


def python(code, folder, *arguments):
    return _run([sys.executable, "-c", code, *arguments], folder, {})


def _run(command, folder, environment):
    environment = os.environ | ENVIRONMENT | environment
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, f"{command[-1]}\n{done.stderr}"
    return done
