"""Caches, files that are written whole or not at all, and JSON lines."""

import hashlib
import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from contact_perception.errors import InputError


def cache_folder(name: str) -> Path:
    root = os.environ.get("CONTACT_PERCEPTION_CACHE") or user_cache_path("contact_perception")
    folder = Path(root) / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def digest(*parts: object) -> str:
    """A cache key, from bytes and from the `repr` of anything else."""
    data = (part if isinstance(part, bytes) else repr(part).encode() for part in parts)
    return hashlib.sha256(b"\0".join(data)).hexdigest()[:24]


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path, to be made a file or a folder, that becomes `path` on success."""
    path = path.resolve()  # a link keeps pointing at the result
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".partial-") as scratch:
        draft = Path(scratch) / path.name
        yield draft
        draft.replace(path)


def json_lines(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each line's place, for errors, and its object."""
    try:
        lines = path.read_text("utf-8-sig").split("\n")
    except UnicodeError as error:
        raise InputError(f"{path} is not UTF-8 text: {error}") from error
    for number, line in enumerate(lines, start=1):
        place = f"{path}, line {number}"
        try:
            if line.strip():
                yield place, dict(json.loads(line))
        except (ValueError, TypeError, RecursionError) as error:
            raise InputError(f"{place} is not a JSON object: {error}") from error


def require_unused(folder: Path) -> None:
    """Refuse an output folder that already holds something."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(
            f"{folder} already exists and is not an empty folder: choose another --out"
        )
