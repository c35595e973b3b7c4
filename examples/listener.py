"""Say what people take hold of and let go of. Run it beside the node: python3 listener.py"""

import contextlib
import math

import rclpy
from contact_msgs.msg import ContactEvent


def say(event: ContactEvent) -> None:
    contact, at = event.contact, event.contact.position
    verb = "touches" if event.type == ContactEvent.BEGIN else "no longer touches"
    where = f", {math.hypot(at.x, at.y, at.z):.1f} m away" if contact.has_position else ""
    print(f"person {event.person_id}: {contact.part} {verb} {contact.object}{where}", flush=True)


rclpy.init()
node = rclpy.create_node("listener")
node.create_subscription(ContactEvent, "human_contact/events", say, 1000)
with contextlib.suppress(KeyboardInterrupt, rclpy.executors.ExternalShutdownException):
    rclpy.spin(node)
