"""Run a model on pictures, folders and videos."""

import sys
from argparse import Namespace

from tqdm import tqdm

from contact_perception.cli import model_options
from contact_perception.drawing.stages import draw_stages
from contact_perception.errors import InputError
from contact_perception.files import require_unused
from contact_perception.pipeline import Pipeline
from contact_perception.result_folder import ResultFolder
from contact_perception.sources.frames import count_frames, list_files, read_file


def run(arguments: Namespace) -> int:
    require_unused(arguments.out)
    files = [file for path in arguments.inputs for file in list_files(path)]
    pipeline = Pipeline(**model_options(arguments))
    pihot = pipeline.pihot if arguments.stages else None
    if arguments.stages and not pihot:
        raise InputError("--stages draws the stages of --model pihot")
    print(pipeline, file=sys.stderr)
    folder = ResultFolder(arguments.out, pipeline.info, arguments.pictures, arguments.meshes)
    frames = (frame for file in files for frame in read_file(file))
    done = failed = 0
    for frame in tqdm(frames, total=sum(map(count_frames, files)), unit="frame", disable=None):
        if isinstance(frame, InputError):
            tqdm.write(f"error: {frame}", file=sys.stderr)
            failed += 1
        else:
            findings = pipeline.sight(frame.rgb)
            stages = draw_stages(frame.rgb, findings, pihot) if pihot else None
            folder.write(frame, pipeline.interpret(findings, frame.rgb.shape), stages)
            done += 1
    print(f"{done} frames in {arguments.out / 'results.jsonl'}; {failed} failed", file=sys.stderr)
    return 1 if failed else 0
