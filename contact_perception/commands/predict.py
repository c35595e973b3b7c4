"""Run a model on pictures, folders and videos."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from tqdm import tqdm

from contact_perception.cli import model_options
from contact_perception.drawing.stages import draw_stages
from contact_perception.errors import InputError
from contact_perception.files import require_unused
from contact_perception.pipeline import Pipeline
from contact_perception.result_folder import ResultFolder
from contact_perception.sources.frames import Frame, count_frames, is_bag, list_files, read_file
from contact_perception.tracking.tracker import Tracker


def run(arguments: Namespace) -> int:
    require_unused(arguments.out)
    files = [file for path in arguments.inputs for file in list_files(path, bags=True)]
    pipeline = Pipeline(**model_options(arguments))
    pihot = pipeline.pihot if arguments.stages else None
    if arguments.stages and not pihot:
        raise InputError("--stages draws the stages of --model pihot")
    print(pipeline, file=sys.stderr)
    folder = ResultFolder(arguments.out, pipeline.info, arguments.pictures, arguments.meshes)
    done = failed = 0
    with tqdm(total=sum(map(count_frames, files)), unit="frame", disable=None) as progress:
        for file in files:
            tracker = Tracker(pipeline)  # a new one, so that nothing links two files
            try:
                for frame in (
                    _read_bag(file, arguments, progress) if is_bag(file) else read_file(file)
                ):
                    progress.update()
                    if isinstance(frame, InputError):
                        tqdm.write(f"error: {frame}", file=sys.stderr)
                        failed += 1
                        continue
                    findings, result = tracker.answer(frame, arguments.tracking)
                    stages = draw_stages(frame.rgb, findings, pihot) if pihot else None
                    folder.write(frame, result, stages)
                    done += 1
            finally:
                folder.write_events(str(file), tracker.interrupt())
    print(f"{done} frames in {arguments.out / 'results.jsonl'}; {failed} failed", file=sys.stderr)
    return 1 if failed else 0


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
