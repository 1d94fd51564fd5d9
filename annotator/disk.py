"""The check for a full disk, and its messages. It writes nothing, so it works when nothing can be stored."""

import shutil

from django.conf import settings

MIN_FREE_BYTES = 2 * 1024 * 1024
FULL = "The server's disk is full. What was saved before is safe. Make room, and try again."
WAITING = "The server's disk is full. Nothing more can be saved, and jobs wait, until there is room."


def is_full() -> bool:
    return shutil.disk_usage(settings.DATA_FOLDER).free < MIN_FREE_BYTES
