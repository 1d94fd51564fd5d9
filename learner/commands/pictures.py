"""Saves the picture of a page on which a step failed, for a user at a terminal."""

import sys

from platformdirs import user_cache_path


def show_picture(picture: bytes) -> None:
    """It replaces the last one. Only the user may read it, as the page may be one behind a sign-in."""
    folder = user_cache_path("roller") / "pictures"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    (path := folder / "failed-step.png").write_bytes(picture)
    print(f"A picture of the page on which a step failed: {path}", file=sys.stderr)
