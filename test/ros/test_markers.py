from dataclasses import replace

import numpy as np
import pytest
from rclpy.serialization import deserialize_message
from std_msgs.msg import Header
from visualization_msgs.msg import MarkerArray

from contact_perception.drawing.style import COLOURS
from contact_perception.ros.markers import Markers


@pytest.mark.parametrize("frame_id", ["", "eye", "camera", "camera_link"])
def test_bodies_stand_upright_however_the_bytes_align(pipeline, photo, frame_id):
    result = pipeline(photo)
    people = [replace(result.people[0], id=10**n, position=(n, 0, 3)) for n in range(4)]
    data = Markers(pipeline.body, pipeline.checkpoint.objects)(
        Header(frame_id=frame_id), replace(result, people=people)
    )
    _, *markers = deserialize_message(data, MarkerArray).markers
    for person, body, label in zip(people, markers[::2], markers[1::2], strict=True):
        points = np.array([(p.x, p.y, p.z) for p in body.points])
        assert np.ptp(points, axis=0).argmax() == 1
        assert (body.id, body.pose.position.x, len(body.colors)) == (
            person.id,
            person.position[0],
            len(points),
        )
        assert {colour.a for colour in body.colors} == {1}
        assert label.text.startswith(f"person {person.id}\n")


def test_the_17_parts_have_colours_that_can_be_told_apart():
    apart = np.linalg.norm(COLOURS[:, None].astype(float) - COLOURS, axis=-1)
    assert np.sort(apart, axis=1)[:, 1].min() > 40
