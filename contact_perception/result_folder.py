"""Writes results as files: the format that docs/command-line.md describes."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from contact_perception.body.parts import PARTS
from contact_perception.drawing.bodies import BodyPainter, write_mesh
from contact_perception.drawing.overlay import draw_overlay
from contact_perception.result import Contact, ContactResult, Event, ModelInfo, Person, Position
from contact_perception.sources.frames import Frame
from contact_perception.sources.pictures import write_picture

FORMAT_VERSION = 1


class ResultFolder:
    """A frame's line is written after its files, so a stopped run leaves only whole results."""

    def __init__(self, folder: Path, info: ModelInfo, pictures: bool, meshes: str | None) -> None:
        self._folder, self._body, self._count = folder, info.body, 0
        self._meshes = meshes
        self._painter = BodyPainter(info.body, info.objects) if pictures else None
        (folder / "vertices").mkdir(parents=True)
        (folder / "results.jsonl").touch(exist_ok=False)
        (folder / "events.jsonl").touch()
        tables = {
            "format_version": FORMAT_VERSION,
            "model": info.model,
            "weights_sha256": info.weights_sha256,
            "body": self._body.name,
            "parts": PARTS,
            "objects": info.objects,
        }
        (folder / "info.json").write_text(json.dumps(tables, indent=1) + "\n")
        self._body.save(folder / "body.npz")

    def write(self, frame: Frame, result: ContactResult, stages: np.ndarray | None = None) -> None:
        # Numbered, because two sources can share a name.
        name = f"{self._count:06d}_{Path(frame.source).stem[:50]}"
        self._count += 1
        self.write_events(frame.source, result.events)
        files = {"mask": f"masks/{name}.png", "vertices": f"vertices/{name}.npz"}
        write_picture(self._folder / files["mask"], result.mask)
        people, shape = result.people, (len(result.people), len(self._body.parts))
        # Rounded first, because NumPy is slow to convert numbers that are too small for float16.
        probability = np.round([p.vertex_probability for p in people], 4).astype(np.float16)
        np.savez(
            self._folder / files["vertices"],
            id=np.array([person.id for person in people], np.uint32),
            probability=probability.reshape(shape),
            object=np.array([p.vertex_object for p in people], np.uint8).reshape(shape),
        )
        if self._painter:
            files["picture"] = f"pictures/{name}.jpg"
            sheet = self._painter.beside(draw_overlay(frame.rgb, result), people)
            write_picture(self._folder / files["picture"], sheet)
        if stages is not None:
            files["stages"] = f"stages/{name}.jpg"
            write_picture(self._folder / files["stages"], stages)
        described = [_describe(person) for person in people]
        for person, entry in zip(people, described, strict=True) if self._meshes else ():
            entry["mesh"] = f"meshes/{name}_{person.id}.{self._meshes}"
            write_mesh(self._folder / entry["mesh"], self._body, person.vertex_object)
        line = {
            "source": frame.source,
            "frame": frame.index,
            **({} if frame.time is None else {"time": round(frame.time, 6)}),
            "width": result.width,
            "height": result.height,
            "people": described,
            **files,
        }
        with (self._folder / "results.jsonl").open("a") as lines:
            lines.write(json.dumps(line) + "\n")

    def write_events(self, source: str, events: list[Event]) -> None:
        if not events:
            return
        with (self._folder / "events.jsonl").open("a") as lines:
            lines.writelines(json.dumps({"source": source} | _event(e)) + "\n" for e in events)


def _event(event: Event) -> dict[str, Any]:
    times = {"time": round(event.time, 6), "duration": round(event.duration, 6)}
    kind = {"type": event.type, "reason": event.reason, "person_id": event.person_id}
    return times | kind | _contact(event.contact)


def _describe(person: Person) -> dict[str, Any]:
    return {
        "id": person.id,
        "box": _rounded(person.box, 1),
        "score": round(person.score, 3),
        "parts": [_contact(contact) for contact in person.contacts],
        "unknown": person.unknown,
        "outline": _rounded(person.outline, 1),
        **_position(person.position),
    }


def _contact(contact: Contact) -> dict[str, Any]:
    return {
        "part": contact.part,
        "probability": round(contact.probability, 3),
        "object": contact.object,
        "point": _rounded(contact.point, 1),
        **_position(contact.position),
    }


def _position(position: Position | None) -> dict[str, Any]:
    return {"position": _rounded(position, 3)} if position else {}


def _rounded(values: Any, digits: int) -> Any:
    return np.asarray(values, float).round(digits).tolist()
