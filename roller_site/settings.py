"""Django's settings. Importing them writes nothing; `roller_site.startup` prepares the data folder."""

import os
import re
from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit
from zlib import crc32

from roller_site import environment
from roller_site.data_folder import KEY_FILE, data_folder

DATA_FOLDER = data_folder()
UPLOADS_FOLDER = DATA_FOLDER / "uploads"
ALLOWED_NETWORKS = os.environ.get("ROLLER_ALLOWED_NETWORKS", "").replace(",", " ").split()
"""Private networks that pages may be loaded from, besides the addresses that the owner types."""
PUBLIC_URL = environment.public_url()
SHARED = bool(PUBLIC_URL)
"""Whether others reach the server through a proxy. Then it has no sign-in links and trusts no typed address."""

_PACKAGE = Path(__file__).resolve().parent
# A wheel has templates/ and static/ inside this package, and a checkout has them beside it.
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

SECRET_KEY = (DATA_FOLDER / KEY_FILE).read_text() if (DATA_FOLDER / KEY_FILE).exists() else ""
DEBUG = False
ALLOWED_HOSTS = [re.sub(r":\d+$", "", urlsplit(PUBLIC_URL).netloc)] if SHARED else ["127.0.0.1", "localhost", "[::1]"]

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "axes",
    "drf_spectacular_sidecar",
    "django_tasks",
    "django_tasks_db",
    "annotator",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "annotator.middleware.guard_responses",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "annotator.middleware.SignInRequired",
    "django.contrib.messages.middleware.MessageMiddleware",
    "axes.middleware.AxesMiddleware",
]

ROOT_URLCONF = "roller_site.urls"
LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = "projects"

AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
_VALIDATORS = "django.contrib.auth.password_validation"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"{_VALIDATORS}.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": f"{_VALIDATORS}.CommonPasswordValidator"},
    {"NAME": f"{_VALIDATORS}.UserAttributeSimilarityValidator"},
]
# By name and address together, so that neither a stranger nor a colleague in the same office can lock someone out.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_DISABLE_ACCESS_LOG = True
AXES_LOCKOUT_CALLABLE = "annotator.views.accounts.locked_out"

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "annotator.api.authentication.BearerToken",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_METADATA_CLASS": None,
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "annotator.api.errors.answer",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Roller API",
    "VERSION": "1",
    "DESCRIPTION": "Send a token from your account screen as `Authorization: Bearer TOKEN`.",
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_INCLUDE_SCHEMA": False,
    "SORT_OPERATIONS": False,
    "POSTPROCESSING_HOOKS": [],
}

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.messages.context_processors.messages",
                "annotator.access.rights",
            ]
        },
    }
]

DATABASES = {"default": environment.database(DATA_FOLDER)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

_MAIL = environment.mail_server()
EMAIL_HOST, EMAIL_PORT, EMAIL_USE_TLS, EMAIL_USE_SSL = _MAIL.host, _MAIL.port, _MAIL.starts_tls, _MAIL.is_tls
EMAIL_HOST_USER, EMAIL_HOST_PASSWORD, DEFAULT_FROM_EMAIL = _MAIL.user, _MAIL.password, _MAIL.sender
EMAIL_TIMEOUT = 10

JOB_QUEUES = ["loading", "learning", "crawling", "comparing", "browsing"]
"""Each has a worker of its own, so that a long list of addresses never holds up learning."""
TASKS = {"default": {"BACKEND": "django_tasks_db.DatabaseBackend", "QUEUES": ["default", *JOB_QUEUES]}}

# Cookies ignore ports, so two Rollers on one machine need different names for theirs.
SESSION_COOKIE_NAME = f"roller-{crc32(bytes(DATA_FOLDER)):08x}"
SESSION_COOKIE_AGE = (14 if SHARED else 90) * 24 * 3600
SESSION_COOKIE_SECURE = SHARED
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if SHARED else []
CSRF_USE_SESSIONS = True
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"

MAX_UPLOAD_BYTES = 1024**3
DATA_UPLOAD_MAX_MEMORY_SIZE = 20_000_000
DATA_UPLOAD_MAX_NUMBER_FILES = 1_000
DATA_UPLOAD_MAX_NUMBER_FIELDS = 25_000  # a class of a large ontology has a box to tick for each nested property

# The policy's frame-ancestors does the work of X-Frame-Options, and HSTS and the redirect to HTTPS are the proxy's.
SILENCED_SYSTEM_CHECKS = ["security.W002", "security.W004", "security.W008"]

STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static"]
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 0

USE_I18N = False
USE_TZ = True
TIME_ZONE = "UTC"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"terminal": {"class": "logging.StreamHandler", "level": "ERROR"}},
    "loggers": {
        "django": {"handlers": ["terminal"]},
        "axes": {"level": "ERROR"},
        "django.security.DisallowedHost": {"level": "CRITICAL"},
        "waitress.queue": {"level": "ERROR"},  # it warns of every request that has to wait for a thread
    },
}
