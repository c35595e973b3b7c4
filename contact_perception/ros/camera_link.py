"""A subscription that follows what the camera offers."""

from collections.abc import Callable, Sequence
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CompressedImage, Image

from contact_perception.errors import InputError

IMAGES = (Image, CompressedImage)


class Link:
    """Best effort loses most large frames, and reliable gets none from a best-effort camera.

    So call `follow` now and then. `receive` gets the type and the serialised message, so that a
    frame that is skipped is never unpacked.
    """

    def __init__(
        self,
        node: Node,
        parameter: str,
        topic: str,
        kinds: Sequence[Any],
        receive: Callable[[Any, Any], None],
    ) -> None:
        try:
            self.topic = node.resolve_topic_name(topic)
        except Exception as error:  # rclpy's own class for this is private
            raise InputError(f"{parameter} {topic!r} is not a valid topic name") from error
        self.problem = ""
        self._node, self._parameter, self._name, self._receive = node, parameter, topic, receive
        self._kinds = {f"sensor_msgs/msg/{kind.__name__}": kind for kind in kinds}
        self._offer: tuple[Any, ...] | None = None
        self._subscription: Any = None

    def follow(self) -> None:
        publishers = self._node.get_publishers_info_by_topic(self._name)
        cameras = [publisher for publisher in publishers if publisher.topic_type in self._kinds]
        if not cameras:
            what = f"a {publishers[0].topic_type}" if publishers else "nothing"
            self.problem = f"{self.topic} carries {what}; set {self._parameter} to the camera's"
            self.close()  # our own subscription would pin the topic's type
            return
        self.problem = ""
        kind, offers = self._kinds[cameras[0].topic_type], [c.qos_profile for c in cameras]
        qos = QoSProfile(depth=2)
        if any(offer.reliability != ReliabilityPolicy.RELIABLE for offer in offers):
            qos.reliability = ReliabilityPolicy.BEST_EFFORT
        if all(offer.durability == DurabilityPolicy.TRANSIENT_LOCAL for offer in offers):
            qos.durability = DurabilityPolicy.TRANSIENT_LOCAL  # camera info may come only once
        if (offer := (kind, qos.reliability, qos.durability)) != self._offer:
            self.close()
            self._offer = offer
            self._subscription = self._node.create_subscription(
                kind, self._name, lambda data: self._receive(kind, data), qos, raw=True
            )
            self._node.get_logger().info(
                f"Reading {self.topic}: {kind.__name__}, {qos.reliability.name.lower()}"
            )

    def close(self) -> None:
        if self._subscription:
            self._node.destroy_subscription(self._subscription)
        self._offer = self._subscription = None
