"""Signing in and out."""

from django.contrib.auth import login, logout
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from annotator.services.accounts import redeem_token


@login_not_required
@never_cache
@require_GET
def sign_in(request: HttpRequest) -> HttpResponse:
    token = request.GET.get("token", "").rpartition("token=")[2].strip()  # the whole link may be pasted
    if token and (user := redeem_token(token)):
        login(request, user)
    if request.user.is_authenticated:
        return redirect("projects")
    return render(request, "accounts/sign_in.html", {"refused": bool(token)}, status=403 if token else 200)


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    logout(request)
    return redirect("sign-in")


urlpatterns = [path("sign-in", sign_in, name="sign-in"), path("sign-out", sign_out, name="sign-out")]
