"""The screens for signing in and out, and for the user's own password and API tokens."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, logout, update_session_auth_hash
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.views import LoginView, PasswordResetConfirmView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotator.access import user_of
from annotator.services.accounts import users
from annotator.services.accounts.tokens import create_api_token, redeem_token
from annotator.views.feedback import showing_errors

BACKEND = "django.contrib.auth.backends.ModelBackend"


class _PasswordForm(AuthenticationForm):
    def clean_username(self) -> str:
        return users.plain_name(self.cleaned_data["username"])


class SignIn(LoginView):
    """The sign-in screen. It takes a password, or the link that a server of one's own prints."""

    form_class = _PasswordForm
    template_name = "accounts/sign_in.html"

    def get(self, request: HttpRequest, *arguments: Any, **options: Any) -> HttpResponse:
        token = request.GET.get("token", "").rpartition("token=")[2].strip()  # the whole link may be pasted
        if token and not settings.SHARED and (user := redeem_token(token)):
            login(request, user, BACKEND)
        if request.user.is_authenticated:
            return redirect("projects")
        return self.render_to_response(self.get_context_data(refused=bool(token)), status=403 if token else 200)

    def get_context_data(self, **given: Any) -> dict[str, Any]:
        return super().get_context_data(**given) | _ways_in(self.request)


def _ways_in(request: HttpRequest) -> dict[str, bool]:
    with_password = users.everyone().exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX)
    return {
        "by_link": not settings.SHARED,
        "by_password": settings.SHARED or request.method == "POST" or with_password.exists(),
    }


def locked_out(request: HttpRequest, *_: object) -> HttpResponse:
    """What django-axes answers after too many wrong passwords."""
    wait = settings.AXES_COOLOFF_TIME.seconds
    response = render(request, SignIn.template_name, _ways_in(request) | {"locked_minutes": wait // 60}, status=429)
    response["Retry-After"] = wait
    return response


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    logout(request)
    return redirect("sign-in")


choose_password = PasswordResetConfirmView.as_view(
    template_name="accounts/choose_password.html",
    post_reset_login=True,
    post_reset_login_backend=BACKEND,
    success_url=reverse_lazy("projects"),
)


def _account_screen(request: HttpRequest, **context: Any) -> HttpResponse:
    return render(request, "accounts/account.html", {"tokens": user_of(request).api_tokens.order_by("-id"), **context})


@never_cache
def account(request: HttpRequest) -> HttpResponse:
    """The account screen. A new token is in this one answer only, as a redirect would have to store it on the way."""
    if request.method == "POST":
        with showing_errors(request):
            name, read_only = request.POST.get("name", ""), "read_only" in request.POST
            return _account_screen(request, secret=create_api_token(user_of(request), name, read_only=read_only))
    return _account_screen(request)


@require_POST
def revoke_token(request: HttpRequest, token_id: int) -> HttpResponse:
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
    path("sign-in", SignIn.as_view(), name="sign-in"),
    path("sign-out", sign_out, name="sign-out"),
    path("password/<uidb64>/<token>", choose_password, name="choose-password"),
    path("account/", account, name="account"),
    path("account/tokens/<int:token_id>/revoke", revoke_token, name="revoke-token"),
    path("account/password", change_password, name="change-password"),
]
