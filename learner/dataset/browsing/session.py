"""A loader that can sign in and do steps."""

import threading
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import partial
from typing import TypeVar
from urllib.parse import quote, urljoin

from selectolax.lexbor import LexborHTMLParser, LexborNode

from learner.dataset.browsing import controls
from learner.dataset.browsing.forms import FormDriver, NeedsScripts
from learner.dataset.browsing.steps import Step, filled_in, secret_variable
from learner.dataset.browsing.tab_driver import TabDriver
from learner.dataset.page.document import Page
from learner.dataset.page.text import attribute_text
from learner.errors import RollerError
from learner.utilities.browser.discovery import find_chromium
from learner.utilities.html.snapshot import Snapshot
from learner.utilities.loader import Loader, snapshot_of
from learner.utilities.urls import completed, origin_as_written
from learner.utilities.web.client import PAGE, Request
from learner.utilities.web.responses import LoadFailure, Response, SignInNeeded, Transient
from learner.utilities.web.sign_in import has_sign_in_cue, is_sign_in_page
from learner.utilities.web.site import Site

T = TypeVar("T")
Driver = FormDriver | TabDriver
Around = Callable[[str, str], AbstractContextManager[object]]
"""Surrounds a request, given the page's name and the URL."""

SIGN_IN, STEPS = "(sign in)", "(steps)"
"""Beside the names of templates, what a rule may know to work without a browser."""
_SIGN_INS = 5
"""For one page. Where sessions are short, other pages may use one up before its turn."""


class StepFailed(RollerError):
    """A step could not be done. `picture` is a PNG of the page at that moment."""

    picture: bytes | None = None


class SignInFailed(StepFailed):
    """Roller could not sign in, and a person has to."""


class SiteSession:
    """Fetches one site's pages, and signs in first and whenever the session ends. Any thread may use it.

    Steps may come from a stranger's rule. So they stay on the site, and a secret is typed nowhere else.
    """

    def __init__(
        self,
        loader: Loader,
        urls: Sequence[str],
        sign_in: Sequence[Step] = (),
        secrets: Mapping[str, str] | None = None,
        *,
        sign_in_hosts: Iterable[str] = (),
        without_browser: Container[str] = (),
        around: Around = lambda *_: nullcontext(),
    ) -> None:
        """`urls` are those that the user gave. `around` surrounds the requests for pages, not those that sign in."""
        self.loader, self._start, self._sign_in, self._secrets = loader, next(iter(urls), ""), sign_in, secrets or {}
        self.site, self._sign_in_site = Site(urls), Site([*urls, *map(completed, sign_in_hosts)])
        self._without_browser, self._around = without_browser, around
        self._sign_ins = int(bool(loader.client.visitor.saved or "cookie" in loader.client.visitor.headers))
        self._failure: RollerError | None = None
        self._turn = threading.Lock()
        self._witness = ""
        """The last page without a cue to sign in."""
        loader.hidden_texts.update(self._secrets.values())

    @property
    def is_signed_in(self) -> bool:
        """Whether the site is visited as somebody, by steps or by the user's cookies."""
        return bool(self._sign_in or self.loader.client.visitor.headers or self.loader.client.visitor.saved)

    @property
    def has_signed_in(self) -> bool:
        """Whether it has a session, or was given one, so that the steps will not run before that ends."""
        return bool(self._sign_ins)

    def download(self, url: str, request: Request = PAGE, name: str = "") -> Response:
        return self.loader.download(url, request, partial(self._around, name or url), name=name)

    def signed_in(self, work: Callable[[], T]) -> T:
        """Does work that fetches pages. If it finds that the session has ended, it is done again in a new one."""
        if not self._sign_in:
            return work()
        seen = self._renew(0)
        for _ in range(_SIGN_INS):
            try:
                return work()
            except SignInNeeded as error:
                seen, refusal = self._renew(seen), error
        raise LoadFailure(refusal.url, "the site refuses it even after signing in")

    def shows_sign_in(self, page: Page) -> bool:
        """Whether a page has the first field that the steps fill in to sign in."""
        first = next((step for step in self._sign_in if step.fill is not None), None)
        return first is not None and bool(controls.candidates(page, first, first.fill or ""))

    def check_still_signed_in(self, page: Page) -> None:
        """Some sites go on serving pages to a visitor whose session has ended, with less on them and a sign-in link.

        Other pages always have such a link, so the test is whether a page that had none has got one.
        """
        if not self.is_signed_in or not page.url:
            return
        if not has_sign_in_cue(page.tree):
            self._witness = page.url
        elif (url := self._witness) and has_sign_in_cue(LexborHTMLParser(snapshot_of(self.download(url), url).html)):
            raise SignInNeeded(page.name, "the session has ended")

    def load(self, url: str, steps: Sequence[Step] = ()) -> Snapshot:
        """A page for labelling, after some steps of its own."""
        if not steps:
            return self.signed_in(lambda: self.loader.load(url))

        def work() -> Snapshot:
            with self.after(self.loader.without_login(url), steps, {}, layout=True) as driver:
                if isinstance(driver, FormDriver):
                    return self.loader.snapshot(driver.document, url, render=False)
                return self.loader.keep(driver.tab)

        return self.signed_in(work)

    @contextmanager
    def after(
        self,
        url: str,
        steps: Sequence[Step],
        inputs: Mapping[str, str],
        *,
        in_browser: bool = False,
        layout: bool = False,
    ) -> Iterator[Driver]:
        """The page at `url`, after the steps: without a browser if they are known to need none, or if there is none."""
        download = partial(self.download, name=url)

        def run(driver: Driver) -> None:
            driver.go(url)
            try:
                self._run(driver, steps, inputs, self.site, f"{url}: step")
            except (StepFailed, NeedsScripts):
                if is_sign_in_page(driver.page.html, driver.page.url or url, url):
                    raise SignInNeeded(url) from None
                raise

        with self._driven(url, download, run, "" if in_browser else STEPS, layout) as driver:
            yield driver

    @contextmanager
    def _driven(
        self,
        name: str,
        download: Callable[[str, Request], Response],
        run: Callable[[Driver], None],
        kind: str,
        layout: bool,
    ) -> Iterator[Driver]:
        if kind and (kind in self._without_browser or self.loader.missing_browser or not find_chromium()):
            try:
                run(forms := FormDriver(download, name))
            except NeedsScripts:
                pass
            else:
                yield forms
                return
        with self.loader.tab(name) as tab:
            try:
                run(driver := TabDriver(tab, download, layout=layout))
            except StepFailed as error:
                with suppress(RollerError):
                    error.picture = tab.picture(self.loader.hidden_texts)
                raise
            yield driver

    def _renew(self, seen: int) -> int:
        """Signs in, unless another thread has since the sign-in `seen`. One failure is final: accounts get locked."""
        with self._turn:
            if self._failure:
                raise self._failure
            if self._sign_ins == seen:
                try:
                    with self._driven("The sign-in page", self._download_to_sign_in, self._do_sign_in, SIGN_IN, False):
                        self._sign_ins += 1
                except Transient:
                    raise
                except RollerError as error:
                    self._failure = failure = SignInFailed(f"Roller could not sign in. {error}")
                    failure.picture = error.picture if isinstance(error, StepFailed) else None
                    raise failure from None
            return self._sign_ins

    def _download_to_sign_in(self, url: str, request: Request) -> Response:
        def on_site(target: str) -> AbstractContextManager[object]:
            self._check_on_site(target, self._sign_in_site, "Signing in")
            return nullcontext()

        return self.loader.download(url, request, on_site, name="The sign-in page", also=(401, 403))

    def _do_sign_in(self, driver: Driver) -> None:
        if self._sign_in[0].go is None:
            driver.go(self._start)
        self._run(driver, self._sign_in, {}, self._sign_in_site, "Step")
        if isinstance(driver, TabDriver):
            driver.tab.settle()
            fields = driver.look().tree.css("input[type=password i]")
            is_refused = driver.first_visible(fields) is not None
            driver.tab.share_session_storage()
        else:
            is_refused = driver.page.tree.css_first("input[type=password i]") is not None
        if is_refused:
            raise StepFailed("The site still asks for a password; check the name and the password.")

    def _run(self, driver: Driver, steps: Sequence[Step], inputs: Mapping[str, str], site: Site, title: str) -> None:
        for number, step in enumerate(steps, 1):
            try:
                self.do(driver, step, inputs, site)
            except StepFailed as error:
                words = filled_in(step.in_words(), inputs)
                raise StepFailed(f"{title} {number} ({words}) failed: {error}") from None

    def do(self, driver: Driver, step: Step, inputs: Mapping[str, str], site: Site) -> None:
        """Does one step."""
        secrets = [name for name in step.placeholders if name not in inputs]
        if missing := next((name for name in secrets if name not in self._secrets), None):
            raise StepFailed(f"{{{missing}}} is no column of the inputs, and no secret ({secret_variable(missing)}).")
        if secrets and step.fill is None:
            raise StepFailed("a secret can only be typed into a field.")
        if step.go is not None:
            escaped = {name: quote(value, safe="") for name, value in inputs.items()}
            url = urljoin(driver.page.url or self._start, filled_in(step.go, escaped))
            self._check_on_site(url, site, "it")
            driver.go(url)
        elif step.press:
            driver.press(step.press)
        elif step.scroll:
            driver.scroll()
        else:
            self._use_control(driver, step, inputs, site, bool(secrets))

    def _use_control(self, driver: Driver, step: Step, inputs: Mapping[str, str], site: Site, is_secret: bool) -> None:
        name = filled_in(step.control or "", inputs)
        if (node := driver.visible(lambda page: controls.candidates(page, step, name))) is None:
            raise StepFailed(f"the page shows nothing called “{name}”.")
        self._check_on_site(driver.page.url or "", site, "the page")
        if step.text is not None:
            if is_secret:
                self._check_form(driver.page, node, site)
            elif attribute_text(node, "type").lower() == "password" and step.text:
                raise StepFailed("a password must not stand in a step; write {password}, and give it as a secret.")
            driver.fill(node, filled_in(step.text, {**self._secrets, **inputs}))
        elif step.option is None:
            driver.click(node)
        elif node.tag == "select":
            if (option := controls.option_named(node, filled_in(step.option, inputs))) is None:
                raise StepFailed(f"“{name}” has no such option.")
            driver.choose(node, option)
        else:
            driver.click(node)
            self._use_control(driver, Step(click=step.option), inputs, site, False)

    def _check_form(self, page: Page, field: LexborNode, site: Site) -> None:
        if form := controls.form_of(page, field):
            actions = [attribute_text(form, "action"), *(attribute_text(one, "formaction") for one in form.css("*"))]
            for action in actions:
                if action and not action.lower().startswith("javascript:"):
                    self._check_on_site(page.resolve(action), site, "its form")

    @staticmethod
    def _check_on_site(url: str, site: Site, what: str) -> None:
        if url not in site:
            host = origin_as_written(url)
            raise StepFailed(
                f"{what} leads off the site, to {host}. If you sign in there, name it as the sign-in host."
            )
