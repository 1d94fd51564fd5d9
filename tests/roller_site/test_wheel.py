import re
import subprocess
import sys
import zipfile
from pathlib import Path

import requests

from tests.running_app import RunningApp


def test_the_wheel_serves_its_own_templates_and_static_files(tmp_path, monkeypatch):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(build, cwd=Path(__file__).parents[2], check=True, timeout=120)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    (tmp_path / "site/roller_site/static/only-here.txt").write_text("from the wheel")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    monkeypatch.chdir(tmp_path)
    with RunningApp(tmp_path / "data") as app, requests.Session() as session:
        assert session.get(f"{app.url}/static/only-here.txt").text == "from the wheel"
        assert "Demo: a tea shop" in session.get(app.link).text
        files = set(re.findall(r'"(/static/[^"#]+)', session.get(f"{app.url}/projects/1/").text))
        assert "/static/vendor/htmx/htmx.min.js" in files
        assert {session.get(app.url + file).status_code for file in files} == {200}
