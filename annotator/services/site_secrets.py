"""A site's secrets, saved session and sign-in hosts. They are kept for one origin, and given out for no other."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

import msgspec
from django.db import transaction

from annotator.models import Site
from annotator.services.encryption import decrypt, encrypt
from learner.dataset.browsing.steps import PLACEHOLDER
from learner.errors import RollerError
from learner.utilities.guard import endpoint
from learner.utilities.urls import normalise_url

MAX_SECRETS, MAX_HOSTS = 20, 10
_LONGEST_NAME, _LONGEST_VALUE = 100, 4000
_FIELDS = ["sealed_secrets", "sealed_session", "sign_in_hosts", "secrets_origin"]


def origin_of(url: str) -> str:
    host, port = endpoint(url)
    scheme, host = url.partition(":")[0], f"[{host}]" if ":" in host else host
    return f"{scheme}://{host}" + ("" if (scheme, port) in (("http", 80), ("https", 443)) else f":{port}")


def home_of(site: Site) -> str:
    """Where signing in begins: the first start page, unless the secrets are for another origin. It may be empty."""
    starts: list[str] = site.urls
    return next((url for url in starts[:1] if site.secrets_origin in ("", origin_of(url))), site.secrets_origin)


def required_home(site: Site) -> str:
    if home := home_of(site):
        return home
    raise RollerError("Give the site's start page first: secrets are kept for its host, and for no other.")


def secret_names(site: Site) -> list[str]:
    return list(_readable_secrets(site))


def _readable_secrets(site: Site) -> dict[str, str]:
    """After a change of the server's key there are none, so that new ones can be given."""
    try:
        return secrets_for(site, site.secrets_origin)
    except RollerError:
        return {}


def secrets_for(site: Site, url: str) -> dict[str, str]:
    if not site.sealed_secrets or origin_of(url) != site.secrets_origin:
        return {}
    return msgspec.json.decode(decrypt(site.sealed_secrets, "site's secrets"), type=dict[str, str])


def session_for(site: Site, url: str) -> str:
    if not site.sealed_session or origin_of(url) != site.secrets_origin:
        return ""
    try:
        return decrypt(site.sealed_session, "site's saved session").decode()
    except RollerError:  # like any session that has ended, it calls for signing in again
        return ""


def sign_in_hosts_for(site: Site, url: str) -> list[str]:
    return site.sign_in_hosts if origin_of(url) == site.secrets_origin else []


def set_secrets(site: Site, url: str, given: Mapping[str, str | None]) -> None:
    """Adds secrets or replaces them, by name. None removes one."""
    for name, value in given.items():
        if not PLACEHOLDER.fullmatch(f"{{{name}}}") or len(name) > _LONGEST_NAME:
            raise RollerError("A secret's name is a word or a few, such as password.")
        if value is not None and not (0 < len(value) <= _LONGEST_VALUE and re.fullmatch(r"[^\0\ud800-\udfff]*", value)):
            raise RollerError(f"The secret “{name}” must be a text of 1 to {_LONGEST_VALUE:,} characters.")
    with _changing(site, url) as now:
        secrets = {name: value for name, value in {**_readable_secrets(now), **given}.items() if value is not None}
        if len(secrets) > MAX_SECRETS:
            raise RollerError(f"A site can have {MAX_SECRETS} secrets.")
        now.sealed_secrets = encrypt(msgspec.json.encode(secrets)) if secrets else ""


def save_session(site: Site, url: str, session: str) -> None:
    with _changing(site, url) as now:
        now.sealed_session = encrypt(session.encode()) if session else ""


def renew_session(site: Site, url: str, session: str) -> None:
    """Saves the session that some work ended with, unless a user has replaced or forgotten it since `site` was read."""
    same = Site.objects.filter(pk=site.pk, secrets_origin=origin_of(url), sealed_session=site.sealed_session)
    if session != session_for(site, url) and same.update(sealed_session=(sealed := encrypt(session.encode()))):
        site.sealed_session = sealed


def set_sign_in_hosts(site: Site, url: str, hosts: Iterable[str]) -> None:
    """A new host forgets the secrets, or one editor could have another's password typed on a host of their own."""
    origins = list(dict.fromkeys(origin_of(normalise_url(host)) for host in hosts))
    if len(origins) > MAX_HOSTS:
        raise RollerError(f"A site can have {MAX_HOSTS} sign-in hosts.")
    with _changing(site, url) as now:
        if not set(origins) <= set(now.sign_in_hosts):
            now.sealed_secrets = ""
        now.sign_in_hosts = origins


def forget_secrets(site: Site) -> None:
    """Forgets the secrets, the session and the sign-in hosts."""
    _clear(site)
    site.save(update_fields=_FIELDS)


def _clear(site: Site) -> None:
    site.sealed_secrets, site.sealed_session, site.sign_in_hosts, site.secrets_origin = "", "", [], ""


@contextmanager
def _changing(site: Site, url: str) -> Iterator[Site]:
    """The locked site, less whatever it kept for another origin."""
    with transaction.atomic():
        now = site.locked()
        if origin_of(url) != now.secrets_origin:
            _clear(now)
        now.secrets_origin = origin_of(url)
        yield now
        if not (now.sealed_secrets or now.sealed_session or now.sign_in_hosts):
            _clear(now)
        now.save(update_fields=_FIELDS)
    site.refresh_from_db(fields=_FIELDS)
