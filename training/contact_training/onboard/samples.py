"""Training samples for the onboard model: a view's tokens and every target."""

from collections import defaultdict
from collections.abc import Sequence

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.utils.data import Dataset

from contact_perception import boxes
from contact_perception.body.mesh import Body
from contact_perception.body.parts import MIRRORED_ID, PART_ID, PARTS, mirrored
from contact_perception.models.onboard.config import MAP, MARGIN
from contact_perception.models.preprocess import nearest_grid, resize
from contact_perception.objects import OBJECTS
from contact_training.coco import limbs
from contact_training.coco.patches import patch, side_touched
from contact_training.coco.photos import POSTURES, Human, Photo
from contact_training.coco.views import View
from contact_training.onboard.tokens import TokenCache

IGNORE = -1  # a target that no loss reads
MIRROR = MIRRORED_ID[1:].astype(int) - 1
MOST_PEOPLE = 5  # whose contact is learned in one view
LEAST_CELLS = 3.5  # along a person's longer side, for their parts to be worth learning
JITTER = 0.07  # of a box's sides: about the detector's own error
DIFFERENCE_SIDE = 32  # about a cell to a pixel, so that each is a mean

Sample = dict[str, Tensor]
Key = tuple[int, int, int]  # photo, view number, seed of the box jitter


def grid_of(view: View) -> tuple[int, int]:
    width, height = view.window[2:] - view.window[:2]
    return nearest_grid(height, width)


def cell_centres(rows: int, columns: int) -> np.ndarray:
    """(rows, columns, 2) as x and y in 0..1."""
    x, y = (np.arange(columns) + 0.5) / columns, (np.arange(rows) + 0.5) / rows
    return np.stack(np.meshgrid(x, y), axis=-1)


class Samples(Dataset[Sample]):
    def __init__(self, photos: list[Photo], tokens: TokenCache, body: Body) -> None:
        self.photos, self.tokens, self.body = photos, tokens, body
        self._capsules = {
            id(h): h.capsules or limbs.capsules(h) for photo in photos for h in photo.humans
        }

    def __getitem__(self, key: Key) -> Sample:
        index, number, _ = key
        random = np.random.default_rng(key)
        view = View.of(self.photos[index], number)
        rows, columns = grid_of(view)
        cells = cell_centres(rows, columns).reshape(-1, 1, 2)

        def covers(box: np.ndarray) -> np.ndarray:
            return np.any(((cells >= box[..., :2]) & (cells <= box[..., 2:])).all(-1), axis=-1)

        things = np.zeros((rows * columns, len(OBJECTS)), bool)
        half_cell = np.array([-1 / columns, -1 / rows, 1 / columns, 1 / rows]) / 2
        for name, box in view.photo.things:
            things[:, OBJECTS.index(name)] |= covers(view.box(box) + half_cell / 2)

        found, unsure = [], [view.box(crowd) for crowd in view.photo.crowds]
        people: list[dict[str, np.ndarray]] = []
        for human in sorted(view.photo.humans, key=lambda human: human.label is None):
            whole = view.box(human.box)
            box = whole.clip(0, 1)
            if boxes.area(box) < 0.2 * boxes.area(whole) or not covers(box).any():
                unsure.append(box)  # a sliver, or smaller than a cell: neither person nor backdrop
                continue
            found.append(box)
            large = ((box[2:] - box[:2]) * [columns, rows]).max() >= LEAST_CELLS
            annotated = human.label or np.isfinite(human.keypoints[:, 0]).sum() >= 4
            if large and annotated and len(people) < MOST_PEOPLE:
                noise = JITTER * random.normal(size=4).clip(-2.5, 2.5)
                shaken = (box + noise * np.tile(box[2:] - box[:2], 2)).clip(0, 1)
                people.append(self._person(view, human, shaken))

        sample = {
            "things": things,
            "found": np.array(found, np.float32).reshape(-1, 4),
            "unsure": covers(np.array(unsure).reshape(-1, 4)),
            "difference": _difference(view, rows, columns),
            **{name: np.stack([person[name] for person in people]) for name in (people or [{}])[0]},
        }
        tokens = {"tokens": self.tokens.load(view)}
        if view.emptied:
            tokens["emptied"] = self.tokens.load(view.emptied)
        return tokens | {name: torch.tensor(array) for name, array in sample.items()}

    def _person(self, view: View, human: Human, box: np.ndarray) -> dict[str, np.ndarray]:
        size = box[2:] - box[:2]
        region = box[:2] + size * (cell_centres(*MAP) * (1 + 2 * MARGIN) - MARGIN)
        pixels = view.pixels(region)
        ends, radii = self._capsules[id(human)]
        centres = ends.mean(1)
        in_frame = (abs(view.points(centres) - 0.5) <= 0.5).all(-1)
        cut_off = np.isfinite(centres[:, 0]) & ~in_frame

        spread = np.maximum(abs(pixels[1, 1] - pixels[0, 0]), 0.4 * radii[:, None])[:, None, None]
        heat = np.exp(-0.5 * (((pixels - centres[:, None, None]) / spread) ** 2).sum(-1))
        located = in_frame & (heat.max((1, 2)) > 0.5)
        location = np.where(located[:, None, None], heat, 0)
        location /= location.sum((1, 2), keepdims=True).clip(1e-9)

        order = MIRROR if view.flipped else np.arange(len(PARTS))
        touching, in_view, objects = np.full((3, len(PARTS)), IGNORE)
        patches = [np.full(count, IGNORE, np.int8) for count in self.body.part_sizes]
        mask = np.full(MAP, IGNORE)
        outline = limbs.silhouette(human, pixels) if human.outline else np.full(MAP, IGNORE)
        if label := human.label:
            for index, part in enumerate(PARTS[i] for i in order):
                # A crop hides what the labeller saw; only for hands and feet is that a verdict.
                hidden = part in label.unknown or cut_off[order[index]]
                if not hidden or part in label.unknown or part.endswith(("hand", "foot")):
                    in_view[index] = not hidden
                if not hidden:
                    touching[index] = part in label.contact
                if touching[index] == 1:
                    objects[index] = OBJECTS.index(label.contact[part])
                    patches[index] = self._patch(view, human, PARTS[index]).astype(np.int8)
        if human.raster:
            ids, outline = human.raster.at(pixels)
            mask, outline = np.r_[0, order + 1][ids], outline.astype(int)
        elif label:
            mask = np.r_[0, order + 1][limbs.contact_mask(view.photo, human, pixels, ends, radii)]
        beyond = (abs(region - 0.5) > 0.5).any(-1)
        return {
            "box": box.astype(np.float32),
            "location": location[order].astype(np.float32),
            "touching": touching,
            "in_view": in_view,
            "objects": objects,
            "patch": np.concatenate(patches),
            "mask": np.where(beyond, IGNORE, mask),
            "outline": np.where(beyond, IGNORE, outline),
            "posture": np.array(
                POSTURES.index(label.posture) if label and not human.raster else IGNORE
            ),
        }

    def _patch(self, view: View, human: Human, part: str) -> np.ndarray:
        """Which of a touching part's vertices touch, for the part that the view shows it as."""
        if human.vertices is not None:
            vertices = human.vertices[self.body.mirror] if view.flipped else human.vertices
            return vertices[self.body.parts == PART_ID[part]]
        assert human.label is not None
        thing = human.label.contact[mirrored(part) if view.flipped else part]
        return patch(self.body, part, side_touched(part, human.label.posture, thing))


def _difference(view: View, rows: int, columns: int) -> np.ndarray:
    """d_s in each cell."""
    if not view.photo.priors:
        return np.full((rows, columns), IGNORE, np.float32)
    small = resize(view.photo.priors().difference, (DIFFERENCE_SIDE,) * 2).astype(np.float32) / 255
    at = view.pixels(cell_centres(rows, columns)) / [view.photo.width, view.photo.height]
    x, y = (at * DIFFERENCE_SIDE - 0.5).astype(np.float32).transpose(2, 0, 1)
    return cv2.remap(small, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE) * (
        abs(at - 0.5) < 0.5
    ).all(-1)


def collate(samples: list[Sample]) -> Sample:
    """Stack the frames, and list all their people with the `frame` that each is in."""
    batch = {
        name: torch.stack([s[name] for s in samples])
        for name in ("tokens", "things", "unsure", "difference")
    }
    batch["found"] = torch.nn.utils.rnn.pad_sequence(
        [s["found"] for s in samples], batch_first=True
    )
    if emptied := {i: sample["emptied"] for i, sample in enumerate(samples) if "emptied" in sample}:
        batch["emptied"] = torch.stack(list(emptied.values()))
        batch["emptied_frame"] = torch.tensor(list(emptied))
    peopled = {index: sample for index, sample in enumerate(samples) if "box" in sample}
    for name in {name for sample in peopled.values() for name in sample} - set(batch):
        batch[name] = torch.cat([sample[name] for sample in peopled.values()])
    batch["frame"] = torch.tensor(
        [i for i, s in peopled.items() for _ in s["box"]], dtype=torch.long
    )
    return batch


def view_numbers(photo: Photo, index: int, views: int) -> Sequence[int]:
    """A rendered scene gets one, because another scene teaches more than another view."""
    return [index % views] if photo.rendered else range(views)


def epoch_batches(
    photos: list[Photo], views: int, size: int, seed: int, epoch: int
) -> list[list[Key]]:
    """One view of every photo, in batches that share a grid."""
    random = np.random.default_rng([seed, epoch])
    groups: dict[tuple[int, int], list[Key]] = defaultdict(list)
    for index in random.permutation(len(photos)).tolist():
        own = view_numbers(photos[index], index, views)
        number = own[(index + epoch) % len(own)]
        groups[grid_of(View.of(photos[index], number))].append((index, number, seed + epoch))
    batches = [keys[i : i + size] for keys in groups.values() for i in range(0, len(keys), size)]
    return [batches[i] for i in random.permutation(len(batches))]
