"""Where each person in a picture touches the world, and what they touch."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from contact_perception.errors import InputError

if TYPE_CHECKING:
    from contact_perception.pipeline import Pipeline
    from contact_perception.positions import Depth
    from contact_perception.sources.pictures import read_picture
    from contact_perception.tracking.tracker import Tracker

__version__ = "0.1.0"
__all__ = ["Depth", "InputError", "Pipeline", "Tracker", "read_picture"]
_HOMES = {
    "Depth": "positions",
    "Pipeline": "pipeline",
    "Tracker": "tracking.tracker",
    "read_picture": "sources.pictures",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `--help` need not wait for OpenCV."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
