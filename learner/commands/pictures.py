"""Saves the picture of a page on which a step failed, for a user at a terminal."""

import sys

from platformdirs import user_cache_path


def show_picture(picture: bytes) -> None:
    """Saves the picture over the last one, and prints where. Only the user may read it: the page may be private."""
    folder = user_cache_path("roller") / "pictures"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    (path := folder / "failed-step.png").write_bytes(picture)
    print(f"A picture of the page on which a step failed: {path}", file=sys.stderr)
