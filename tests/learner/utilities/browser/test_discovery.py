import subprocess

import pytest

from learner.utilities.browser import discovery
from learner.utilities.browser.__main__ import main


@pytest.fixture
def store(monkeypatch, tmp_path):
    """A machine with no browser, and an empty Playwright store."""
    monkeypatch.delenv("ROLLER_CHROMIUM", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    monkeypatch.setattr(discovery, "_PLACES", ())
    monkeypatch.setattr(discovery, "_STORES", ())
    return tmp_path


def test_a_missing_browser_is_installed_once(store, monkeypatch):
    program = store / "chromium-1200/chrome-linux64/chrome"

    def install(*_, **__):
        program.parent.mkdir(parents=True)  # fails a second time
        program.touch(0o755)

    monkeypatch.setattr(subprocess, "run", install)
    assert (main(), main()) == (0, 0)
    assert discovery.find_chromium() == str(program)


def test_a_failed_install_prints_the_command(store, monkeypatch, capsys):
    monkeypatch.setattr(subprocess, "run", lambda *_, **__: None)
    assert main() == 1
    assert "playwright install chromium" in capsys.readouterr().err


def test_the_newest_headless_shell_comes_before_a_whole_browser(store):
    shells = [store / f"chromium_headless_shell-{build}/linux64/chrome-headless-shell" for build in (1200, 1260)]
    for program in (store / "chromium", *shells):
        program.parent.mkdir(parents=True, exist_ok=True)
        program.touch(0o755)
    assert discovery.find_chromium() == str(shells[1])
