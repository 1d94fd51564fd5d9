import pytest
from rest_framework.test import APIClient

from annotator.jobs import queue
from annotator.services.accounts.tokens import create_api_token


class Api(APIClient):
    """Takes addresses below /api/v1/, and sends JSON."""

    default_format = "json"

    def __init__(self, user, **token_options):
        super().__init__(enforce_csrf_checks=True)
        self.token = create_api_token(user, "Tests", **token_options)
        self.credentials(HTTP_AUTHORIZATION=f"Bearer {self.token}")

    def generic(self, method, path, *arguments, **options):
        return super().generic(method, path if "/api/" in path else f"/api/v1/{path}", *arguments, **options)


@pytest.fixture
def api_of(db):
    return Api


@pytest.fixture
def api(user):
    return Api(user)


@pytest.fixture
def learnt(demo, work):
    queue.start(demo.first_site, "learn")
    assert work().state == "done"
    demo.refresh_from_db()
    return demo
