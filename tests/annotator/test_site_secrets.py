import pytest
from django.core import serializers

from annotator.models import Site
from annotator.services import site_secrets, site_steps
from annotator.services.runs.sources import set_source
from learner.errors import RollerError

SHOP = "https://shop.example/login"


@pytest.fixture
def site(project):
    site = project.first_site
    site_secrets.set_sign_in_hosts(site, SHOP, ["id.example"])
    site_secrets.set_secrets(site, SHOP, {"user": "ann", "password": "s3cret"})
    site_secrets.save_session(site, SHOP, "s3ssion")
    return site


def kept(site, url=SHOP):
    site.refresh_from_db()
    readers = (site_secrets.secrets_for, site_secrets.session_for, site_secrets.sign_in_hosts_for)
    return tuple(read(site, url) for read in readers)


def test_they_are_encrypted_and_given_out_for_their_origin_only(site):
    assert kept(site) == ({"user": "ann", "password": "s3cret"}, "s3ssion", ["https://id.example"])
    assert "s3" not in serializers.serialize("json", Site.objects.all()).replace(site.sealed_secrets, "").replace(
        site.sealed_session, ""
    )
    for other in ("http://shop.example/", "https://shop.example:8443/", "https://other.example/"):
        assert kept(site, other) == ({}, "", [])


def test_they_are_forgotten_when_the_source_moves(site):
    set_source(site, "https://shop.example/goods")
    assert kept(site)[1] == "s3ssion"
    set_source(site, "https://other.example/")
    assert (kept(site), site.secrets_origin) == (({}, "", []), "")


def test_a_new_sign_in_host_forgets_the_secrets(site):
    site_secrets.set_sign_in_hosts(site, SHOP, [])
    site_secrets.set_secrets(site, SHOP, {"user": None})
    assert kept(site)[0] == {"password": "s3cret"}
    site_secrets.set_sign_in_hosts(site, SHOP, ["mine.example"])
    assert kept(site)[0] == {}


def test_work_that_ends_late_does_not_replace_a_newer_session(site):
    early = Site.objects.get()
    site_secrets.save_session(site, SHOP, "newer")
    site_secrets.renew_session(early, SHOP, "late")
    assert kept(site)[1] == "newer"
    site_secrets.renew_session(site, SHOP, "renewed")
    assert kept(site)[1] == "renewed"


def test_inputs_get_every_column_and_no_row_twice(site):
    site_steps.set_inputs(site, [{"term": "pot"}, {"year": "2020", "term": "pan"}, {"term": "pot"}, {"term": ""}])
    assert site_steps.inputs_of(site) == [{"term": "pot", "year": ""}, {"term": "pan", "year": "2020"}]
    with pytest.raises(RollerError, match="cannot name a column"):
        site_steps.set_inputs(site, [{"1st": "pot"}])
