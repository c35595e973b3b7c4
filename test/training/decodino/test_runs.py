import json
import os
import pickle
import subprocess
import sys
import time
import zipfile
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from transformers import Dinov2Config, Dinov2Model

from contact_perception import Pipeline
from contact_perception.models.backends import Backend
from contact_perception.models.checkpoint import Checkpoint
from contact_perception.models.decodino import text
from contact_perception.models.decodino.model import DecoDinoModel
from contact_perception.models.preprocess import stretch
from contact_training.cli import main
from contact_training.config import SHIPPED, load_config
from contact_training.decodino import trainee
from contact_training.decodino.captions import captions
from contact_training.decodino.module import DecoDinoModule
from contact_training.decodino.plateau import Plateau
from smpl_like import stand_in, write_release

GIANT = {"hidden_size": 1536, "num_hidden_layers": 40, "num_attention_heads": 24}
GIANT |= {"use_swiglu_ffn": True, "image_size": 518}
PAPER = [path.stem for path in SHIPPED.glob("decodino*.yaml") if "vlm" not in path.stem]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory, smpl_file):
    """Settings that shrink any config, on an encoder with random weights."""
    folder = tmp_path_factory.mktemp("dino")
    sizes = Dinov2Config(hidden_size=16, num_hidden_layers=2, num_attention_heads=2, image_size=56)
    Dinov2Model(sizes).save_pretrained(folder)
    network = "input_size: 56, contact_hidden: 8, semantic_hidden: 8, channel_width: 8"
    recipe = f"encoder.name={folder} body_file={smpl_file} mask_size=8 decoder_rounds=1 workers=0"
    recipe += " batch_size=2 learning_rate=0.01"
    settings = [f"recipe.{setting}" for setting in recipe.split()]
    return [*settings, f"recipe.network={{{network}}}", "epochs=2", "trainer.precision=32"]


def fit(data, run, settings, config="decodino"):
    return ["fit", config, "--data", str(data), "--out", str(run), "--set", *settings]


def start(command):
    return subprocess.Popen([sys.executable, "-m", "contact_training", *command])


def state(run, name="last"):
    return torch.load(run / f"{name}.ckpt", weights_only=True)


@pytest.mark.parametrize("name", PAPER)
def test_each_config_learns_everywhere_and_serves_what_it_learned(name, tiny, photo):
    module = DecoDinoModule(load_config(name, tiny).recipe, stand_in()[0])
    trained = [weight for weight in module.parameters() if weight.requires_grad]
    for weight in trained:
        torch.nn.init.normal_(weight, std=0.3)
    batch = {"rgb": torch.tensor(stretch(photo, 56))[None], "caption": [""]}
    targets = {"contact": None, "objects": torch.ones(1, 6890, 70, dtype=torch.bool)}
    sum(logits.square().mean() for logits in module.trainee(batch | targets).values()).backward()
    assert all(weight.grad is not None for weight in trained)

    served = DecoDinoModel(module.export(1), Backend("cpu", "torch", "float32"))
    (answer,) = served._on_crops([photo])
    probability, objects = (array[None] for array in answer.values())
    logits = module.eval().trainee(batch)
    assert probability == pytest.approx(logits["contact"].sigmoid().detach().numpy(), abs=1e-3)
    assert (objects == logits["objects"].argmax(-1).numpy()).mean() > 0.99


def test_the_giant_encoders_share_one_frozen_base(monkeypatch):
    monkeypatch.setattr(trainee, "load_dino", lambda *_: Dinov2Model(Dinov2Config(**GIANT)))
    with torch.device("meta"):
        encoder = trainee.Trainee(load_config("decodino", []).recipe, 6890, 70).network.encoder
    frozen, adapters = (
        sum(weight.numel() for weight in encoder.parameters() if weight.requires_grad == trained)
        for trained in (False, True)
    )
    assert frozen == 1_136_480_768  # DINOv2-giant, once
    assert adapters == 2 * 40 * 4 * 2 * 8 * 1536


@pytest.mark.skipif(not os.environ.get("TEST_GIANT"), reason="needs 8 GB; set TEST_GIANT=1")
def test_the_giant_config_takes_a_step(monkeypatch, damon, smpl_file, tmp_path):
    monkeypatch.setattr(trainee, "load_dino", lambda *_: Dinov2Model(Dinov2Config(**GIANT)))
    settings = [
        f"recipe.body_file={smpl_file}",
        "recipe.batch_size=1",
        "recipe.gradient_checkpointing=true",
    ]
    assert main([*fit(damon, tmp_path, settings), "--max-steps", "1"]) == 0
    ups = [weight for name, weight in state(tmp_path)["state_dict"].items() if "lora_B" in name]
    assert len(ups) == 320 and all(up.any() and up.isfinite().all() for up in ups)


def test_a_killed_run_resumes_exactly_then_scores_and_serves(damon, tiny, tmp_path, photo, capsys):
    whole, killed = tmp_path / "whole", tmp_path / "killed"
    settings = [*tiny, "epochs=6", "checkpoint_every=1", "recipe.halve_after=1"]
    settings += ["trainer.accumulate_grad_batches=2", "recipe.gradient_checkpointing=true"]
    assert main(fit(damon, whole, settings)) == 0
    with start(fit(damon, killed, settings)) as process:
        while not (killed / "best.ckpt").exists():
            assert process.poll() is None
            time.sleep(0.005)
        time.sleep(0.05)
        process.kill()
    assert state(killed)["global_step"] < state(whole)["global_step"]
    assert main(fit(damon, killed, settings)) == 0
    for name in ("last", "best"):
        ours, wanted = (state(run, name)["state_dict"] for run in (killed, whole))
        torch.testing.assert_close(ours, wanted, rtol=0, atol=0)
    assert not any("mlp" in name for name in ours)  # nothing of the frozen encoder

    np.save(damon / "smpl_neutral_geodesic_dist.npy", np.full((6890, 6890), 0.25, np.float16))
    assert main(["test", str(killed), "--data", str(damon)]) == 0
    assert "published: decodino-vlm" in capsys.readouterr().out
    scores = json.loads((killed / "metrics.json").read_text())
    assert scores["geodesic_cm"] == pytest.approx(25 * (1 - scores["precision"]), abs=1e-3)
    assert {"rhobin/kitchen_appliances/f1", "paper_semantic/f1", "best_constant_f1"} < set(scores)
    results = pickle.loads(zipfile.ZipFile(killed / "rhobin_submission.zip").read("results.pkl"))
    assert list(results) == [f"datasets/HOT-Annotated/imgname/test_{i}.png" for i in range(11)]
    assert all(result["gen_contact_vids"].shape == (6890,) for result in results.values())

    assert main(["export", str(killed), "--out", str(tmp_path / "out")]) == 0
    pipeline = Pipeline(model="decodino", weights=tmp_path / "out", device="cpu")
    assert pipeline(photo).people[0].vertex_probability.shape == (6890,)
    pipeline._decodino._answers = lambda _: pytest.fail("it ran on an empty frame")
    assert not pipeline(0 * photo).people


@pytest.mark.parametrize("strategy", ["ddp", "fsdp"])
def test_two_processes_learn_what_one_does_from_both_their_batches(damon, tiny, tmp_path, strategy):
    settings = [*tiny, "trainer.accelerator=cpu", "recipe.learning_rate=1e-3"]
    alone = fit(damon, tmp_path / "one", [*settings, "trainer.accumulate_grad_batches=2"])
    assert main([*alone, "--max-steps", "3"]) == 0
    shared = fit(
        damon, tmp_path / "two", [*settings, "trainer.devices=2", f"trainer.strategy={strategy}"]
    )
    for steps in ("2", "3"):  # the second resumes
        assert start([*shared, "--max-steps", steps]).wait(300) == 0
    one, two = (state(tmp_path / name)["state_dict"] for name in ("one", "two"))
    assert one.keys() == two.keys()
    for name in (name for name in one if "lora_B" in name or "heads.contact" in name):
        assert (one[name] - two[name]).abs().mean() < 2e-5, name
    assert main(["export", str(tmp_path / "two"), "--out", str(tmp_path / "out")]) == 0


def test_a_plateau_halves_the_rate_once_each_time_and_then_stops():
    group, plateau, seen = {"lr": 8}, Plateau(halve_after=2, stop_after=5), []
    trainer = SimpleNamespace(optimizers=[SimpleNamespace(param_groups=[group])])
    for f1 in (0.3, 0.3, 0.4, 0.1, 0.1, 0.1, 0.1, 0.1):
        trainer.callback_metrics = {"val/f1": f1}
        plateau.on_validation_end(trainer, None)
        seen.append((group["lr"], trainer.should_stop))
    assert seen == [(8, False)] * 4 + [(4, False)] * 2 + [(2, False), (2, True)]


def test_without_object_labels_no_object_is_named(tiny, tmp_path):
    write_release(tmp_path, "damon/hot_dca_trainval.npz", 10, contact_label_objectwise=None)
    assert main([*fit(tmp_path, tmp_path / "run", tiny), "--max-steps", "1"]) == 0
    assert main(["export", str(tmp_path / "run"), "--out", str(tmp_path / "out")]) == 0
    assert Checkpoint.load(tmp_path / "out").objects == ("other",)


def test_the_vlm_variant_takes_a_step_on_cached_captions(tiny, tmp_path, monkeypatch):
    monkeypatch.setenv("CONTACT_PERCEPTION_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(text, "MOST_TOKENS", 4)
    whole = partial(text.AutoProcessor.from_pretrained, do_image_splitting=False)  # not 17 tiles
    monkeypatch.setattr(text.AutoProcessor, "from_pretrained", whole)
    # Ten rows with one picture between them, so the VLM has to run once.
    write_release(tmp_path, "damon/hot_dca_trainval.npz", 10)
    pictures = sorted(tmp_path.glob("datasets/*/imgname/*"))
    for picture in pictures:
        picture.write_bytes(pictures[0].read_bytes())
    small = "recipe.network.captioner={name: HuggingFaceTB/SmolVLM-256M-Instruct, revision: main}"
    assert (
        main([*fit(tmp_path, tmp_path / "run", [*tiny, small], "decodino-vlm"), "--max-steps", "1"])
        == 0
    )
    (cached,) = (tmp_path / "cache" / "captions").iterdir()
    source = load_config("decodino-vlm", [small]).recipe.network.captioner
    assert captions(source, pictures[:1]) == [cached.read_text()] != [""]
    moments = state(tmp_path / "run")["optimizer_states"][0]["state"].values()
    assert all(moment["exp_avg"].isfinite().all() for moment in moments)


def test_onboard_trains_on_damon_by_the_same_command(damon, smpl_file, tmp_path, photo):
    settings = [f"recipe.body_file={smpl_file}", "epochs=1"]
    assert main(fit(damon, tmp_path / "run", settings, "onboard")) == 0
    np.save(damon / "smpl_neutral_geodesic_dist.npy", np.full((6890, 6890), 0.25, np.float16))
    assert main(["test", str(tmp_path / "run"), "--data", str(damon)]) == 0
    assert "rhobin/f1" in json.loads((tmp_path / "run" / "metrics.json").read_text())
    assert main(["export", str(tmp_path / "run"), "--out", str(tmp_path / "out")]) == 0
    (person,) = Pipeline(weights=tmp_path / "out", device="cpu", backend="torch")(photo).people
    assert person.vertex_probability.shape == (6890,)
