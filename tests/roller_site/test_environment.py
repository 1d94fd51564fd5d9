import pytest

from learner.errors import RollerError
from roller_site import environment


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (" https://Roller.example/ ", "https://roller.example"),
        ("https://roller.example:443", "https://roller.example"),
        ("https://roller.example:8443", "https://roller.example:8443"),
    ],
)
def test_the_public_address_is_spelt_as_browsers_send_it(monkeypatch, typed, meant):
    monkeypatch.setenv("ROLLER_URL", typed)
    assert environment.public_url() == meant


@pytest.mark.parametrize(
    "typed", ["http://roller.example", "roller.example", "https://a.example/roller", "https://a:b"]
)
def test_a_public_address_that_cannot_work_is_refused(monkeypatch, typed):
    monkeypatch.setenv("ROLLER_URL", typed)
    with pytest.raises(RollerError, match="must be an https address"):
        environment.public_url()


@pytest.mark.parametrize("typed", ["mysql://a:hunter2@b/c", "postgresql://a:hunter2#@b/c", "postgres://a:hunter2@b"])
def test_a_bad_database_address_is_refused_without_its_password(monkeypatch, tmp_path, typed):
    monkeypatch.setenv("DATABASE_URL", typed)
    with pytest.raises(RollerError, match="must be of the form") as refusal:
        environment.database(tmp_path)
    assert "hunter2" not in str(refusal.value)
