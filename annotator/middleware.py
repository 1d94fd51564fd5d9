"""Middleware for every request: the Host check, security headers, and the need to be signed in."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.sessions.backends.base import UpdateError
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils import timezone

from annotator import disk

APP_POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'"
)

View = Callable[[HttpRequest], HttpResponse]


def guard_responses(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        request.get_host()  # refuses a foreign Host, for static files too
        vars(request)["arrived"] = timezone.now()
        response = get_response(request)
        _read_on_a_full_disk(request)
        response.headers.setdefault("Content-Security-Policy", APP_POLICY)
        response.headers.setdefault("Cross-Origin-Resource-Policy", "same-origin")
        if response.get("Content-Type", "").startswith("text/html"):  # or Back would show what is no longer so
            response.headers.setdefault("Cache-Control", "no-store")
        return response

    return middleware


def _read_on_a_full_disk(request: HttpRequest) -> None:
    """Lets a screen be shown although its session, with the open page and the like, cannot be saved."""
    if request.method == "GET" and request.session.modified and disk.is_full():
        try:
            request.session.save()
        except UpdateError:
            request.session.modified = False


class SignInRequired(LoginRequiredMiddleware):
    """The middleware that sends a visitor to sign in. A script gets status 401 in place of the redirect."""

    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., Any]) -> Any:
        if "HX-Request" in request.headers or request.content_type == "application/json":
            return HttpResponse(status=401, headers={"HX-Redirect": reverse("sign-in")})
        return super().handle_no_permission(request, view_func)
