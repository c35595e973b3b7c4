"""The first scenes of a collection with their truth drawn on, to look at."""

import cv2
import numpy as np

from contact_perception.body.parts import PARTS
from contact_perception.drawing.overlay import tint
from contact_perception.drawing.style import COLOURS, DARK, write_lines
from contact_perception.sources.pictures import read_picture
from contact_training.render.layouts import Layouts

MOST, COLUMNS, TILE_WIDTH = 50, 5, 384


def draw_sheet(layouts: Layouts, count: int) -> np.ndarray:
    tiles = [_tile(layouts, index) for index in range(min(count, MOST))]
    tiles += [np.zeros_like(tiles[0])] * (-len(tiles) % COLUMNS)
    legend = np.full((16, COLUMNS * TILE_WIDTH, 3), DARK, np.uint8)
    for index, part in enumerate(PARTS):
        write_lines(
            legend, (index * legend.shape[1] // len(PARTS), 0), [(part, COLOURS[index + 1])]
        )
    rows = [np.hstack(tiles[start : start + COLUMNS]) for start in range(0, len(tiles), COLUMNS)]
    return np.vstack([legend, *rows])


def _tile(layouts: Layouts, index: int) -> np.ndarray:
    rgb = read_picture(layouts.hot_file("images", index, ".jpg"))
    picture = tint(rgb, read_picture(layouts.hot_file("annotations", index))[..., 0])
    size = TILE_WIDTH, round(TILE_WIDTH * rgb.shape[0] / rgb.shape[1])
    tile = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
    with np.load(layouts.record(index)) as record:
        activities = record["activity"][np.argsort(record["box"][:, 0])]  # from left to right
    write_lines(tile, (0, 0), [(f"{index}: {', '.join(activities) or 'nobody'}", None)])
    return tile
