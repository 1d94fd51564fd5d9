"""Which addresses the server connects to on a user's behalf, and as whom."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, TypeVar

import msgspec
from django.conf import settings
from django.contrib.auth.models import User
from msgspec.structs import replace

from annotator.models import Site
from annotator.services import demo_shop, site_secrets
from annotator.services.encryption import decrypt
from annotator.services.site_steps import inputs_of, steps_of
from learner.dataset.browsing.session import SiteSession
from learner.feeds.crawling.inputs import expanded
from learner.utilities.guard import Guard
from learner.utilities.loader import Loader
from learner.utilities.urls import completed, normalise_url, without_login
from learner.utilities.web.site import Site as Hosts
from learner.utilities.web.visitor import Visitor

T = TypeVar("T")


class SiteLoader(NamedTuple):
    """A loader, with the session of its site if that has an address yet."""

    loader: Loader
    session: SiteSession | None

    def signed_in(self, url: str, load: Callable[[str], T]) -> T:
        """Loads an address, and signs in for it if it is on the site."""
        if self.session and completed(url) in self.session.site:
            return self.session.signed_in(lambda: load(url))
        return load(url)


def vouched_for(user: User | None, urls: Iterable[str]) -> list[str]:
    """Those of the typed addresses that may be private: all if the server's owner typed them, and the demo shop's.

    Keep the answer with the job or schedule, and give it to `guard` when the time comes to connect.
    """
    is_owner = user and user.is_superuser and not settings.SHARED
    return [url for url in urls if is_owner or _is_demo(url)]


def guard(vouched: Iterable[str] = ()) -> Guard:
    """Once a server is shared, what was vouched for before counts no longer."""
    urls = list(vouched)
    stand_ins = ((demo_shop.HOST, demo_shop.port()),) if any(map(_is_demo, urls)) else ()
    return Guard(tuple(settings.ALLOWED_NETWORKS), stand_ins=stand_ins).trusting(() if settings.SHARED else urls)


def _is_demo(url: str) -> bool:
    return f"{url}/".startswith(f"{demo_shop.ADDRESS}/")


def visitor_of(site: Site) -> Visitor:
    """The site's language, and its cookies and headers with the origin that they were given for."""
    stored = decrypt(site.sealed_headers, "source's cookies and headers") if site.sealed_headers else b"{}"
    return Visitor.of(site.headers_origin, msgspec.json.decode(stored, type=dict[str, str]), site.language)


@contextmanager
def site_session(
    site: Site, url: str, vouched: Iterable[str] = (), *, render: bool = True, resources: bool = True
) -> Iterator[SiteSession]:
    """The site's session for work that begins at `url`. It signs in only if that is on the site, and is then saved."""
    url = without_login(normalise_url(url))
    start = site_secrets.home_of(site) or url
    home = start if url in Hosts([start]) else url
    visitor = replace(visitor_of(site), saved=site_secrets.session_for(site, home))
    with Loader(guard(vouched), render=render, resources=resources, visitor=visitor) as loader:
        sign_in = steps_of(site).sign_in if home == start else ()
        secrets, hosts = site_secrets.secrets_for(site, home), site_secrets.sign_in_hosts_for(site, home)
        first_page = next(expanded(home, next(iter(inputs_of(site)), {}))) if sign_in else home
        yield SiteSession(loader, [first_page], sign_in, secrets, sign_in_hosts=hosts)
        if sign_in or visitor.saved:
            site_secrets.renew_session(site, home, loader.saved_session())


@contextmanager
def site_loader(site: Site, vouched: Iterable[str], *, render: bool) -> Iterator[SiteLoader]:
    """A loader for any addresses, such as a user has pasted."""
    if home := site_secrets.home_of(site):
        with site_session(site, home, vouched, render=render) as session:
            yield SiteLoader(session.loader, session)
    else:
        with Loader(guard(vouched), render=render, visitor=visitor_of(site)) as loader:
            yield SiteLoader(loader, None)
