"""Run a model on pictures, folders and videos."""

import sys
from argparse import Namespace
from collections.abc import Generator, Iterator
from dataclasses import replace
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from tqdm import tqdm

from contact_perception.ahead import ahead
from contact_perception.cli import model_options
from contact_perception.drawing.stages import draw_stages
from contact_perception.errors import InputError
from contact_perception.files import require_unused
from contact_perception.memory import reuse_frame_memory
from contact_perception.models.sighting import Findings
from contact_perception.pipeline import Pipeline
from contact_perception.result_folder import ResultFolder
from contact_perception.sources.frames import Frame, count_frames, is_bag, list_files, read_file
from contact_perception.tracking.tracker import Tracker, doubt_at

BATCH_BYTES = 200e6  # of pixels; a few batches are in memory at a time

Item = tuple[int, Frame | InputError]  # with the number of its file


def run(arguments: Namespace) -> int:
    require_unused(arguments.out)
    files = [file for path in arguments.inputs for file in list_files(path, bags=True)]
    pipeline = Pipeline(**model_options(arguments), throughput=not arguments.stages)
    pihot = pipeline.pihot if arguments.stages else None
    if arguments.stages and not pihot:
        raise InputError("--stages draws the stages of --model pihot")
    reuse_frame_memory()
    print(pipeline, file=sys.stderr)
    folder = ResultFolder(arguments.out, pipeline.info, arguments.pictures, arguments.meshes)
    done = failed = 0
    with tqdm(total=sum(map(count_frames, files)), unit="frame", disable=None) as progress:
        batches = _batches(_read(files, arguments, progress), pipeline.batch_size)
        # Reading, the model and writing each get a thread. But drawing the stages runs the model.
        seen = _sight(pipeline, ahead(batches), arguments.tracking)
        rows = chain.from_iterable(seen if pihot else ahead(seen))
        for number, own in groupby(rows, key=itemgetter(0)):
            tracker = Tracker(pipeline)  # a new one, so that nothing links two files
            try:
                for _, frame, findings in own:
                    progress.update()
                    if isinstance(frame, InputError):
                        tqdm.write(f"error: {frame}", file=sys.stderr)
                        failed += 1
                        continue
                    result = tracker.follow(
                        findings,
                        frame.rgb.shape,
                        frame.time if arguments.tracking else None,
                        frame.depth,
                    )
                    stages = draw_stages(frame.rgb, findings, pihot) if pihot else None
                    folder.write(frame, result, stages)
                    done += 1
            finally:
                folder.write_events(str(files[number]), tracker.interrupt())
    print(f"{done} frames in {arguments.out / 'results.jsonl'}; {failed} failed", file=sys.stderr)
    return 1 if failed else 0


def _read(files: list[Path], arguments: Namespace, progress: Any) -> Iterator[Item]:
    for number, file in enumerate(files):
        for frame in _read_bag(file, arguments, progress) if is_bag(file) else read_file(file):
            yield number, frame


def _batches(items: Iterator[Item], most: int) -> Generator[list[Item], None, None]:
    batch: list[Item] = []
    for item in items:
        batch.append(item)
        size = sum(frame.rgb.nbytes for _, frame in batch if isinstance(frame, Frame))
        if len(batch) == most or size >= BATCH_BYTES:
            yield batch
            batch = []
    yield batch


def _sight(
    pipeline: Pipeline, batches: Iterator[list[Item]], tracking: bool
) -> Generator[list[tuple[int, Frame | InputError, Findings]], None, None]:
    for batch in batches:
        frames = [frame for _, frame in batch if isinstance(frame, Frame)]
        doubts = [doubt_at(frame.time if tracking else None) for frame in frames]
        seen = iter(pipeline.sight_all([frame.rgb for frame in frames], doubts))
        yield [(n, f, next(seen) if isinstance(f, Frame) else Findings([])) for n, f in batch]


def _read_bag(path: Path, arguments: Namespace, progress: Any) -> Iterator[Frame | InputError]:
    from contact_perception.bags.camera import BagCamera
    from contact_perception.bags.recording import Recording

    try:
        with Recording(path) as bag:
            camera = BagCamera(
                bag, arguments.image_topic, arguments.depth_topic, arguments.camera_info_topic
            )
            progress.total += len(camera) - 1
            for frame in camera.frames():
                yield (
                    replace(frame, time=None)
                    if camera.packed and isinstance(frame, Frame)
                    else frame
                )
            yield from (InputError(f"{path}: {problem}") for problem in bag.problems)
            for reason, count in camera.without_depth.items():
                tqdm.write(f"{path}: {count} frames have no positions: {reason}", file=sys.stderr)
    except InputError as error:
        yield error
