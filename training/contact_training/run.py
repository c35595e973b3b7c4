"""A training run: a folder with its resolved config, checkpoints, curves and scores."""

import json
from pathlib import Path
from typing import Any

import torch
import yaml
from lightning import Callback, Trainer, seed_everything
from lightning.pytorch.callbacks import ModelCheckpoint, TQDMProgressBar
from lightning.pytorch.loggers import TensorBoardLogger

from contact_perception.errors import InputError
from contact_perception.files import atomic, require_unused
from contact_training.anny_body import anny_body, load_anny
from contact_training.config import Config, load_config
from contact_training.onboard.data import OnboardData
from contact_training.onboard.module import OnboardModule
from contact_training.resume import SeedEachStep, Stream, WholeCheckpoints


def fit(config: Config, data: Path, run: Path, max_steps: int | None) -> None:
    """Train, or resume if `run` holds a run of the same config."""
    saved = run / "config.yaml"
    if not saved.exists():
        require_unused(run)
    elif _saved_config(run) != config:
        raise InputError(f"{run} holds a run with another config: choose another --out")
    module = _module(config)
    source = OnboardData(module, data, config.seed)

    keep: dict[str, Any] = {"dirpath": run, "enable_version_counter": False}
    callbacks: list[Callback] = [
        ModelCheckpoint(filename="last", every_n_train_steps=config.checkpoint_every, **keep),
        SeedEachStep(config.seed),
        TQDMProgressBar(refresh_rate=10),
    ]
    if module.monitor:
        callbacks.append(
            ModelCheckpoint(filename="best", monitor=module.monitor, mode="max", **keep)
        )
    trainer = _trainer(config, callbacks=callbacks, logger=TensorBoardLogger(run, "", "tb"))
    with atomic(saved) as draft:
        draft.write_text(yaml.safe_dump(config.model_dump(mode="json"), sort_keys=False))
    batches = [batch for epoch in range(config.epochs) for batch in source.batches(epoch)]
    steps = len(batches) // (trainer.world_size * trainer.accumulate_grad_batches)
    trainer.fit_loop.epoch_loop.max_steps = min(steps, max_steps or steps)

    last = run / "last.ckpt"
    loaders = source.train_loader(Stream(batches, trainer)), source.val_loader()
    trainer.fit(module, *loaders, ckpt_path=last if last.exists() else None)
    trainer.save_checkpoint(last, weights_only=False)  # with the optimiser, to go on from


def score(run: Path, data: Path) -> dict[str, float]:
    config, module, _ = _restore(run)
    alone = {"devices": 1, "num_nodes": 1, "strategy": "auto", "enable_checkpointing": False}
    trainer = _trainer(config, logger=False, **alone)
    loader = OnboardData(module, data, config.seed).test_loader()
    (logged,) = trainer.validate(module, loader, verbose=False)
    scores = {name.removeprefix("val/"): round(value, 4) for name, value in logged.items()}
    with atomic(run / "metrics.json") as draft:
        draft.write_text(json.dumps(scores, indent=1) + "\n")
    return scores


def export(run: Path, out: Path) -> None:
    require_unused(out)
    _, module, steps = _restore(run)
    module.export(steps).save(out)


def _module(config: Config) -> OnboardModule:
    seed_everything(config.seed, verbose=False)
    return OnboardModule(config.recipe, anny_body(load_anny()))


def _trainer(config: Config, **overrides: Any) -> Trainer:
    # `Stream` has no epochs, and deals the batches to the processes itself.
    fixed = {"max_epochs": -1, "check_val_every_n_epoch": None, "use_distributed_sampler": False}
    defaults = {"num_sanity_val_steps": 0, "enable_model_summary": False, "log_every_n_steps": 10}
    options: Any = defaults | config.trainer | fixed | overrides
    try:
        return Trainer(**options, plugins=WholeCheckpoints())
    except (TypeError, ValueError) as error:
        raise InputError(f"the config's `trainer` section is not valid: {error}") from error


def _saved_config(run: Path) -> Config:
    return load_config(str(run / "config.yaml"), [])


def _restore(run: Path) -> tuple[Config, OnboardModule, int]:
    """The run's best weights if it keeps any, otherwise its last."""
    saved = [path for path in (run / "best.ckpt", run / "last.ckpt") if path.exists()]
    if not saved:
        raise InputError(f"{run} holds no checkpoint: give the --out folder of `contact-train fit`")
    config = _saved_config(run)
    module = _module(config)
    state = torch.load(saved[0], map_location="cpu", weights_only=True)
    module.load_state_dict(state["state_dict"])
    return config, module, state["global_step"]
