"""The OpenAPI schema, and schemathesis against it. No job is run and no socket opened, so nothing is fetched."""

import socket
from collections import Counter

import hypothesis
import pytest
import schemathesis
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, transaction
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.validation import validate_schema
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from annotator.models import Job
from annotator.services.pages.store import document_of
from annotator.services.runs import lifecycle, sources
from learner.utilities.html.snapshot import Snapshot
from learner.utilities.loader import Loader

CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]


def test_the_schema_is_valid_and_leaves_nothing_to_guesswork(api):
    GENERATOR_STATS.reset()
    validate_schema(api.get("openapi.json").json())
    assert not GENERATOR_STATS


@pytest.fixture
def offline(monkeypatch, learnt):
    html, tried = document_of(learnt.pages.first()).html, []

    def refuse(*arguments, **_):
        tried.append(arguments)
        raise OSError("this test has no network")

    monkeypatch.setattr(Loader, "load", lambda _, url: Snapshot(html))
    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    for signal in (request_started, request_finished):  # as Django's own test client does, to keep the transaction
        signal.disconnect(close_old_connections)
    yield
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)
    assert tried == []


@pytest.fixture
def things(learnt):
    sources.set_source(learnt.first_site, "https://shop.example/")
    run = lifecycle.start_run(learnt.first_site)
    run.records.create(position=0, page="https://shop.example/", data='{"values": {"name": [{"text": "Tea"}]}}')
    run.changes.create(kind="added", page="https://shop.example/", after="{}")
    run.failures.create(page="https://shop.example/gone", error="404")
    Job.objects.filter(pk=run.job_id).update(state="cancelled")
    ids = {"project_id": learnt, "page_id": learnt.pages.first(), "slot_id": learnt.slots.first(), "job_id": run.job}
    return {name: row.pk for name, row in ids.items()} | {"site_id": run.site_id, "number": 1, "name": "ann"}


def test_generated_requests_get_the_answers_that_the_schema_promises(api, things, offline):
    headers, statuses = {"Authorization": f"Bearer {api.token}", "Host": "localhost"}, Counter()
    schema = schemathesis.openapi.from_wsgi("/api/v1/openapi.json", get_wsgi_application(), headers=headers)

    def fuzz(operation):
        has_body = operation.method.upper() in ("POST", "PUT", "PATCH") and len(operation.body) > 0
        modes = [
            operation.as_strategy(generation_mode=mode) for mode in list(schemathesis.GenerationMode)[: 1 + has_body]
        ]

        @hypothesis.settings(
            max_examples=12 if has_body else 4,
            derandomize=True,
            database=None,
            deadline=None,
            phases=[hypothesis.Phase.generate],
            suppress_health_check=list(hypothesis.HealthCheck),
        )
        @hypothesis.given(hypothesis.strategies.one_of(modes), hypothesis.strategies.integers(0, 4))
        def ask(case, chance):
            if chance < 4:  # made-up ids would hardly ever get past the 404
                case.path_parameters = {name: things.get(name, one) for name, one in case.path_parameters.items()}
            with transaction.atomic():
                response = case.call(headers=headers)
                transaction.set_rollback(True)
            case.validate_response(response, checks=CHECKS)
            statuses[response.status_code] += 1

        ask()

    for operation in schema.get_all_operations():
        fuzz(operation.ok())
    assert {200, 201, 202, 204, 400, 404} <= set(statuses)
    assert statuses[401] == 0
