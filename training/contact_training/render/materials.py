"""Two colours mixed by a solid pattern, so that no surface needs a picture or a UV map."""

import colorsys
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter

CELLS = 64  # along each side of a pattern, which repeats
PATTERNS = ("clouds", "grain", "spots", "stripes", "checks", "tiles", "planks", "bricks")
CLOTH = ("clouds", "clouds", "clouds", "spots", "stripes", "checks")


@dataclass(frozen=True, eq=False)
class Material:
    first: np.ndarray  # linear RGB
    second: np.ndarray
    pattern: str
    period: float  # metres


@cache
def patterns() -> np.ndarray:
    """(len(PATTERNS), CELLS, CELLS, CELLS), from 0 to 1."""
    random = np.random.default_rng(0)

    def noise(*widths: float) -> np.ndarray:
        smooth = gaussian_filter(random.normal(size=(CELLS,) * 3), widths, mode="wrap")
        return smooth / smooth.std()

    x, y, z = np.indices((CELLS,) * 3)
    clouds = 0.5 + 0.17 * noise(5, 5, 5) + 0.1 * noise(1, 1, 1)
    grain = 0.5 + 0.25 * noise(8, 0.6, 0.6)
    boards = random.random((8, 2))[y // 8, (x + y // 8 * 23) // 32 % 2]
    mortar = (z % 8 == 4) | ((x + y + z // 8 * 8) % 16 == 3)
    made = {
        "clouds": clouds,
        "grain": grain,
        "spots": noise(2, 2, 2) > 0.5,
        "stripes": z // 8 % 2,
        "checks": (x // 16 % 2 + y // 16 % 2 + z // 16 % 2) / 3,
        "tiles": np.where((x % 32 == 9) | (y % 32 == 9), 1, 0.4 * clouds),
        "planks": 0.6 * boards + 0.4 * grain,
        "bricks": np.where(mortar, 1, 0.5 * clouds),
    }
    return np.stack([made[name] for name in PATTERNS]).clip(0, 1).astype(np.float32)


def colour(random: Generator, light: tuple[float, float] = (0.12, 0.95)) -> np.ndarray:
    """Mostly muted, as real things are."""
    hue, saturation, value = random.random(), 0.85 * random.random() ** 2.5, random.uniform(*light)
    return np.array(colorsys.hsv_to_rgb(hue, saturation, value)) ** 2.2


def paint(
    random: Generator,
    choices: tuple[str, ...] = CLOTH,
    period: float = 0.3,
    light: tuple[float, float] = (0.12, 0.95),
) -> Material:
    first, pattern = colour(random, light), str(random.choice(choices))
    contrast = random.uniform(0, 0.25 if pattern == "clouds" else 0.8)
    second = (1 - contrast) * first * random.uniform(0.5, 1) + contrast * colour(random)
    return Material(first, second, pattern, period * random.uniform(0.6, 1.6))


def wood(random: Generator, pattern: str = "grain", period: float = 0.6) -> Material:
    hue, saturation, value = random.uniform([0.04, 0.3, 0.3], [0.11, 0.7, 0.85])
    first = np.array(colorsys.hsv_to_rgb(hue, saturation, value)) ** 2.2
    return Material(first, first * random.uniform(0.35, 0.75), pattern, period)


def hard(random: Generator) -> Material:
    return wood(random) if random.random() < 0.6 else paint(random, ("clouds",))
