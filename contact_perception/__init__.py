"""Where each person in a picture touches the world, and what they touch."""

from typing import TYPE_CHECKING, Any

from contact_perception.errors import InputError

if TYPE_CHECKING:
    from contact_perception.pipeline import Pipeline
    from contact_perception.sources.pictures import read_picture

__version__ = "0.1.0"
__all__ = ["InputError", "Pipeline", "read_picture"]


def __getattr__(name: str) -> Any:
    """Import on first use, so that `--help` need not wait for OpenCV."""
    if name == "Pipeline":
        from contact_perception.pipeline import Pipeline

        return Pipeline
    if name == "read_picture":
        from contact_perception.sources.pictures import read_picture

        return read_picture
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
