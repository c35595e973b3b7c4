"""HOT's scores, as its official code has them. All but AD-Acc pool the pixels of all pictures."""

import cv2
import numpy as np

from contact_perception.body.parts import PARTS

CLASSES = len(PARTS) + 1
COARSE = (60, 80)  # the rows and columns at which PIHOT's paper scores
# Contact regions of each part in HOT-Annotated: wIoU's weights, whatever the data.
REGIONS = np.array([
    1315, 1451, 3670, 1290, 1856, 9461, 1300, 1819, 11111,
    4447, 471, 2710, 1414, 11016, 2643, 1441, 10940,
])  # fmt: skip
TINY = 1e-10


def coarsen(labels: np.ndarray) -> np.ndarray:
    return cv2.resize(labels, (640, 480), interpolation=cv2.INTER_NEAREST)[::8, ::8]


class MaskScores:
    """Accuracies, precision and F1 are in percent, IoUs from 0 to 1."""

    def __init__(self) -> None:
        self._confusion = np.zeros((CLASSES, CLASSES), np.int64)  # truth by row
        self._ad_sum, self._ad_count = 0.0, 0

    def update(
        self, said: np.ndarray, truth: np.ndarray, people: np.ndarray | None = None
    ) -> float:
        """Part ids of one picture. AD-Acc needs `people`: how many people cover each pixel.

        Returns the share of the pixels in contact, said or true, that are wrong.
        """
        either = np.flatnonzero((said | truth) > 0)  # no score counts the rest
        pairs = truth.ravel()[either].astype(int) * CLASSES + said.ravel()[either]
        own = np.bincount(pairs, minlength=CLASSES**2).reshape(CLASSES, CLASSES)
        self._confusion += own
        if people is not None:
            free = people * (truth == 0)
            found = own[1:, 1:].sum() / (own[1:].sum() + 1e-6)
            self._ad_sum += found - free[said > 0].sum() / (free.sum() + 1e-6)
            self._ad_count += 1
        return float(own.sum() - own.trace()) / max(len(either), 1)

    def compute(self) -> dict[str, float]:
        confusion = self._confusion
        right, true = confusion.diagonal()[1:], confusion[1:].sum(1)
        said, said_on_contact = confusion[:, 1:].sum(0), confusion[1:, 1:].sum(0)
        iou = right / (true + said_on_contact - right + TINY)  # blind to false contact
        scores = {
            "sc_acc": 100 * right.sum() / (true.sum() + TINY),
            "c_acc": 100 * said_on_contact.sum() / (true.sum() + TINY),
            "miou": iou.mean(),
            "wiou": iou @ REGIONS / REGIONS.sum(),
            "precision": 100 * right.sum() / (said.sum() + TINY),
            "f1": 200 * right.sum() / (true.sum() + said.sum() + TINY),
            "unmasked_miou": (right / (true + said - right + TINY)).mean(),
        }
        if self._ad_count:
            scores["ad_acc"] = 100 * self._ad_sum / self._ad_count
        return {name: float(value) for name, value in scores.items()}
