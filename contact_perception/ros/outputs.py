"""The topics under `human_contact/`."""

from collections.abc import Callable, Iterable
from typing import Any

from contact_msgs import msg
from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import Image
from visualization_msgs.msg import MarkerArray

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
TOPICS = {
    "semantics": (msg.SemanticContactArray, QoSProfile(depth=10)),
    "vertices": (msg.VertexContactArray, QoSProfile(depth=5)),
    "hot_mask": (msg.HotMask, QoSProfile(depth=5)),
    "events": (msg.ContactEvent, QoSProfile(depth=2500)),  # an end and a begin for all of a crowd
    "overlay": (Image, QoSProfile(depth=2)),
    "markers": (MarkerArray, QoSProfile(depth=2)),
    "info": (msg.ModelInfo, LATCHED),
}
OF_A_CAMERA = [name for name in TOPICS if name != "info"]


class Outputs:
    def __init__(self, node: Node, names: Iterable[str], camera: str = "") -> None:
        self._node, prefix = node, f"human_contact/{camera}".rstrip("/")
        self._publishers = {
            name: node.create_publisher(TOPICS[name][0], f"{prefix}/{name}", TOPICS[name][1])
            for name in names
        }

    def wanted(self, name: str) -> bool:
        return TOPICS[name][1] is LATCHED or self._publishers[name].get_subscription_count() > 0

    def publish(self, name: str, build: Callable[..., Any], *arguments: Any) -> None:
        """The message is built only if somebody will get it."""
        if self.wanted(name):
            self._publishers[name].publish(build(*arguments))

    def close(self) -> None:
        if events := self._publishers.get("events"):
            events.wait_for_all_acked(Duration(seconds=0.3))  # the last ends must not be lost
        for publisher in self._publishers.values():
            self._node.destroy_publisher(publisher)
