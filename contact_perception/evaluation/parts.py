"""Scores against part-level labels. Counts are pooled over all (person, part) pairs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from contact_perception import boxes
from contact_perception.body.parts import PARTS
from contact_perception.result import Person

GROUPS = {
    "feet": ("foot",),
    "hands": ("hand",),
    "seat": ("butt", "thigh"),
    "torso": ("head", "chest", "back", "hip"),
    "limbs": ("arm", "calf"),
}
GROUP_OF = {part: group for group, ends in GROUPS.items() for part in PARTS if part.endswith(ends)}


@dataclass(frozen=True)
class Label:
    posture: str
    contact: dict[str, str]  # part: object
    unknown: frozenset[str]  # parts that are cut off or hidden, which are not scored


class PartScores:
    """A labelled person who was not found counts as touching nothing, so misses cost recall."""

    def __init__(self) -> None:
        self._count: Counter[str] = Counter()

    def update(
        self, truth: np.ndarray, labels: Sequence[Label | None], found: list[Person]
    ) -> None:
        """One photo: the corners (n, 4) of everyone in it, and the label of each who has one."""
        count = self._count
        said = boxes.from_xywh(np.array([person.box for person in found]).reshape(-1, 4))
        count["people said"] += len(found)
        count["people real"] += len(boxes.match(truth, said))
        if not len(truth):
            count["empty"] += 1
            count["empty alarms"] += any(person.contacts for person in found)
        labelled = {index: label for index, label in enumerate(labels) if label}
        pairs = boxes.match(truth[list(labelled)], said)
        count["labelled"] += len(labelled)
        count["labelled found"] += len(pairs)
        for index, label in enumerate(labelled.values()):
            contacts = found[pairs[index]].contacts if index in pairs else []
            self._update_person(label, {contact.part: contact.object for contact in contacts})

    def _update_person(self, label: Label, said: dict[str, str]) -> None:
        count = self._count
        for part, group in GROUP_OF.items():
            if group == "feet" and (part in label.unknown or part not in label.contact):
                kind = "unseen" if part in label.unknown else "free"
                count[f"{kind} feet"] += 1
                count[f"{kind} feet said"] += part in said
            if part in label.unknown:
                continue
            for key in ("all", group):
                count[f"{key} true"] += part in label.contact
                count[f"{key} said"] += part in said
                count[f"{key} hit"] += part in label.contact and part in said
            count["named"] += part in said and said[part] == label.contact.get(part)

    def compute(self) -> dict[str, float]:
        """A share of nothing is 0."""
        count = self._count

        def share(top: str, bottom: str) -> float:
            return count[top] / max(count[bottom], 1)

        def f1(hits: str, key: str) -> float:
            return 2 * count[hits] / max(count[f"{key} true"] + count[f"{key} said"], 1)

        groups = {f"{group}_f1": f1(f"{group} hit", group) for group in GROUPS}
        return {
            "part_f1": f1("all hit", "all"),
            "precision": share("all hit", "all said"),
            "recall": share("all hit", "all true"),
            "object_f1": f1("named", "all"),
            "mean_group_f1": sum(groups.values()) / len(groups),
            **groups,
            "false_foot_rate": share("free feet said", "free feet"),
            "unseen_foot_rate": share("unseen feet said", "unseen feet"),
            "person_recall": share("labelled found", "labelled"),
            "person_precision": share("people real", "people said"),
            "empty_alarm_rate": share("empty alarms", "empty"),
        }
