import json
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from contact_perception import InputError
from contact_perception.body.parts import PART_ID, PARTS
from contact_perception.boxes import from_xywh
from contact_perception.evaluation.parts import Label
from contact_training.coco.collage import Collage, Collages
from contact_training.coco.patches import patch, side_touched
from contact_training.coco.photos import POSTURES, SHIPPED_LABELS, Human, Photo, load_split
from contact_training.coco.views import View
from contact_training.onboard.samples import IGNORE, Samples
from helpers import DATA, needs_data


def test_cocos_official_layout_gives_the_same_people(coco, tmp_path):
    official = tmp_path / "official"
    (official / "annotations").mkdir(parents=True)
    (official / "val2017").symlink_to(coco / "train")
    (official / "contact_train.jsonl").symlink_to(coco / "contact_train.jsonl")
    ours = json.loads((coco / "train.json").read_text())
    poses = [dict(ours["annotations"][0])]
    del ours["annotations"][0]["keypoints"]
    nothing = ours | {"images": [], "annotations": []}
    for name, content in {
        "instances_val2017": ours,
        "person_keypoints_val2017": ours | {"annotations": poses},
        "instances_train2017": nothing,
        "person_keypoints_train2017": nothing,
    }.items():
        (official / "annotations" / f"{name}.json").write_text(json.dumps(content))
    (got,), (wanted,) = (load_split(root, "train")[0].humans for root in (official, coco))
    assert got.label == wanted.label
    np.testing.assert_array_equal(got.keypoints, wanted.keypoints)


def test_labels_saved_on_windows_read_the_same(coco):
    wanted, file = load_split(coco, "train")[0].humans[0].label, coco / "contact_train.jsonl"
    file.write_text(file.read_text() + "\n", encoding="utf-8-sig", newline="\r\n")
    assert load_split(coco, "train")[0].humans[0].label == wanted


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("contact_train.jsonl", "right_hand", "tail", r"jsonl, line 1.*tail"),
        ("contact_train.jsonl", "}\n", "\n", r"jsonl, line 1 is not a JSON object"),
        ("contact_train.jsonl", "335", "5", "overlaps no person"),
        ("contact_train.jsonl", '"image_id": 1', '"image_id": 9', "image 9"),
        ("train.json", "coffee", "tea", r"tea\.png is missing"),
        ("train.json", '"bbox"', '"box"', r"train\.json.*bbox"),
    ],
)
def test_bad_data_is_named(coco, name, old, new, cause):
    (coco / name).write_text((coco / name).read_text().replace(old, new))
    with pytest.raises(InputError, match=cause):
        load_split(coco, "train")


def test_an_empty_label_file_is_refused(coco):
    (coco / "contact_train.jsonl").write_text("\n")
    with pytest.raises(InputError, match="no labels"):
        load_split(coco, "train")


@needs_data
@pytest.mark.parametrize("name", ["contact_train.jsonl", "contact_val.jsonl"])
def test_the_shipped_labels_are_the_data_sets(name):
    assert (SHIPPED_LABELS / name).read_bytes() == (DATA / "coco" / name).read_bytes()


@given(
    st.sampled_from([part for part in PARTS if part.startswith(("left", "right"))]),
    st.sampled_from(POSTURES),
    st.sampled_from(["supporting", "chair", "horse", "cup", "backpack", "sports_ball", "other"]),
)
def test_a_label_becomes_a_patch_and_never_a_whole_limb(checkpoint, part, posture, thing):
    assert 0 < patch(checkpoint.body, part, side_touched(part, posture, thing)).mean() < 0.7


def test_patches_lie_where_the_posture_puts_them(checkpoint):
    def shift(part, posture, thing):
        points = checkpoint.body.vertices[checkpoint.body.parts == PART_ID[part]]
        own = patch(checkpoint.body, part, side_touched(part, posture, thing))
        return points[own].mean(0) - points.mean(0)

    assert shift("left_foot", "stand", "supporting")[2] < -0.01
    assert shift("left_thigh", "sit", "chair")[1] > 0.03
    assert shift("left_thigh", "ride", "horse")[0] < -0.03
    assert shift("right_thigh", "ride", "horse")[0] > 0.03


def test_a_mirrored_view_swaps_left_and_right(coco, checkpoint):
    photos = load_split(coco, "train")
    samples = Samples(photos, checkpoint.body, cues=False)
    for flipped, hand in enumerate(["right_hand", "left_hand"]):
        collage = Collage.of(View.whole(photos[0], bool(flipped)), (24, 24))
        sample = samples.of(collage, np.random.default_rng(0))
        assert (sample["touching"][0] == 1).nonzero().ravel().tolist() == [PARTS.index(hand)]
        assert set(sample["mask"].unique().tolist()) - {0, IGNORE} == {PART_ID[hand]}
        assert sample["touching"][0, PARTS.index("left_foot")] == IGNORE


def test_a_covered_hand_is_out_of_view(coco, checkpoint):
    man, cup = photos = load_split(coco, "train")
    collage = Collage.of(View.whole(man), (24, 24))
    collage.add(View.whole(cup), [np.array([[0.45, 0], [1, 0], [1, 1], [0.45, 1]])])
    sample = Samples(photos, checkpoint.body, cues=False).of(collage, np.random.default_rng(0))
    hand = PARTS.index("right_hand")
    assert (sample["touching"][0, hand], sample["in_view"][0, hand]) == (IGNORE, 0)
    assert sample["found"][0, 2] == pytest.approx(0.45, abs=0.01)


@given(st.integers(0, 2**32))
def test_a_collages_boxes_are_around_its_peoples_pixels(seed):
    rgb = np.zeros((480, 640, 3), np.uint8)
    rgb[100:400, 200:330] = 255
    ring = np.array([[200.0, 100], [330, 100], [330, 400], [200, 400]])
    human = Human(
        ring[[0, 2]].ravel(), np.full((17, 2), 250.0), [ring], Label("stand", {}, frozenset())
    )
    photo = Photo(Path("white"), 640, 480, [human], read=lambda: rgb)
    collage = Collages([photo])(photo, (20, 28), np.random.default_rng(seed))
    white = collage.draw().min(-1) > 200
    for layer, view in enumerate(collage.layers):
        box, share = collage.in_sight(layer, view.photo.humans[0])
        if share > 0.2:
            around = cv2.boundingRect((white & (collage.owner == layer)).view(np.uint8))
            assert box * [392, 280, 392, 280] == pytest.approx(from_xywh(np.array(around)), abs=3)
