import json
import shutil

import numpy as np
import pytest

from contact_perception import Pipeline
from contact_perception.sources.pictures import write_picture
from contact_training.cli import main
from helpers import NOBODY

# Nothing that the shipped weights would say of this man.
LABEL = {"bbox": [0, 62, 335, 450], "contact": {"back": "backpack"}}


@pytest.fixture
def pictures(tmp_path, photo):
    folder, lines = tmp_path / "robot", [{"image_id": "a room.png"}]
    for number in range(5):
        write_picture(folder / f"man {number}.png", np.roll(photo, number, axis=0))
        lines.append({"image_id": f"man {number}.png"} | LABEL)
    shutil.copy(NOBODY, folder / "a room.png")
    text = "".join(json.dumps(line) + "\n" for line in lines)
    (folder / "contact.jsonl").write_text(text, encoding="utf-8-sig", newline="\r\n")
    return folder


def test_the_weights_learn_the_users_labels(pictures, tmp_path, photo, pipeline, capsys):
    quick = ["--steps", "40", "--set", "recipe.batch_size=2", "recipe.learning_rate=0.02"]
    assert main(["finetune", str(pictures), "--out", str(tmp_path / "out"), *quick]) == 0
    assert "shipped: part_f1 0.000" in capsys.readouterr().out
    (before,), (after,) = (
        each(photo).people for each in (pipeline, Pipeline(weights=tmp_path / "out" / "weights"))
    )
    assert {contact.part: contact.object for contact in after.contacts} == LABEL["contact"]
    assert after.box == pytest.approx(before.box, abs=60)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("man 3", "man 9", '"man 9.png" is no file'),
        ('"back"', '"tail"', "jsonl, line 2: unknown part"),
        ('"bbox"', '"box"', "jsonl, line 2 is not a contact label"),
        ("335, 450", "0.6, 0.9", "512x512 pixels"),
        ("335, 450", "NaN, 450", "jsonl, line 2 is not a contact label"),
    ],
)
def test_bad_labels_are_named(pictures, tmp_path, capsys, old, new, cause):
    file = pictures / "contact.jsonl"
    file.write_text(file.read_text().replace(old, new))
    assert main(["finetune", str(pictures), "--out", str(tmp_path / "out")]) == 2
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
