"""Each person as a mannequin, coloured by what they touch, for RViz and Foxglove."""

import struct
from collections.abc import Sequence
from typing import Any

import numpy as np
from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Point, Pose, Vector3
from rclpy.serialization import serialize_message
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from contact_perception.body.mesh import Body
from contact_perception.drawing.bodies import SKIN
from contact_perception.drawing.style import OBJECT_COLOURS
from contact_perception.result import NO_OBJECT, ContactResult, Person

CELL = 0.05  # metres; the vertices of a part within one cell become one
LIFETIME = Duration(sec=30)  # in case the node is killed
STAGE = np.array([4.0, 3.0])  # width and distance of the row in which people without depth stand
TEXT, DOT = 0.09, 0.08  # metres
STAND_IN = np.array([np.pi, np.e, np.pi]) * 1e100
_RGB = np.array([*np.resize(OBJECT_COLOURS, (NO_OBJECT, 3)), SKIN]) / 255
PALETTE = np.c_[_RGB, np.ones(len(_RGB))].astype(np.float32)  # by object


def no_markers(header: Header) -> MarkerArray:
    return MarkerArray(markers=[Marker(header=header, action=Marker.DELETEALL)])


def _point(xyz: Any) -> Point:
    x, y, z = map(float, xyz)
    return Point(x=x, y=y, z=z)


def _colour(rgba: Any) -> ColorRGBA:
    r, g, b, a = map(float, rgba)
    return ColorRGBA(r=r, g=g, b=b, a=a)


class Markers:
    def __init__(self, body: Body, objects: Sequence[str]) -> None:
        cells = np.c_[np.floor(body.vertices / CELL), body.parts]
        self._cluster = np.unique(cells, axis=0, return_inverse=True)[1].ravel()
        centres = np.zeros((self._cluster.max() + 1, 3))
        np.add.at(centres, self._cluster, body.vertices)
        centres /= np.bincount(self._cluster)[:, None]
        faces = self._cluster[body.faces]
        self._corners = faces[(faces != np.roll(faces, 1, axis=1)).all(1)].ravel()
        # In the optical frame, upright and facing the camera.
        optical = (centres - (centres.min(0) + centres.max(0)) / 2)[:, [0, 2, 1]] * [1, -1, 1]
        self._triangles, self._top = optical[self._corners].tobytes(), optical[:, 1].min()
        self._objects = objects

    def __call__(self, header: Header, result: ContactResult) -> bytes:
        """A serialised MarkerArray.

        rclpy would hold up every thread for 20 ms a person to convert the triangles. So each body
        is serialised with one point and one colour, and these are replaced. Both are multiples of
        8 bytes, so what follows stays aligned.
        """
        array = no_markers(header)  # first, so that whoever has left vanishes
        for person in result.people:
            array.markers += self._person(header, person, result.width)
        pieces = serialize_message(array).split(STAND_IN.tobytes())
        data, one, count = (
            bytearray(pieces[0]),
            struct.pack("I", 1),
            struct.pack("I", len(self._corners)),
        )
        for person, piece in zip(result.people, pieces[1:], strict=True):
            at = len(data) - (8 if data[-8:-4] == one else 4)  # padding may follow the count
            data[at : at + 4] = count
            touched = np.full(self._cluster.max() + 1, NO_OBJECT, np.uint8)
            np.minimum.at(touched, self._cluster, person.vertex_object)
            data += self._triangles + count + PALETTE[touched[self._corners]].tobytes() + piece[20:]
        return bytes(data)

    def _person(self, header: Header, person: Person, width: int) -> list[Marker]:
        def marker(name: str, kind: int, at: Any, size: float, **more: Any) -> Marker:
            return Marker(
                header=header, ns=name, id=person.id, type=kind, pose=Pose(position=_point(at)),
                scale=Vector3(x=size, y=size, z=size), color=_colour((1, 1, 1, 1)),
                lifetime=LIFETIME, **more,
            )  # fmt: skip

        across = (person.box[0] + person.box[2] / 2) / width - 0.5
        centre = np.array(person.position or (across * STAGE[0], 0, STAGE[1]))
        one = {"points": [_point(STAND_IN)], "colors": [ColorRGBA()]}
        body = marker("body", Marker.TRIANGLE_LIST, centre, 1.0, **one)

        lines = [f"person {person.id}" + ("" if person.position else " (no position)")]
        lines += [f"{contact.part}: {contact.object}" for contact in person.contacts]
        above = centre + np.array([0, self._top - TEXT * (len(lines) / 2 + 1), 0])
        markers = [
            body,
            marker("label", Marker.TEXT_VIEW_FACING, above, TEXT, text="\n".join(lines)),
        ]
        if placed := [contact for contact in person.contacts if contact.position]:
            points = [_point(contact.position) for contact in placed]
            colours = [_colour(PALETTE[self._objects.index(contact.object)]) for contact in placed]
            markers.append(
                marker(
                    "contacts", Marker.SPHERE_LIST, (0, 0, 0), DOT, points=points, colors=colours
                )
            )
        return markers
