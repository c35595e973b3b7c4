import json
from dataclasses import replace

import pytest

from contact_perception import InputError, Pipeline
from contact_perception.models.checkpoint import Checkpoint


@pytest.fixture
def folder(checkpoint, tmp_path):
    checkpoint.save(tmp_path / "weights")
    return tmp_path / "weights"


def test_saving_and_loading_changes_nothing(checkpoint, folder):
    assert Checkpoint.load(folder).digest == checkpoint.digest


def test_a_saved_checkpoint_is_not_overwritten(checkpoint, folder):
    with pytest.raises(InputError, match="already exists"):
        checkpoint.save(folder)


def test_a_description_saved_by_a_windows_editor_loads(checkpoint, folder):
    file = folder / "model.json"
    file.write_text(file.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert Checkpoint.load(folder).digest == checkpoint.digest


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format_version": 99}, "upgrade contact_perception"),
        ({"steps": 0}, "untrained"),
        ({"tensors_sha256": "0"}, "damaged"),
        ({"model": "pihot"}, "holds weights for pihot"),
        ({"thresholds": {"person": 2}}, "person threshold"),
    ],
)
def test_unusable_weights_stop_start_up(folder, change, cause):
    file = folder / "model.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | change))
    with pytest.raises(InputError, match=cause):
        Pipeline(weights=folder)


@pytest.mark.parametrize("backend", ["torch", "openvino"])
def test_weights_of_another_size_are_refused_with_the_remedy(checkpoint, tmp_path, backend):
    replace(checkpoint, config=checkpoint.config | {"width": 64}).save(tmp_path)
    with pytest.raises(InputError, match="contact-train export"):
        Pipeline(weights=tmp_path, device="cpu", backend=backend)


def test_the_shipped_body_is_not_smpl_and_is_the_same_on_both_sides(checkpoint):
    body = checkpoint.body
    assert (body.name, len(body.vertices)) == ("anny", 13718)
    assert body.part_sizes[[3, 4, 5, 11, 12, 13]] == pytest.approx(
        body.part_sizes[[6, 7, 8, 14, 15, 16]], abs=20
    )
    assert (body.vertices[body.parts == 6, 0] > 0).all()  # the left hand
