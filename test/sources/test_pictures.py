import io

import numpy as np
import pytest
from PIL import Image

from contact_perception import InputError
from contact_perception.sources.pictures import decode_picture

RGB = np.random.default_rng(0).integers(0, 256, (6, 8, 3), np.uint8)


def saved(image, kind="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


@pytest.mark.parametrize("kind", ["PNG", "BMP", "TIFF", "PPM"])
def test_lossless_formats_give_the_same_pixels(kind):
    assert (decode_picture(saved(Image.fromarray(RGB), kind)) == RGB).all()


def test_exif_rotation_is_applied():
    exif = Image.Exif()
    exif[0x0112] = 6  # to be turned clockwise
    assert (decode_picture(saved(Image.fromarray(np.rot90(RGB)), exif=exif)) == RGB).all()


@pytest.mark.parametrize("mode", ["RGBA", "CMYK"])
def test_other_colour_modes(mode):
    assert (decode_picture(saved(Image.fromarray(RGB).convert(mode), "TIFF")) == RGB).all()


def test_sixteen_bit_grey_is_scaled_not_clipped():
    deep = Image.fromarray(RGB[..., 0].astype(np.uint16) * 257)
    assert (decode_picture(saved(deep)) == RGB[..., :1]).all()


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
def test_a_cut_off_file_is_refused(photo, kind):
    data = saved(Image.fromarray(photo), kind)
    with pytest.raises(InputError, match="truncated"):
        decode_picture(data[: len(data) // 2])


def test_an_oversized_picture_is_refused():
    with pytest.raises(InputError, match="9000x9000 is outside the limits"):
        decode_picture(saved(Image.new("1", (9000, 9000))))
