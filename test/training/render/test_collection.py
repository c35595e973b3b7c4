import json
import subprocess
import sys
import time

import cv2
import numpy as np
import pytest
from rosbags.highlevel import AnyReader

from contact_perception.objects import DAMON_OBJECTS
from contact_perception.sources.ros_image import decode_message
from contact_training.cli import main
from helpers import RENDER, read_lines


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and ".partial" not in str(path))
    return {path.relative_to(folder): path.read_bytes() for path in files}


def test_a_killed_run_resumes_to_the_same_files(rendered, tmp_path):
    command = [*RENDER, "--out", str(tmp_path)]
    with subprocess.Popen([sys.executable, "-m", "contact_training", *command]) as process:
        while len(list(tmp_path.glob("scenes/*.npz"))) < 2:
            assert process.poll() is None
            time.sleep(0.01)
        process.kill()
    assert not (tmp_path / "bag").exists()
    assert main(command) == 0
    resumed, whole = contents(tmp_path), contents(rendered)
    assert resumed.keys() == whole.keys()
    assert [path for path in whole if whole[path] != resumed[path]] == []


def test_a_collection_grows_but_is_never_mixed_with_another(rendered, tmp_path, capsys):
    command = [*RENDER, "--bag-seconds", "0", "--out", str(tmp_path)]
    assert main([*command, "--count", "1"]) == main([*command, "--count", "2"]) == 0
    assert contents(tmp_path / "scenes").items() < contents(rendered / "scenes").items()
    for change in (["--seed", "9"], ["--count", "1"]):
        assert main([*command, *change]) == 2
        assert f"another {change[0][2:]}" in capsys.readouterr().err


@pytest.mark.parametrize(
    "bad",
    [["--seed", "-1"], ["--size", "9", "9"], ["--bag-seconds", "nan"], ["--mocap", "absent.bvh"]],
)
def test_a_bad_argument_is_named_and_nothing_is_written(tmp_path, capsys, bad):
    assert main([*RENDER, "--out", str(tmp_path), *bad]) == 2
    assert bad[bad[0] == "--mocap"] in capsys.readouterr().err
    assert not any(tmp_path.iterdir())


def test_hots_lists_name_every_scene_once(rendered):
    hot = rendered / "hot"
    splits = [read_lines(hot / f"prox_{name}.odgt") for name in ("train", "validation", "test")]
    assert [len(split) for split in splits] == [16, 2, 2]
    entries = {entry["fpath_img"]: entry for split in splits for entry in split}
    assert len(entries) == json.loads((rendered / "render.json").read_text())["count"]
    for entry in entries.values():
        mask = cv2.imread(hot / entry["fpath_segm"], cv2.IMREAD_UNCHANGED)
        assert mask.shape == cv2.imread(hot / entry["fpath_img"]).shape[:2] == (168, 224)
        assert mask.max() <= 17


def test_damons_rows_agree_across_keys_and_with_their_pictures(rendered):
    root = rendered / "damon"
    path = root / "datasets/Release_Datasets/damon/hot_dca_trainval.npz"
    rows = dict(np.load(path, allow_pickle=True))
    assert len({len(column) for column in rows.values()}) == 1
    assert len(rows["imgname"]) > 10
    for index, by_object in enumerate(rows["contact_label_objectwise"]):
        assert set(by_object) <= set(DAMON_OBJECTS)
        touching = np.flatnonzero(rows["contact_label"][index])
        assert sorted(v for own in by_object.values() for v in own) == touching.tolist()
        x, y, z = rows["cam_k"][index] @ np.load(root / rows["posed_vertices"][index]).T
        shown = np.argwhere(cv2.imread(root / rows["part_seg"][index])[..., 0])
        assert (shown.min(0) > [(y / z).min() - 1, (x / z).min() - 1]).all()
        assert (shown.max(0) < [(y / z).max() + 1, (x / z).max() + 1]).all()


def test_the_bag_moves_and_its_truth_matches_its_depth(rendered):
    topics = {}
    with AnyReader([rendered / "bag"]) as bag:
        for connection, _, data in bag.messages():
            topics.setdefault(connection.topic, []).append(
                bag.deserialize(data, connection.msgtype)
            )
    (info,) = topics.pop("/truth/info")
    assert (info.body, info.vertex_count) == ("anny", 13718)
    assert len(topics) == 6
    assert (
        len({tuple(m.header.stamp.nanosec for m in messages) for messages in topics.values()}) == 1
    )
    first, *_, last = map(decode_message, topics["/camera/image_raw"])
    assert abs(first.astype(int) - last).max() > 50
    depth = topics["/camera/depth/image_raw"][0].data.view("<u2").reshape(168, 224) / 1000
    matrix = topics["/camera/camera_info"][0].k.reshape(3, 3)
    feet = [c for p in topics["/truth/semantics"][0].people for c in p.parts if "foot" in c.part]
    errors = []
    for foot in feet:
        x, y, z = matrix @ [foot.position.x, foot.position.y, foot.position.z]
        assert (x / z + 0.5, y / z + 0.5) == pytest.approx((foot.point.x, foot.point.y), abs=0.01)
        errors.append(abs(depth[round(y / z), round(x / z)] - z))
    assert np.median(errors) < 0.2
