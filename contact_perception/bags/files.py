"""Which files make a bag."""

import re
from pathlib import Path

from contact_perception.errors import InputError

STORAGES = (".mcap", ".db3", ".bag")


def storage_of(file: Path) -> str:
    """One of STORAGES, or empty for another kind of file."""
    suffix = Path(file.name.removesuffix(".zstd").removesuffix(".active")).suffix.lower()
    return suffix if suffix in STORAGES else ""


def bag_files(path: Path) -> list[Path]:
    """In the order of their recording."""
    if not path.exists():
        raise InputError(f"{path} does not exist")
    path = path.parent if path.name == "metadata.yaml" else path
    beside = [f for f in path.iterdir() if not f.name.startswith(".")] if path.is_dir() else [path]
    found = {file for file in beside if storage_of(file) and file.is_file()}
    # A player leaves the unpacked copy of a compressed file beside it.
    found -= {file.with_suffix("") for file in found if file.suffix == ".zstd"}
    if len({storage_of(file) for file in found}) != 1:
        raise InputError(
            f"{path} is not one bag: give a bag's folder, or a .mcap, .db3 or .bag file"
        )
    return sorted(found, key=lambda file: re.sub(r"\d+", lambda n: n[0].zfill(20), file.name))
