"""PIHOT's stages for one frame, on one sheet."""

from typing import TYPE_CHECKING

import cv2
import numpy as np

from contact_perception.canvas import canvas_shape
from contact_perception.drawing.overlay import tint
from contact_perception.drawing.style import write_lines
from contact_perception.models.pihot.inpainting import paste, silhouettes
from contact_perception.models.preprocess import resize
from contact_perception.models.sighting import Findings

if TYPE_CHECKING:
    from contact_perception.models.pihot.model import PihotModel


def draw_stages(rgb: np.ndarray, findings: Findings, model: "PihotModel") -> np.ndarray:
    from contact_perception.models.pihot.depth import depth_difference

    assert findings.mask is not None
    size, hole = canvas_shape(rgb.shape), model.hole(rgb, findings.people)
    small = resize(rgb, size)

    def heat(values: np.ndarray) -> np.ndarray:
        grey = resize((255 * values).astype(np.uint8), size)
        return cv2.cvtColor(cv2.applyColorMap(grey, cv2.COLORMAP_INFERNO), cv2.COLOR_BGR2RGB)

    people = resize(hole, size) + resize(silhouettes(findings.people), size)
    tiles = {"people, dilated": tint(small, people)}
    if model.config.inpaints and hole.any():
        fill = model.priors.fill(rgb, hole)
        tiles[f"inpainted by {model.config.stages.inpainter}"] = paste(small, hole, fill)
        if model.config.measures_depth:
            depths = model.priors.depths(rgb, hole, fill)
            near, far = depths.min(), depths.max()
            nearness = (far - depths) / (far - near + 1e-6)
            tiles[f"depth, {near:.1f} to {far:.1f} m"] = heat(nearness[0])
            tiles["depth without the people"] = heat(nearness[1])
            tiles["difference d_s"] = heat(depth_difference(*depths))
    tiles["contact"] = tint(small, findings.mask)
    for title, tile in tiles.items():
        write_lines(tile, (0, 0), [(title, None)])
    row = list(tiles.values())
    return np.vstack([np.hstack(row[start : start + 3]) for start in range(0, len(row), 3)])
