"""Someone in the studio, by the requests that its scripts make."""

import re
import time
import uuid
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

import requests

_PATIENCE = 120


@dataclass
class Log:
    seconds: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    statuses: Counter[int] = field(default_factory=Counter)
    errors: list[str] = field(default_factory=list)


class Visitor:
    def __init__(self, link: str) -> None:
        self.log, self._session, self._server = Log(), requests.Session(), link.partition("/sign-in")[0]
        (token,) = re.findall(r'"X-CSRFToken": "(\w+)"', self._session.get(link, timeout=_PATIENCE).text)
        self._session.headers["X-CSRFToken"] = token
        self._page, self._revision, self._found = "", 0, list[Any]()

    def ask(self, kind: str, path: str, body: Any = None, allowed: tuple[int, ...] = ()) -> requests.Response:
        begun, method = time.monotonic(), "GET" if body is None else "POST"
        response = self._session.request(method, self._server + path, json=body, timeout=_PATIENCE)
        self.log.seconds[kind].append(time.monotonic() - begun)
        self.log.statuses[response.status_code] += 1
        if not response.ok and response.status_code not in allowed:
            self.log.errors.append(f"{method} {path}: {response.status_code} {response.text[-200:]}")
        return response

    def open(self, project: int, page: int) -> None:
        self._page, self._revision, self._found = f"/projects/{project}/label/{page}/", 0, []
        self.ask("open a page", self._page)
        self.ask("its frame", f"/projects/{project}/pages/{page}/frame")

    def question(self, name: str, seconds: float = _PATIENCE) -> dict[str, Any]:
        """Asks again while the server says so, until the user's next click is due."""
        deadline, pause = time.monotonic() + seconds, 0.5
        while (response := self.ask(name, self._page + name)).status_code == 204:
            if time.monotonic() > deadline:
                return {}
            time.sleep(pause)
            pause = min(1.5 * pause, 3)
        return dict(response.json()) if response.ok else {}

    def suggestions(self, seconds: float = _PATIENCE) -> list[int] | None:
        """None if none came in time."""
        begun = time.monotonic()
        if not (answer := self.question("suggestions", seconds)):
            return None
        self.log.seconds["click to suggestions"].append(time.monotonic() - begun)
        self._revision, self._found = answer["state"]["revision"], answer["found"]
        return [one["found"] for one in answer["state"]["suggestions"]]

    def edit(self, changes: Any, allowed: tuple[int, ...] = ()) -> bool:
        body = {"id": uuid.uuid4().hex, "revision": self._revision, "changes": changes, "found": self._found}
        response = self.ask("save", self._page + "save", body, allowed)
        if response.status_code < 500:
            self._revision = response.json()["revision"]
        return response.ok
