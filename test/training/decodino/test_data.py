import os
import shutil

import numpy as np
import pytest

from contact_perception import InputError
from contact_perception.sources.pictures import write_picture
from contact_training.config import load_config
from contact_training.damon.posing import posed_vertices
from contact_training.damon.release import find_root, read_labels, read_rows
from contact_training.decodino.samples import Samples
from contact_training.recipes import open_source
from smpl_like import model_arrays, stand_in, write_release

TRAINVAL = "damon/hot_dca_trainval.npz"


def source_of(data, *settings):
    return open_source(load_config("decodino-small", list(settings)), data, stand_in()[0])


def test_rows_are_read_and_posed_in_front_of_the_camera(damon, smpl_file):
    rows = read_rows(damon, "damon", "train", 6890)
    assert [len(row.by_object["cup"]) for row in rows[:2]] == [0, 99]
    assert rows[1].contact[rows[1].by_object["cup"]].all()
    rest = model_arrays()["v_template"]
    wanted = (rest - rest.mean(0)) * [1, -1, -1] + rest.mean(0) + [0, 0, 3]  # half a turn about x
    assert posed_vertices(rows[0], str(smpl_file)) == pytest.approx(wanted, abs=1e-4)
    assert find_root(damon / "datasets/Release_Datasets/damon") == damon


def test_rendered_scenes_are_read_with_every_loss_on(rendered):
    source = open_source(load_config("decodino-small", []), rendered / "damon")
    source.prepare()
    assert all(vars(source.settings.loss_weights).values())
    rows = read_rows(rendered / "damon", "damon", "train", 13718)
    samples = Samples(rows, source.settings, source.body)
    shares = sum(
        samples[index, 0]["anchors"][:, ~row.contact].sum(1) for index, row in enumerate(rows)
    )
    assert shares[0] > shares[1] > 0


def test_validation_is_from_trainval_and_never_augmented(damon):
    source = source_of(damon, "recipe.augment=1")
    train, (loader, (scoring,)) = source.prepare(), source.validation()
    held = [row.name for row in scoring.rows]
    assert (len(train), len(held)) == (18, 2)
    assert sorted(train + held) == sorted(r.name for r in read_rows(damon, "damon", "train", 6890))
    assert (next(iter(loader))["rgb"] == next(iter(loader))["rgb"]).all()


def test_a_mix_takes_each_share_and_no_label_is_not_contact(damon, smpl_file):
    source = source_of(
        damon, "recipe.datasets={rich: 0.5, prox: 2}", f"recipe.body_file={smpl_file}"
    )
    source.prepare()
    drawn = np.array([row for batch in source.batches(0) for row, _ in batch])
    assert np.histogram(drawn, [0, 18, 24, 28])[0].tolist() == [18, 3, 8]
    sample = Samples(read_rows(damon, "rich", "train", 6890), source.settings, source.body)[0, 0]
    assert not sample["objects"].any() and not sample["anchors"].any()
    assert 0 < sample["contact"].mean() < 0.5


def test_missing_masks_switch_their_loss_off_and_the_run_says_so(tmp_path, caplog):
    write_release(tmp_path, TRAINVAL, 10, contact_label_objectwise=None)
    shutil.rmtree(tmp_path / "datasets/HOT-Annotated/scene_seg")
    next((tmp_path / "datasets/HOT-Annotated/part_seg").glob("*_0.png")).unlink()
    source = source_of(tmp_path)
    source.prepare()
    on = {name for name, weight in vars(source.settings.loss_weights).items() if weight}
    assert on == {"contact", "part"}
    assert "0 of 9 training images have scene masks: the scene loss is off" in caplog.text
    assert "8 of 9 training images have part masks" in caplog.text


class Trap:
    def __reduce__(self):
        return os.getpid, ()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"contact_label": None}, "contact_label"),
        ({"contact_label": np.zeros((10, 10475))}, "6890 vertices"),
        ({"cam_k": np.zeros((9, 3, 3))}, "cam_k"),
        ({"imgname": ["gone.jpg"] * 10}, "10 images.*gone.jpg"),
        ({"contact_label_objectwise": np.array([{"cup": [6890]}] * 10)}, "outside"),
        ({"contact_label_objectwise": np.array([{"sword": [1]}] * 10)}, "sword"),
        ({"contact_label_objectwise": np.array([Trap()] * 10)}, "not plain data"),
    ],
)
def test_a_bad_release_is_named_before_training(tmp_path, change, cause):
    write_release(tmp_path, TRAINVAL, 10, **change)
    with pytest.raises(InputError, match=cause):
        source_of(tmp_path).prepare()


def test_resizing_a_mask_invents_no_class(tmp_path):
    write_picture(tmp_path / "mask.png", np.array([[[0] * 3, [100] * 3]], np.uint8))
    assert set(read_labels(tmp_path / "mask.png", 9).ravel()) == {0, 100}
