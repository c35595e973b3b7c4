import json
import shutil

import pytest

from contact_perception.commands.demo import sample_photo
from helpers import NOBODY, RENDER
from smpl_like import write_release

pytest.importorskip("lightning")

BOX = [0, 62, 335, 450]
# COCO's order; the ankles are out of the picture.
KEYPOINTS = [
    *(255, 160, 2), *(250, 145, 2), *(0, 0, 0), *(0, 0, 0), *(195, 150, 2),
    *(170, 190, 2), *(110, 170, 2), *(230, 240, 2), *(200, 280, 2), *(270, 200, 2),
    *(250, 200, 2), *(90, 400, 2), *(50, 400, 2), *(100, 500, 2), *(60, 500, 2),
    *(0, 0, 0), *(0, 0, 0),
]  # fmt: skip


@pytest.fixture(scope="session")
def rendered(tmp_path_factory):
    from contact_training.cli import main

    folder = tmp_path_factory.mktemp("rendered")
    assert main([*RENDER, "--out", str(folder)]) == 0
    return folder


@pytest.fixture(scope="session")
def damon(tmp_path_factory):
    root = tmp_path_factory.mktemp("damon")
    write_release(root, "damon/hot_dca_trainval.npz", 20)
    write_release(root, "damon/hot_dca_test.npz", 11)
    unlabelled = {"contact_label_objectwise": None}
    write_release(
        root, "rich/rich_train_smplx_cropped_bmp.npz", 6, **unlabelled, polygon_2d_contact=None
    )
    write_release(root, "prox/prox_train_smplx_ds4.npz", 4, **unlabelled)
    return root


@pytest.fixture
def coco(tmp_path):
    """A data set of two photos, which serve for both splits."""
    root = tmp_path / "coco"
    person = {"id": 1, "image_id": 1, "category_id": 1, "bbox": BOX, "keypoints": KEYPOINTS}
    annotations = {
        "categories": [{"id": 1, "name": "person"}, {"id": 47, "name": "cup"}],
        "images": [
            {"id": 1, "file_name": "camera.png", "width": 512, "height": 512},
            {"id": 2, "file_name": "coffee.png", "width": 600, "height": 400},
        ],
        "annotations": [
            person | {"segmentation": [[0, 200, 200, 62, 335, 200, 130, 512, 0, 512]]},
            {"id": 2, "image_id": 2, "category_id": 47, "bbox": [170, 20, 240, 280]},
        ],
    }
    label = {"image_id": 1, "bbox": BOX, "posture": "stand", "contact": {"right_hand": "other"}}
    label["unknown"] = ["left_foot", "right_foot"]
    for split in ("train", "val"):
        (root / split).mkdir(parents=True)
        for photo in (sample_photo(), NOBODY):
            shutil.copy(photo, root / split)
        (root / f"{split}.json").write_text(json.dumps(annotations))
        (root / f"contact_{split}.jsonl").write_text(json.dumps(label) + "\n")
    return root
