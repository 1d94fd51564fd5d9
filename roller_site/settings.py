"""Django's settings. Importing them writes nothing; `roller_site.startup` prepares the data folder."""

import os
from pathlib import Path
from zlib import crc32

from roller_site.data_folder import KEY_FILE, data_folder

DATA_FOLDER = data_folder()
UPLOADS_FOLDER = DATA_FOLDER / "uploads"
ALLOWED_NETWORKS = os.environ.get("ROLLER_ALLOWED_NETWORKS", "").replace(",", " ").split()
"""Private networks that pages may be loaded from, besides the addresses that the owner types."""
PUBLIC_URL = os.environ.get("ROLLER_URL", "")
SHARED = bool(PUBLIC_URL)

_PACKAGE = Path(__file__).resolve().parent
# A wheel has templates/ and static/ inside this package, and a checkout has them beside it.
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

SECRET_KEY = (DATA_FOLDER / KEY_FILE).read_text() if (DATA_FOLDER / KEY_FILE).exists() else ""
DEBUG = False
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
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
]

ROOT_URLCONF = "roller_site.urls"
LOGIN_URL = "sign-in"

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

DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": DATA_FOLDER / "roller.sqlite3",
        # A transaction that starts by reading cannot wait for the write lock later, so each takes it at once.
        "OPTIONS": {"transaction_mode": "IMMEDIATE", "timeout": 20, "init_command": "PRAGMA journal_mode=WAL"},
    }
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

JOB_QUEUES = ["loading", "learning", "crawling"]
"""Each has a worker of its own, so that a long list of addresses never holds up learning."""
TASKS = {"default": {"BACKEND": "django_tasks_db.DatabaseBackend", "QUEUES": ["default", *JOB_QUEUES]}}

# Cookies ignore ports, so two Rollers on one machine need different names for theirs.
SESSION_COOKIE_NAME = f"roller-{crc32(bytes(DATA_FOLDER)):08x}"
SESSION_COOKIE_AGE = 90 * 24 * 3600
CSRF_USE_SESSIONS = True
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"

DATA_UPLOAD_MAX_MEMORY_SIZE = 20_000_000
DATA_UPLOAD_MAX_NUMBER_FILES = 1_000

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
        "django.security.DisallowedHost": {"level": "CRITICAL"},
        "waitress.queue": {"level": "ERROR"},  # it warns of every request that has to wait for a thread
    },
}
