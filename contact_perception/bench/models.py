"""Each model through `Pipeline`, and the baselines. Each function wants a process of its own."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from contact_perception.bench.scenes import CASES, USUAL, find_exactly, scene
from contact_perception.bench.timing import Row, age, measure
from contact_perception.models.checkpoint import SHIPPED, Checkpoint
from contact_perception.pipeline import Pipeline

PAPER_CASES = [USUAL, ("VGA", 0), ("VGA", 10), ("1080p", 1), ("4K", 1)]


@dataclass(frozen=True)
class Options:
    model: dict[str, Any]  # `Pipeline`'s arguments
    seconds: float  # for each row
    offline: bool = False  # the shipped weights' encoder is random too

    def hub(self) -> AbstractContextManager[None]:
        from contact_perception.bench.untrained import random_hub

        encoder = Checkpoint.load(SHIPPED / "onboard").encoder.name
        return random_hub() if self.offline else random_hub(encoder)


def python(options: Options) -> list[Row]:
    with options.hub() if options.offline else nullcontext():
        pipeline = Pipeline(**options.model)
    pipeline(scene(*USUAL))
    started, rows = age(), _rows(pipeline, CASES, options.seconds)
    if (count := pipeline.batch_size) > 1:
        find_exactly(pipeline, rgb := scene(*USUAL), USUAL[1])
        row, pictures = (
            Row(f"{rows[0].name}, batches of {count}", *USUAL),
            [rgb.copy() for _ in range(count)],
        )
        rows.append(measure(row, partial(all_outputs, pipeline, pictures), options.seconds, count))
    return [replace(rows[0], start_s=started), *rows[1:]]


def paper(model: str, options: Options) -> list[Row]:
    from contact_perception.bench.untrained import weights_of

    with options.hub(), weights_of(model) as weights:
        pipeline = Pipeline(model=model, weights=weights, device=options.model["device"])
    return _rows(pipeline, PAPER_CASES if "," not in model else [USUAL], options.seconds)


def baseline(model: str, options: Options) -> list[Row]:
    from contact_perception.bench import baselines

    rgb, device = scene(*USUAL), options.model["device"]
    with options.hub():
        person = Pipeline(device=device).detector([rgb], [1e-6])[0][0]
        answer = getattr(baselines, model)(device)
    return [
        measure(
            Row(f"{model}: eager float32", *USUAL), partial(answer, rgb, person), options.seconds
        )
    ]


def _rows(pipeline: Pipeline, cases: Sequence[tuple[str, int]], seconds: float) -> list[Row]:
    rows = []
    for size, people in cases:
        find_exactly(pipeline, rgb := scene(size, people), people)
        row = Row(f"{pipeline.model}: {pipeline.backend}", size, people)
        rows.append(measure(row, partial(all_outputs, pipeline, [rgb]), seconds))
    return rows


def all_outputs(pipeline: Pipeline, pictures: list[np.ndarray]) -> Any:
    return [result.mask for result in pipeline.batch(pictures)]
