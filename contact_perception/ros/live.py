"""Play a recording's camera to the real node, at its recorded rate, and keep what comes back."""

import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from sensor_msgs import msg

from contact_perception.bags.camera import BagCamera
from contact_perception.bags.recording import Recording
from contact_perception.bags.results import KINDS, ResultStore
from contact_perception.bags.types import typestore
from contact_perception.errors import InputError
from contact_perception.messages import nanoseconds_of
from contact_perception.ros.outputs import TOPICS
from contact_perception.ros.parameters import TOPIC_PARAMETERS
from contact_perception.ros.processes import node_process
from contact_perception.ros.transport import make_room_for_images

PATIENCE = 60.0  # seconds to wait for the answer to the last frame
SETTLE = 0.5  # seconds for a connection to finish, and for the last messages to arrive


class Player(Node):
    def __init__(self, bag: Recording, camera: BagCamera) -> None:
        super().__init__("player")
        self.store, self._bag, self._image = ResultStore(), bag, camera.image_topic
        self._sent: dict[int, float] = {}  # when, for each stamp that has no answer yet
        self._lock = threading.Lock()
        self._last: int | None = None
        self.played = 0  # frames
        # Under names of our own, because a ROS 1 bag's need not be valid here.
        self.topics = dict(zip(camera.topics, TOPIC_PARAMETERS, strict=False))
        self.cameras = {
            topic: self.create_publisher(getattr(msg, bag.kinds[topic].rpartition("/")[2]), name, 2)
            for topic, name in self.topics.items()
        }
        for name in ("info", *KINDS.keys() & TOPICS):
            kind, qos = TOPICS[name]
            self.create_subscription(
                kind, f"human_contact/{name}", partial(self._hear, name), qos, raw=True
            )

    def play(self, going: Callable[[float], bool]) -> None:
        """`going` waits so many seconds, and says whether to go on."""
        start = None
        for record in self._bag.records(self.topics):
            try:
                message = self._bag.unpack(record)
            except InputError:
                self.played += record.topic == self._image
                continue  # scoring reads the bag again, and names it then
            data = bytes(typestore().serialize_cdr(message, record.kind))
            start = start or (time.monotonic(), record.logged)
            if not going(start[0] + (record.logged - start[1]) / 1e9 - time.monotonic()):
                return
            if record.topic == self._image:
                self.played += 1
                with self._lock:
                    self._last = nanoseconds_of(message.header.stamp)
                    self._sent[self._last] = time.monotonic()
            self.cameras[record.topic].publish(data)
        deadline = time.monotonic() + PATIENCE
        while self._last in self._sent and time.monotonic() < deadline and going(0.05):
            pass

    def _hear(self, name: str, data: Any) -> None:
        now = time.monotonic()
        message: Any = typestore().deserialize_cdr(
            data, KINDS.get(name, "contact_msgs/msg/ModelInfo")
        )
        if name == "info":
            self.store.info = message
            return
        with self._lock:
            sent = (
                self._sent.pop(nanoseconds_of(message.header.stamp), None)
                if name == "semantics"
                else None
            )
        self.store.add(name, message, sent and now - sent)


def play_live(
    bag: Recording, camera: BagCamera, parameters: dict[str, Any], stopped: Callable[[], bool]
) -> tuple[ResultStore, int]:
    """The node's results, and how many frames were played."""
    make_room_for_images()
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    player, executor = Player(bag, camera), SingleThreadedExecutor()
    executor.add_node(player)
    listening = threading.Thread(target=executor.spin, daemon=True)
    listening.start()
    try:
        with node_process(
            "contact_node", parameters | {n: n for n in player.topics.values()}
        ) as node:

            def going(seconds: float) -> bool:
                end = time.monotonic() + seconds
                while (left := end - time.monotonic()) > 0 and not stopped():
                    time.sleep(min(left, 0.1))
                return node.poll() is None and not stopped()

            while not all(each.get_subscription_count() for each in player.cameras.values()):
                if not going(0.1):
                    raise InputError("the node did not start")
            going(SETTLE)
            player.play(going)
            if node.poll() is not None and not stopped():
                bag.problems["the node ended before the bag did"] = None
        time.sleep(SETTLE)
    finally:
        executor.shutdown()
        listening.join()
        player.destroy_node()
        rclpy.shutdown()
    return player.store, player.played
