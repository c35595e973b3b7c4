"""`contact-train render`: a folder of scenes that can be stopped, resumed and grown."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from contact_perception.errors import InputError
from contact_perception.files import atomic, require_unused
from contact_perception.objects import OBJECTS
from contact_perception.sources.pictures import write_picture
from contact_training.render.bag import write_bag
from contact_training.render.layouts import Layouts
from contact_training.render.materials import patterns
from contact_training.render.mocap import list_clips, read_clip
from contact_training.render.parallel import in_parallel
from contact_training.render.rig import rig
from contact_training.render.scenes import random_scene
from contact_training.render.sheet import draw_sheet
from contact_training.render.tracer import shoot
from contact_training.render.truth import find_truth

FORMAT_VERSION = 1
GENERATOR_VERSION = 1  # raise it when a seed would give other scenes
LIMITS = {
    "--count": (1, 10**7),
    "--seed": (0, 2**63),
    "--size": (64, 2048),
    "--bag-seconds": (0, 36000),
}


def render(
    out: Path, count: int, seed: int, size: list[int], mocap: list[Path], bag_seconds: float
) -> None:
    given: list[list[Any]] = [[count], [seed], size, [bag_seconds]]
    for (option, (low, high)), values in zip(LIMITS.items(), given, strict=True):
        if not all(low <= value <= high for value in values):
            raise InputError(f"{option} must be from {low} to {high:,}")
    clips = sorted(map(read_clip, list_clips(mocap)), key=lambda clip: clip.digest)
    digests = [clip.digest for clip in clips]
    settings = {"seed": seed, "size": size, "mocap": digests, "bag_seconds": bag_seconds}
    _claim(out, settings | {"generator_version": GENERATOR_VERSION}, count)

    layouts, frame = Layouts(out), (size[0], size[1])
    rig(), patterns()  # once, before the workers fork

    def write_scene(index: int) -> None:
        if not layouts.record(index).exists():
            scene = random_scene(np.random.default_rng([1, index, seed]), frame, clips)
            shot = shoot(scene, noise_seed=index)
            layouts.write_scene(index, scene.camera, shot, find_truth(scene, shot))

    for _ in in_parallel(write_scene, range(count), "Scenes"):
        pass
    layouts.write_lists(count, frame)
    write_picture(out / "sheet.jpg", draw_sheet(layouts, count))
    if bag_seconds and not (out / "bag").exists():
        with atomic(out / "bag") as draft:
            write_bag(draft, np.random.default_rng([2, 0, seed]), frame, bag_seconds)
    print(f"{count} scenes are in {out}/; look at {out / 'sheet.jpg'}")


def _claim(out: Path, settings: dict[str, Any], count: int) -> None:
    """Start a collection in `out`, or check that this is the one that is there."""
    path = out / "render.json"
    if path.exists():
        try:
            saved = json.loads(path.read_bytes())
            changed = [name for name, value in settings.items() if saved[name] != value]
            changed += ["count"] if count < saved["count"] else []
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{path} is damaged: {error!r}") from error
        if changed:
            raise InputError(f"{out} holds scenes with another {changed[0]}: choose another --out")
    else:
        require_unused(out)
    tables = {"format_version": FORMAT_VERSION, "body": "anny", "objects": OBJECTS}
    with atomic(path) as draft:
        draft.write_text(json.dumps({"count": count, **settings, **tables}, indent=1) + "\n")
