"""Pages from where a command line or an examples file says they are."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypedDict, Unpack

from learner.dataset.page.document import Page
from learner.errors import RollerError
from learner.utilities.files.folder import read_path
from learner.utilities.files.globs import is_pattern, matches
from learner.utilities.urls import completed, without_login

if TYPE_CHECKING:
    from learner.dataset.browsing.session import SiteSession
    from learner.dataset.browsing.steps import Step
    from learner.utilities.loader import Loader

_PAGES_AHEAD, _BYTES_AHEAD = 32, 1 << 20


class Unreadable(NamedTuple):
    """A page that could not be read."""

    name: str
    cause: str


def is_url(location: str) -> bool:
    return location[:8].lower().startswith(("http://", "https://"))


def read_ahead(pages: Iterable[Page | Unreadable]) -> Iterator[Page | Unreadable]:
    """The same pages, read some at a time. To change between reading and extracting at each page costs a tenth more."""
    waiting, size = deque[Page | Unreadable](), 0
    for page in pages:
        waiting.append(page)
        size += len(page.html) if isinstance(page, Page) else 0
        if size >= _BYTES_AHEAD or len(waiting) >= _PAGES_AHEAD:
            del page  # its tree must not outlive its turn
            size = 0
            while waiting:
                yield waiting.popleft()
    while waiting:
        yield waiting.popleft()


class WebAccess(TypedDict, total=False):
    """What a user adds to the requests for pages that are given by URL."""

    headers: dict[str, str]
    """Cookie, Authorization and the like. They go to the first URL's host, and nowhere else."""
    language: str
    sign_in: "Sequence[Step]"
    """Their secrets come from the environment."""
    sign_in_hosts: Sequence[str]
    without_browser: Sequence[str]


class Sources(ExitStack):
    """Reads files, folders, patterns, archives and URLs. The URLs among `locations` count as typed by the owner."""

    def __init__(self, locations: Sequence[str], *, render: bool, **access: Unpack[WebAccess]) -> None:
        super().__init__()
        self.locations, self._render, self._access = locations, render, access

    @cached_property
    def loader(self) -> "Loader":
        from learner.utilities.guard import Guard
        from learner.utilities.loader import Loader
        from learner.utilities.web.visitor import Visitor

        urls = list(filter(is_url, self.locations))
        home, access = without_login(completed(urls[0])) if urls else "", self._access
        visitor = Visitor.of(home, access.get("headers"), access.get("language", ""))
        guard = Guard().trusting([*urls, *access.get("sign_in_hosts", ())])
        return self.enter_context(Loader(guard, render=self._render, resources=False, visitor=visitor))

    @cached_property
    def session(self) -> "SiteSession":
        from learner.dataset.browsing.session import SiteSession
        from learner.dataset.browsing.steps import secrets_in_environment

        urls, access = [without_login(completed(one)) for one in self.locations if is_url(one)], self._access
        sign_in, hosts = access.get("sign_in", ()), access.get("sign_in_hosts", ())
        secrets, known = secrets_in_environment(sign_in), access.get("without_browser", ())
        return SiteSession(self.loader, urls, sign_in, secrets, sign_in_hosts=hosts, without_browser=known)

    def read(
        self, location: str, folder: Path | None = None, steps: "Sequence[Step]" = ()
    ) -> Iterator[Page | Unreadable]:
        """`steps` run on a page that is given by URL. One that fails, or a sign-in that does, raises."""
        if is_url(location):
            from learner.dataset.browsing.session import StepFailed

            name = without_login(location)
            try:
                yield Page.from_snapshot(self.session.load(location, steps), name)
            except RollerError as error:
                if isinstance(error, StepFailed):
                    raise
                yield Unreadable(name, str(error))
            return
        paths = [location]
        if is_pattern(location, folder) and not (paths := matches(location, folder)):
            yield Unreadable(location, f"{location}: no page matches this pattern.")
        for path in paths:
            for name, page in read_path(folder / path if folder else Path(path), resources=False):
                yield Unreadable(name, str(page)) if isinstance(page, RollerError) else Page.from_snapshot(page, name)
