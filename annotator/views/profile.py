"""The user's own account: API tokens and password."""

from typing import Any

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotator.access import user_of
from annotator.services.accounts.tokens import create_api_token
from annotator.views.feedback import showing_errors


def _screen(request: HttpRequest, **context: Any) -> HttpResponse:
    return render(request, "accounts/account.html", {"tokens": user_of(request).api_tokens.order_by("-id"), **context})


@never_cache
def show(request: HttpRequest) -> HttpResponse:
    """A new token is in this one answer and nowhere else: a redirect would have to store it on the way."""
    if request.method == "POST":
        with showing_errors(request):
            name, read_only = request.POST.get("name", ""), "read_only" in request.POST
            return _screen(request, secret=create_api_token(user_of(request), name, read_only=read_only))
    return _screen(request)


@require_POST
def revoke(request: HttpRequest, token_id: int) -> HttpResponse:
    token = get_object_or_404(user_of(request).api_tokens, pk=token_id)
    token.delete()
    messages.success(request, f"Revoked “{token.name}”.")
    return redirect("account")


@require_POST
def change_password(request: HttpRequest) -> HttpResponse:
    form = PasswordChangeForm(user_of(request), request.POST)
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, "Your password is changed, and your other browsers are signed out.")
    for problems in form.errors.values():
        messages.error(request, " ".join(map(str, problems)))
    return redirect("account")


urlpatterns = [
    path("account/", show, name="account"),
    path("account/tokens/<int:token_id>/revoke", revoke, name="revoke-token"),
    path("account/password", change_password, name="change-password"),
]
