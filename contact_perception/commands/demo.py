"""Start the real nodes on this host only, and show what arrives on their topics."""

import os
import signal
import sys
from argparse import Namespace
from importlib.resources import files
from itertools import count
from pathlib import Path

from contact_perception.cli import model_options
from contact_perception.errors import InputError
from contact_perception.files import require_unused


def sample_photo() -> Path:
    """A man at his camera, by Lav Varshney (CC0), as scikit-image ships it."""
    return Path(str(files("skimage") / "data" / "camera.png"))


def run(arguments: Namespace) -> None:
    names = (Path("demo-output" if n == 1 else f"demo-output-{n}") for n in count(1))
    out = arguments.out or next(name for name in names if not name.exists())
    require_unused(out)
    try:
        from contact_perception.ros import demo, processes
    except ImportError as error:
        raise InputError(
            f"the demo needs ROS 2 and contact_msgs ({error}). Run scripts/setup or source your "
            "workspace; `contact-perception predict` works without ROS."
        ) from error
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # stop the nodes on the way out
    processes.stay_on_this_host(os.environ)
    source = arguments.input or str(sample_photo())
    print("Starting the nodes. The first start downloads and compiles the model.", file=sys.stderr)
    demo.show(source, model_options(arguments), arguments.frames, out)
    print(f"Pictures are in {out}/")
