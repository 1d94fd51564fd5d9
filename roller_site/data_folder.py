"""The per-user folder that holds the database, uploads and the secret key."""

import os
import secrets
from pathlib import Path

from platformdirs import user_data_path

from learner.errors import RollerError
from learner.utilities.atomic_file import replacing

KEY_FILE = "secret-key"


def data_folder() -> Path:
    return Path(os.environ.get("ROLLER_DATA") or user_data_path("roller", appauthor=False)).expanduser().resolve()


def choose_data_folder(folder: Path | None) -> None:
    """Sets the folder, before Django's settings are read. Workers get it through the environment."""
    if folder:
        os.environ["ROLLER_DATA"] = str(folder.expanduser().resolve())


def prepare_data_folder() -> None:
    """Makes the folder and its key. What Roller writes from here on, only its user can read."""
    folder = data_folder()
    os.umask(0o077)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if not any(folder.iterdir()):  # a folder with other things in it keeps its permissions
            folder.chmod(0o700)
        if not (folder / KEY_FILE).exists():
            with replacing(folder / KEY_FILE) as file:
                file.write(secrets.token_urlsafe(50).encode())
    except OSError as error:
        raise RollerError(f"{folder} cannot be the data folder: {error.strerror}") from error
