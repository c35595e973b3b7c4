"""Fit a picture to the encoder; training and serving share this path."""

import math

import cv2
import numpy as np

PATCH = 14
# Rows and columns of patches: about the same work for every shape of picture.
GRIDS = ((18, 32), (20, 28), (24, 24), (28, 20), (32, 18))


def nearest_grid(height: float, width: float) -> tuple[int, int]:
    return min(GRIDS, key=lambda grid: abs(math.log(grid[0] * width / (grid[1] * height))))


def stretch(rgb: np.ndarray, size: int) -> np.ndarray:
    """To a square, bilinearly, as DecoDINO's authors do."""
    return cv2.resize(rgb, (size, size))


def fit_to_grid(rgb: np.ndarray) -> np.ndarray:
    """Stretch a picture to the grid nearest its shape, so that no patch is spent on padding."""
    rows, columns = nearest_grid(*rgb.shape[:2])
    return resize(rgb, (rows * PATCH, columns * PATCH))


def resize(pixels: np.ndarray, size: tuple[int, ...]) -> np.ndarray:
    """To this height and width."""
    height, width = size
    # Halving averages every pixel, and is several times faster than INTER_AREA at other ratios.
    while pixels.shape[0] >= 2 * height and pixels.shape[1] >= 2 * width:
        pixels = cv2.resize(pixels, (pixels.shape[1] // 2, pixels.shape[0] // 2))
    return cv2.resize(pixels, (width, height))
