"""The API's endpoint for who is told of a project's runs, and when."""

from typing import Any

import msgspec
from django.db import transaction
from django.urls import path
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.endpoint import Body, ProjectEndpoint, operation
from annotator.models import Project, Role
from annotator.services.runs import conditions, mail, webhooks
from learner.errors import RollerError


class ConditionSerializer(Body):
    slot = serializers.IntegerField(help_text="A slot's id.")
    test = serializers.ChoiceField(conditions.TESTS)
    value = serializers.CharField()


class NotificationsChange(Body):
    webhook_url = serializers.CharField(required=False, allow_blank=True, help_text="Empty turns it off.")
    mail_to = serializers.ListField(child=serializers.CharField(), required=False, help_text="E-mail addresses.")
    when = serializers.ChoiceField(
        Project.When.values, required=False, help_text="Of which good runs they are told. They hear of all others."
    )
    condition = ConditionSerializer(required=False, allow_null=True, help_text="Where `when` is `condition`.")


class NotificationsSerializer(NotificationsChange):
    webhook_secret = serializers.CharField(allow_null=True, help_text="Only in the answer that turns the webhook on.")


class Notifications(ProjectEndpoint):
    needed_to_read = Role.EDITOR

    def _stored(self) -> dict[str, Any]:
        project = self.project
        project.refresh_from_db()
        return {
            "webhook_url": project.webhook_url,
            "mail_to": project.mail_to,
            "when": project.tell_when,
            "condition": msgspec.to_builtins(conditions.condition_of(project)),
            "webhook_secret": None,
        }

    @operation("Get the notifications", NotificationsSerializer)
    def get(self, request: Request) -> Response:
        """The webhook and the e-mail addresses that are told of runs, and when. For editors."""
        return Response(self._stored())

    @operation("Change the notifications", NotificationsSerializer, body=NotificationsChange)
    def patch(self, request: Request) -> Response:
        """What is left out stays as it is."""
        given, secret = self.read(NotificationsChange, NotificationsSerializer), None
        with transaction.atomic():
            stored = self._stored()
            changed = {name: value for name, value in given.items() if value != stored[name]}
            if "mail_to" in changed:
                mail.set_recipients(self.project, " ".join(changed["mail_to"]))
            if changed.keys() & {"when", "condition"}:
                wanted = stored | changed
                if changed.get("condition") and wanted["when"] != Project.When.CONDITION:
                    raise RollerError("A condition counts only where `when` is `condition`.")
                parts = {name: str(part) for name, part in (wanted["condition"] or {}).items()}
                conditions.set_when(self.project, wanted["when"], **parts)
            if "webhook_url" in changed:
                secret = webhooks.set_webhook(self.project, changed["webhook_url"], typed_by=self.user)
        return Response(self._stored() | {"webhook_secret": secret})


urlpatterns = [path("notifications", Notifications.as_view())]
