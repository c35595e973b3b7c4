"""Results as ROS messages."""

from array import array

import numpy as np
from contact_msgs import msg
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from contact_perception import result as plain
from contact_perception.body.parts import PART_ID, PARTS
from contact_perception.pipeline import Pipeline


def _array(values: np.ndarray, code: str) -> array:
    """rclpy checks a list or a NumPy array element by element, but takes an `array` as it is."""
    return array(code, values.astype(code, copy=False).tobytes())


def _box(box: plain.Box) -> msg.Box:
    return msg.Box(x=box[0], y=box[1], width=box[2], height=box[3])


def image(header: Header, pixels: np.ndarray) -> Image:
    """RGB, or one channel."""
    height, width = pixels.shape[:2]
    message = Image(header=header, height=height, width=width, step=pixels[0].size)
    message.encoding = "rgb8" if pixels.ndim == 3 else "mono8"
    message.data = _array(pixels, "B")
    return message


def _part_contact(contact: plain.Contact) -> msg.PartContact:
    return msg.PartContact(
        part_id=PART_ID[contact.part],
        part=contact.part,
        object=contact.object,
        probability=contact.probability,
        point=msg.ImagePoint(x=contact.point[0], y=contact.point[1]),
    )


def semantics(header: Header, result: plain.ContactResult) -> msg.SemanticContactArray:
    people = [
        msg.SemanticContact(
            id=person.id,
            box=_box(person.box),
            score=person.score,
            parts=[_part_contact(contact) for contact in person.contacts],
            unknown_parts=person.unknown,
            part_probability=_array(person.part_probability, "f"),
            outline=[msg.ImagePoint(x=x, y=y) for x, y in person.outline.tolist()],
        )
        for person in result.people
    ]
    return msg.SemanticContactArray(
        header=header, image_width=result.width, image_height=result.height, people=people
    )


def vertices(header: Header, result: plain.ContactResult, body: str) -> msg.VertexContactArray:
    message = msg.VertexContactArray(header=header, body=body)
    for person in result.people:
        entry = msg.VertexContact(id=person.id, box=_box(person.box), score=person.score)
        entry.probability = _array(person.vertex_probability, "f")
        entry.object = _array(person.vertex_object, "B")
        message.people.append(entry)
    return message


def hot_mask(header: Header, result: plain.ContactResult) -> msg.HotMask:
    regions = [
        msg.HotRegion(
            person_id=region.person_id,
            part_id=PART_ID[region.part],
            part=region.part,
            box=_box(region.box),
            area=region.area,
        )
        for region in result.regions
    ]
    return msg.HotMask(header=header, mask=image(header, result.mask), regions=regions)


def info(pipeline: Pipeline) -> msg.ModelInfo:
    checkpoint = pipeline.checkpoint
    return msg.ModelInfo(
        format_version=msg.ModelInfo.FORMAT_VERSION,
        model=checkpoint.model,
        weights=pipeline.weights.resolve().name,
        weights_sha256=checkpoint.digest,
        device=pipeline.backend.device,
        backend=str(pipeline.backend),
        body=checkpoint.body.name,
        vertex_count=len(checkpoint.body.parts),
        vertex_part=_array(checkpoint.body.parts, "B"),
        part_names=PARTS,
        object_names=checkpoint.objects,
        person_threshold=float(pipeline.thresholds.person),
        contact_threshold=float(pipeline.thresholds.contact),
    )
