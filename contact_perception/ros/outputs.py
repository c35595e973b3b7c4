"""The topics under `human_contact/`."""

from collections.abc import Callable
from typing import Any

from contact_msgs import msg
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import Image

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
TOPICS = {
    "semantics": (msg.SemanticContactArray, QoSProfile(depth=10)),
    "vertices": (msg.VertexContactArray, QoSProfile(depth=5)),
    "hot_mask": (msg.HotMask, QoSProfile(depth=5)),
    "overlay": (Image, QoSProfile(depth=2)),
    "info": (msg.ModelInfo, LATCHED),
}


class Outputs:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._publishers = {
            name: node.create_publisher(kind, f"human_contact/{name}", qos)
            for name, (kind, qos) in TOPICS.items()
        }

    def wanted(self, name: str) -> bool:
        return TOPICS[name][1] is LATCHED or self._publishers[name].get_subscription_count() > 0

    def publish(self, name: str, build: Callable[..., Any], *arguments: Any) -> None:
        """The message is built only if somebody will get it."""
        if self.wanted(name):
            self._publishers[name].publish(build(*arguments))

    def close(self) -> None:
        for publisher in self._publishers.values():
            self._node.destroy_publisher(publisher)
