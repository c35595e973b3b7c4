"""Colours and text."""

from collections.abc import Sequence

import cv2
import numpy as np

_HEX = (
    "000000 e6194b ffe119 9a6324 aaffc3 808000 3cb44b dcbeff 000075 4363d8 "
    "f58231 800000 469990 bfef45 42d4f4 911eb4 fabed4 f032e6"
)
# Indexed by HOT part id; also the palette of anything else that needs telling apart.
COLOURS = np.frombuffer(bytes.fromhex(_HEX), np.uint8).reshape(-1, 3)
OBJECT_COLOURS = COLOURS[[9, 1, 6, 10, 15, 14, 17, 2, 3, 12, 11, 5, 8, 13, 16, 4, 7]]
LINE = 15  # pixels
WHITE, DARK = (255, 255, 255), (32, 32, 32)


def write_lines(
    picture: np.ndarray,
    corner: tuple[int, int],
    lines: Sequence[tuple[str, np.ndarray | None]],
) -> None:
    """Lines of text on dark strips, each after a swatch of its colour if it has one."""
    x, top = corner
    font, size, line = cv2.FONT_HERSHEY_SIMPLEX, 0.4, LINE
    for number, (text, colour) in enumerate(lines):
        y, indent = top + number * line, 2 if colour is None else line + 2
        width = cv2.getTextSize(text, font, size, 1)[0][0]
        cv2.rectangle(picture, (x, y), (x + indent + width + 3, y + line), DARK, cv2.FILLED)
        if colour is not None:
            cv2.rectangle(
                picture, (x + 2, y + 2), (x + line - 2, y + line - 2), colour.tolist(), -1
            )
        cv2.putText(
            picture, text, (x + indent, y + line * 3 // 4), font, size, WHITE, 1, cv2.LINE_AA
        )
