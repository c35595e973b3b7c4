"""A subscription that follows what the camera offers."""

from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CompressedImage, Image

from contact_perception.errors import InputError

TYPES = {"sensor_msgs/msg/Image": Image, "sensor_msgs/msg/CompressedImage": CompressedImage}


class CameraLink:
    """Best effort loses most large frames, and reliable gets none from a best-effort camera.

    So call `follow` now and then. `receive` gets the type and the serialised message, so that a
    frame that is skipped is never unpacked.
    """

    def __init__(self, node: Node, topic: str, receive: Callable[[tuple[Any, Any]], None]) -> None:
        try:
            self.topic = node.resolve_topic_name(topic)
        except Exception as error:  # rclpy's own class for this is private
            raise InputError(f"image_topic {topic!r} is not a valid topic name") from error
        self.problem = ""
        self._node, self._name, self._receive = node, topic, receive
        self._offer: tuple[Any, ReliabilityPolicy] | None = None
        self._subscription: Any = None

    def follow(self) -> None:
        publishers = self._node.get_publishers_info_by_topic(self._name)
        cameras = [publisher for publisher in publishers if publisher.topic_type in TYPES]
        if not cameras:
            what = f"a {publishers[0].topic_type}, not an image" if publishers else "nothing"
            self.problem = f"{self.topic} carries {what}; set image_topic to the camera's topic"
            self.close()  # our own subscription would pin the topic's type
            return
        self.problem = ""
        kind = TYPES[cameras[0].topic_type]
        reliable = all(c.qos_profile.reliability == ReliabilityPolicy.RELIABLE for c in cameras)
        reliability = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
        if (kind, reliability) != self._offer:
            self.close()
            self._offer = kind, reliability
            qos = QoSProfile(depth=2, reliability=reliability)
            self._subscription = self._node.create_subscription(
                kind, self._name, lambda data: self._receive((kind, data)), qos, raw=True
            )
            self._node.get_logger().info(
                f"Reading {self.topic}: {kind.__name__}, {reliability.name.lower()}"
            )

    def close(self) -> None:
        if self._subscription:
            self._node.destroy_subscription(self._subscription)
        self._offer = self._subscription = None
