"""Picture files and compressed frames, as (height, width, 3) uint8 RGB."""

import io
import zlib
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from contact_perception.errors import InputError

MOST_PIXELS = 8192 * 8192
FORMATS = ("JPEG", "PNG", "BMP", "WEBP", "TIFF", "PPM")


def check_size(width: int, height: int) -> None:
    if not 0 < width * height <= MOST_PIXELS:
        raise InputError(f"{width}x{height} is outside the limits of 1 to {MOST_PIXELS:,} pixels")


def decode_picture(data: bytes | memoryview, upright: bool = True) -> np.ndarray:
    """Upright by its EXIF tag. Pillow knows the size before decoding, and refuses cut-off files."""
    try:
        image: Image.Image = Image.open(io.BytesIO(data), formats=FORMATS)
        check_size(*image.size)
        if upright:
            ImageOps.exif_transpose(image, in_place=True)
        if image.mode.startswith("I"):  # 16-bit grey, which `convert` would clip to white
            image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))
    except Image.UnidentifiedImageError as error:
        raise InputError(f"not a picture in one of the formats {', '.join(FORMATS)}") from error
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"cannot decode the picture: {error}") from error


def read_picture(path: str | Path, upright: bool = True) -> np.ndarray:
    try:
        return decode_picture(Path(path).read_bytes(), upright)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def write_picture(path: Path, pixels: np.ndarray) -> None:
    """RGB, or one channel, in the format of the suffix."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # For a PNG, run lengths are the quickest, and suit a mask.
    Image.fromarray(pixels).save(path, quality=95, compress_level=1, compress_type=zlib.Z_RLE)
