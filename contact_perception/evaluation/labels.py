"""Part labels, as the truth that a bag's topics would carry."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from contact_perception.bags.results import ResultStore
from contact_perception.bags.types import header, messages
from contact_perception.body.parts import PARTS
from contact_perception.errors import InputError
from contact_perception.evaluation.parts import Label
from contact_perception.files import json_lines
from contact_perception.result import Contact, ContactResult, Person


def truth_message(
    stamped: Any, size: tuple[int, int], people: Iterable[tuple[Any, Label | None]]
) -> Any:
    """Each person is an x, y, width, height box and a label. Without one, all parts are unknown."""
    listed = []
    for number, (box, label) in enumerate(people, start=1):
        x, y, width, height = map(float, box)
        named, middle = label.contact if label else {}, (x + width / 2, y + height / 2)
        contacts = [Contact(part, 1.0, thing, middle) for part, thing in named.items()]
        unknown = sorted(label.unknown) if label else list(PARTS)
        listed.append(Person.blank(number, (x, y, width, height), 1.0).touching(contacts, unknown))
    return messages.semantics(stamped, ContactResult(*size, listed, [], np.zeros((1, 1), np.uint8)))


def label_of(person: Person) -> Label | None:
    if set(person.unknown) >= set(PARTS):
        return None
    return Label("unknown", {c.part: c.object for c in person.contacts}, frozenset(person.unknown))


def read_labels(path: Path) -> ResultStore:
    store = ResultStore()
    for place, row in json_lines(path):
        try:
            people = [(person["bbox"], _label(person)) for person in row["people"]]
            stamped = header(round(float(row["stamp"]) * 1e9), "")
            store.add("semantics", truth_message(stamped, (0, 0), people))
        except Exception as error:  # JSON can hold anything anywhere
            raise InputError(f"{place} is not a frame's labels: {error!r}") from error
    if not store.frames_left():
        raise InputError(f"{path} holds no labels")
    return store


def _label(person: dict[str, Any]) -> Label | None:
    if "contact" not in person:
        return None
    label = Label("unknown", dict(person["contact"]), frozenset(person.get("unknown", ())))
    if strangers := label.strangers():
        raise ValueError(f"unknown part or object: {', '.join(sorted(strangers))}")
    return label
