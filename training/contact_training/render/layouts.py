"""Scenes on disk, in DAMON's layout and in HOT's. docs/rendered-scenes.md describes the files."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from contact_perception.boxes import crop_window, from_xywh
from contact_perception.files import atomic
from contact_perception.objects import DAMON_OBJECTS, OBJECTS, SUPPORTING
from contact_perception.result import NO_OBJECT
from contact_perception.sources.pictures import write_picture
from contact_training.damon.release import FILES, RELEASE
from contact_training.render.camera import Camera
from contact_training.render.npz import Column, write_npz
from contact_training.render.rig import rig
from contact_training.render.tracer import Shot, millimetres
from contact_training.render.truth import Truth

HOT, DAMON = Path("HOT-Generated"), Path("datasets/rendered")
DAMON_FILES = {
    "imgname": "images/{}.jpg",
    "polygon_2d_contact": "polygon_contact/{}.png",
    "scene_seg": "segmentation_masks/{}.png",
    "part_seg": "parts/{}.png",
    "posed_vertices": "posed/{}.npy",
}
LEAST_SIDE = 48  # pixels along a person's longer side, to be one of DAMON's rows


def name_of(index: int) -> str:
    return f"render_{index:07d}"


def split_of(index: int) -> str:
    """By position, so that a collection can grow without a scene changing sides."""
    return {8: "validation", 9: "test"}.get(index % 10, "train")


class Layouts:
    def __init__(self, root: Path) -> None:
        self._root, self._release = root, root / "damon" / RELEASE / "damon"

    def record(self, index: int) -> Path:
        """Written last, so a scene that has one is whole."""
        return self._root / "scenes" / f"{name_of(index)}.npz"

    def hot_file(self, folder: str, index: int, ending: str = ".png") -> Path:
        return self._root / "hot" / HOT / folder / (name_of(index) + ending)

    def write_scene(self, index: int, camera: Camera, shot: Shot, truth: Truth) -> None:
        pictures = {
            ("images", ".jpg"): shot.rgb,
            ("annotations", ".png"): truth.result.mask,
            ("segments", ".png"): truth.parts,
            ("people", ".png"): truth.people,
            ("scene", ".png"): truth.classes,
            ("inpainting", "_mask001.png"): shot.empty_rgb,
            ("depth", ".png"): millimetres(shot.depth),
            ("depth", "_inpaint.png"): millimetres(shot.empty_depth),
        }
        for (folder, ending), pixels in pictures.items():
            write_picture(self.hot_file(folder, index, ending), pixels)

        subjects, people = truth.subjects, truth.result.people
        boxes = np.array([person.box for person in people]).reshape(-1, 4)
        windows = np.array(
            [crop_window(from_xywh(box), camera.size) for box in boxes], int
        ).reshape(-1, 4)
        rows = boxes[:, 2:].max(1) >= LEAST_SIDE
        for row in np.flatnonzero(rows):
            subject, (left, top, right, bottom) = subjects[row], windows[row]
            own = truth.people == subject.person.id
            name = f"{name_of(index)}_{subject.person.id}"
            *paths, posed = (
                self._root / "damon" / DAMON / f.format(name) for f in DAMON_FILES.values()
            )
            maps = shot.rgb, subject.mask, truth.classes, truth.parts * own
            for path, pixels in zip(paths, maps, strict=True):
                write_picture(path, pixels[top:bottom, left:right])
            posed.parent.mkdir(exist_ok=True)
            np.save(posed, subject.vertices)

        objects = np.array([subject.vertex_object for subject in subjects], np.uint8)
        with atomic(self.record(index)) as draft:
            np.savez_compressed(
                draft,
                camera_matrix=camera.matrix,
                id=np.array([person.id for person in people], int),
                activity=np.array([subject.activity for subject in subjects], str),
                box=boxes,
                object=objects.reshape(len(people), len(rig().body.parts)),
                in_damon=rows,
                damon_window=windows,
            )

    def write_lists(self, count: int, size: tuple[int, int]) -> None:
        for split in ("train", "validation", "test"):
            for subset in ("prox", "all"):
                path = self._root / "hot" / f"{subset}_{split}.odgt"
                with atomic(path) as draft, draft.open("w") as lines:
                    for name in (name_of(i) for i in range(count) if split_of(i) == split):
                        entry = {
                            "fpath_img": f"./{HOT}/images/{name}.jpg",
                            "fpath_segm": f"./{HOT}/annotations/{name}.png",
                        }
                        print(json.dumps(entry | {"width": size[0], "height": size[1]}), file=lines)
        with atomic(self._release / "body.npz") as draft:
            rig().body.save(draft)
        self._write_damon("train", lambda: (i for i in range(count) if split_of(i) != "test"))
        self._write_damon("test", lambda: (i for i in range(count) if split_of(i) == "test"))

    def _write_damon(self, split: str, scenes: Callable[[], Iterator[int]]) -> None:
        def rows(pick: Callable[[str, Any, int], Any]) -> Iterator[Any]:
            for index in scenes():
                with np.load(self.record(index)) as record:
                    for row in np.flatnonzero(record["in_damon"]).tolist():
                        yield pick(f"{name_of(index)}_{record['id'][row]}", record, row)

        def paths(pattern: str) -> Iterator[str]:
            return rows(lambda name, *_: str(DAMON / pattern.format(name)))

        def cropped_matrix(_: str, record: Any, row: int) -> np.ndarray:
            return record["camera_matrix"] - np.outer(
                [*record["damon_window"][row, :2], 0], [0, 0, 1]
            )

        labels = rows(lambda _, record, row: record["object"][row] != NO_OBJECT)
        by_object = rows(lambda _, record, row: _by_damon_object(record["object"][row]))
        columns: dict[str, Column] = {
            **{key: (np.dtype("U64"), (), paths(pattern)) for key, pattern in DAMON_FILES.items()},
            "cam_k": (np.dtype(float), (3, 3), rows(cropped_matrix)),
            "contact_label": (np.dtype(float), rig().body.parts.shape, labels),
            "contact_label_objectwise": (np.dtype(object), (), by_object),
        }
        with atomic(self._release / FILES["damon"][split]) as draft:
            write_npz(draft, sum(rows(lambda *_: 1)), columns)


def _by_damon_object(objects: np.ndarray) -> dict[str, list[int]]:
    """DAMON has no class for a wall, and calls all such support `supporting`."""
    vertices: dict[str, list[int]] = {}
    for index in np.unique(objects[objects != NO_OBJECT]):
        name = OBJECTS[index] if OBJECTS[index] in DAMON_OBJECTS else SUPPORTING
        vertices.setdefault(name, []).extend(np.flatnonzero(objects == index).tolist())
    return vertices
