"""The subscriptions that give a camera's results their positions."""

from functools import partial
from typing import Any

from rclpy.node import Node
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import CameraInfo

from contact_perception.messages import serialized_time
from contact_perception.ros.camera_link import IMAGES, Link
from contact_perception.ros.parameters import Camera
from contact_perception.sources.ros_depth import DepthBuffer


class DepthLink:
    def __init__(self, node: Node, camera: Camera) -> None:
        self.buffer = DepthBuffer(camera.image_topic)
        self.links = [
            Link(node, "depth_topic", camera.depth_topic, IMAGES, self._depth),
            Link(node, "camera_info_topic", camera.info_topic, [CameraInfo], self._info),
        ]

    def _depth(self, kind: Any, data: bytes) -> None:
        self.buffer.add(serialized_time(data), partial(deserialize_message, data, kind))

    def _info(self, kind: Any, data: bytes) -> None:
        self.buffer.info = deserialize_message(data, kind)
