import json
from pathlib import Path

import pytest

from contact_perception.commands.demo import sample_photo

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"
DATA = SHARED / "data"
NOBODY = sample_photo().with_name("coffee.png")
RENDER = ["render", "--count", "20", "--size", "224", "168", "--bag-seconds", "0.4"]

needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="../shared/data is absent")


def read_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]
