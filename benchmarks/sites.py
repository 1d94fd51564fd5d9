"""The bench's sites, each packed as NAME.tar.xz with NAME/site.json, NAME/truth.jsonl and NAME/pages/."""

import shutil
from pathlib import Path


def unpacked(archive: Path, scratch: str | Path) -> Path:
    shutil.unpack_archive(archive, scratch)
    return Path(scratch, archive.name.removesuffix(".tar.xz"))
