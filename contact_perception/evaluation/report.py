"""One self-contained HTML page of an evaluation, or of several side by side."""

import json
import math
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, TemplateError

from contact_perception.body.parts import PARTS
from contact_perception.drawing.style import OBJECT_COLOURS
from contact_perception.errors import InputError
from contact_perception.files import atomic

FORMAT_VERSION = 1
HEADLINES = {
    ("parts", "part_f1"): "Part F1",
    ("parts", "object_f1"): "F1 with the right object",
    ("parts", "person_recall"): "People found",
    ("vertices", "f1"): "Vertex F1",
    ("mask", "f1"): "Mask F1, %",
    ("positions", "median_error_cm"): "Position error, cm",
    ("timing", "latency_median_ms"): "Median latency, ms",
    ("frames", "skipped"): "Frames skipped",
}


def write_report(folders: list[Path], path: Path) -> None:
    pages = Environment(
        loader=PackageLoader("contact_perception.evaluation", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {"number": number, "ticks": _ticks}
    try:
        runs = [_load(folder) for folder in folders]
        things = sorted({span["object"] for run in runs for span in run["timeline"]})
        colours = {
            name: "#" + OBJECT_COLOURS[n % len(OBJECT_COLOURS)].tobytes().hex()
            for n, name in enumerate(things)
        }
        page = pages.get_template("report.html").render(
            runs=runs, headlines=HEADLINES, colours=colours, parts=PARTS
        )
    except (ValueError, KeyError, TypeError, TemplateError) as error:
        raise InputError(f"{' or '.join(map(str, folders))} is damaged: {error!r}") from error
    with atomic(path) as draft:
        draft.write_text(page, "utf-8", errors="replace")  # a file's name need not be UTF-8


def number(value: float | None) -> str:
    if value is None:
        return "\N{EN DASH}"
    return f"{value:,}" if isinstance(value, int) else f"{value:.{3 if abs(value) <= 1 else 1}f}"


def _ticks(most: float) -> list[float]:
    """Round numbers from 0 to at least `most`."""
    most = max(most, 1e-3)
    power = 10 ** math.floor(math.log10(most / 5))
    step = next(power * n for n in (1, 2, 5, 10) if most / (power * n) <= 6)
    return [round(step * n, 6) for n in range(math.ceil(most / step) + 1)]


def _load(folder: Path) -> dict[str, Any]:
    metrics, details = (
        json.loads((folder / f"{n}.json").read_bytes()) for n in ("metrics", "details")
    )
    if metrics["format_version"] != FORMAT_VERSION:
        raise InputError(
            f"{folder} has format {metrics['format_version']}: upgrade contact_perception"
        )
    return metrics | details | {"name": folder.resolve().name}
