"""HTTPS sites on loopback, with certificates from an authority that is made here."""

import ssl
from base64 import b64encode
from contextlib import contextmanager
from datetime import UTC, datetime
from hashlib import sha256

import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from learner.errors import RollerError
from learner.utilities.browser import chromium
from learner.utilities.guard import Guard
from learner.utilities.loader import Loader
from tests.loopback import LoopbackSite

AUTHORITY = trustme.CA()
GOOD = AUTHORITY.issue_cert("127.0.0.1")
BAD = {
    "from an unknown authority": trustme.CA().issue_cert("127.0.0.1"),
    "for another host": AUTHORITY.issue_cert("shop.example"),
    "expired": AUTHORITY.issue_cert("127.0.0.1", not_after=datetime(2020, 1, 1, tzinfo=UTC)),
}


@contextmanager
def secure_site(certificate):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    certificate.configure_cert(context)
    with LoopbackSite(tls=context) as site:
        yield site


@pytest.fixture
def trusting_the_good_certificate(monkeypatch):
    """Chromium reads authorities from a store in the user's home, so it is told the one good key instead."""
    key = x509.load_pem_x509_certificate(GOOD.cert_chain_pems[0].bytes()).public_key()
    digest = b64encode(sha256(key.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)).digest()).decode()
    monkeypatch.setattr(
        chromium, "_ARGUMENTS", (*chromium._ARGUMENTS, f"--ignore-certificate-errors-spki-list={digest}")
    )
    with AUTHORITY.cert_pem.tempfile() as path:
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", path)
        yield


@pytest.mark.parametrize("render", [False, True], ids=["download", "browser"])
def test_a_good_certificate_gives_the_page_and_nothing_else_does(trusting_the_good_certificate, render):
    with (
        secure_site(GOOD) as site,
        secure_site(GOOD) as forbidden,
        secure_site(BAD["from an unknown authority"]) as unknown,
        secure_site(BAD["for another host"]) as misnamed,
        secure_site(BAD["expired"]) as expired,
        LoopbackSite() as plain,
        Loader(
            Guard().trusting([one.url for one in (site, unknown, misnamed, expired, plain)]), render=render
        ) as loader,
    ):
        sheet = site.serve("/a.css", "p { color: red }", "text/css")
        url = site.serve("/", f"<link rel=stylesheet href=a.css><p>Kettle<img src={forbidden.url}/a.png>")
        snapshot = loader.load(plain.redirect("/", url))
        assert (snapshot.url, list(snapshot.resources), snapshot.rendered) == (url, [sheet], render)
        assert "Kettle" in snapshot.html

        for bad in (unknown, misnamed, expired):
            with pytest.raises(RollerError, match="certificate is not valid") as refusal:
                loader.load(bad.serve("/", "<p>Lamp"))
            assert (bad.url in str(refusal.value), bad.requests) == (True, [])
        with pytest.raises(RollerError, match="private address"):
            loader.load(site.redirect("/away", forbidden.serve("/", "<p>Secret")))
        assert forbidden.connections == 0
