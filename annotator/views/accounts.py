"""Signing in and out, and choosing a first password."""

from typing import Any

from django.conf import settings
from django.contrib.auth import login, logout
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.views import LoginView, PasswordResetConfirmView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse_lazy
from django.views.decorators.http import require_POST

from annotator.services.accounts import users
from annotator.services.accounts.tokens import redeem_token

BACKEND = "django.contrib.auth.backends.ModelBackend"


class _PasswordForm(AuthenticationForm):
    def clean_username(self) -> str:
        return users.plain_name(self.cleaned_data["username"])


class SignIn(LoginView):
    """By the link that a server of one's own prints, or by password."""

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

urlpatterns = [
    path("sign-in", SignIn.as_view(), name="sign-in"),
    path("sign-out", sign_out, name="sign-out"),
    path("password/<uidb64>/<token>", choose_password, name="choose-password"),
]
