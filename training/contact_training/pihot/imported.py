"""Turn the authors' weights into a run, which `test` scores and `export` serves like any other."""

from pathlib import Path

import torch

from contact_perception.body.mesh import ANNY, Body
from contact_perception.files import atomic, require_unused
from contact_training import run
from contact_training.config import load_config
from contact_training.pihot import authors
from contact_training.pihot.lama import read_lama
from contact_training.pihot.module import PihotModule


def import_checkpoint(encoder: Path, decoder: Path, out: Path, overrides: list[str]) -> None:
    require_unused(out)
    config, body = load_config("pihot-authors", overrides), Body.load(ANNY)
    assert config.model == "pihot"
    module = PihotModule(config.recipe, body)
    authors.load_into(module.trainee.network, encoder, decoder)
    config.recipe = config.recipe.with_lama(read_lama(config.recipe.lama, config.recipe.network))
    with atomic(out) as draft:
        facts = {"format_version": run.FORMAT_VERSION, "imported": [encoder.name, decoder.name]}
        run.describe(draft, config, body, facts)
        # The files do not say how long they were trained, only that they were.
        torch.save({"state_dict": module.state_dict(), "global_step": 1}, draft / "best.ckpt")
