"""The NumPy steps between and after the onboard model's two stages."""

from collections.abc import Callable

import numpy as np

from contact_perception.boxes import overlaps
from contact_perception.models.onboard.config import MARGIN
from contact_perception.models.sighting import Sighting

MOST_PEOPLE = 64
SAME_PERSON_IOU = 0.5
VOTING_IOU = 0.6
VOTING_SCORE = 0.225  # fixed, so that the threshold decides who is reported but not their box

Stage = Callable[..., tuple[np.ndarray, ...]]


def find_people(
    scores: np.ndarray, boxes: np.ndarray, least: float
) -> tuple[np.ndarray, np.ndarray]:
    """Scores and boxes after non-maximum suppression; boxes that agree vote on the corners."""
    order = np.argsort(-scores, kind="stable")[
        : np.count_nonzero(scores >= min(least, VOTING_SCORE))
    ]
    scores, boxes = scores[order], boxes[order].clip(0, 1)
    iou = overlaps(boxes, boxes)
    kept: list[int] = []
    for index in np.flatnonzero(scores >= least).tolist():
        if len(kept) < MOST_PEOPLE and not (iou[index, kept] > SAME_PERSON_IOU).any():
            kept.append(index)
    votes = (iou[kept] > VOTING_IOU) * scores**2
    return scores[kept], (votes @ boxes / votes.sum(1, keepdims=True)).astype(np.float32)


def sight(frame: tuple[np.ndarray, ...], people_stage: Stage, least: float) -> list[Sighting]:
    """Finish the frame stage's output for one picture."""
    cell_scores, cell_boxes, streams = frame
    scores, boxes = find_people(cell_scores[0], cell_boxes[0], least)
    return describe(streams, people_stage, scores, boxes) if len(boxes) else []


def describe(
    streams: np.ndarray, people_stage: Stage, scores: np.ndarray, boxes: np.ndarray
) -> list[Sighting]:
    probability, objects, in_view, outline, where = people_stage(streams, boxes)
    margin = MARGIN * (boxes[:, 2:] - boxes[:, :2])
    regions = boxes + np.c_[-margin, margin]
    columns = boxes, scores.tolist(), probability, objects, in_view, regions, outline, where
    return [Sighting(*row) for row in zip(*columns, strict=True)]
