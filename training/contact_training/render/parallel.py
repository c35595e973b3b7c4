"""Work on every core, in order and with only a few results waiting."""

import os
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import cv2
from torch.utils.data import DataLoader
from tqdm import tqdm

Result = TypeVar("Result")


def in_parallel(work: Callable[[int], Result], items: Sequence[int], what: str) -> Iterator[Result]:
    """PyTorch's loader, because its workers notice when the parent is killed, and the reverse."""
    loader: DataLoader[Any] = DataLoader(
        items,  # type: ignore[arg-type]
        batch_size=None,
        collate_fn=work,  # type: ignore[arg-type]
        num_workers=max(1, min(len(items), len(os.sched_getaffinity(0)))),
        multiprocessing_context="fork",  # shares the loaded body model
        worker_init_fn=lambda _: cv2.setNumThreads(0),
    )
    yield from tqdm(loader, desc=what, disable=None)
