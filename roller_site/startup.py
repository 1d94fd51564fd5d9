"""The start of Django in a process: the server, a worker or manage.py."""

import os

import django

from roller_site.data_folder import prepare_data_folder


def set_up() -> None:
    prepare_data_folder()
    os.environ["DJANGO_SETTINGS_MODULE"] = "roller_site.settings"
    django.setup()
