"""One camera's frames, through the pipeline and onto the topics, while the node is active."""

import threading
import time
from typing import Any

import scipy.optimize  # noqa: F401  The tracker would import it just as the first person appears.
from rclpy.node import Node
from rclpy.serialization import deserialize_message
from std_msgs.msg import Header

from contact_perception.errors import InputError, describe
from contact_perception.messages import seconds_of
from contact_perception.newest import NewestWorker
from contact_perception.pipeline import Pipeline
from contact_perception.positions import Depth
from contact_perception.questions import Question
from contact_perception.result import ContactResult, Event
from contact_perception.ros.camera_link import IMAGES, Link
from contact_perception.ros.depth_link import DepthLink
from contact_perception.ros.health import Health
from contact_perception.ros.messages import messages
from contact_perception.ros.outputs import Outputs
from contact_perception.ros.parameters import Camera
from contact_perception.ros.pictures import Pictures
from contact_perception.sources.ros_image import decode_message
from contact_perception.tracking.tracker import Tracker, doubt_at


class Stream:
    """`_process` runs on the worker that all cameras share, and the rest on the executor."""

    def __init__(
        self, node: Node, camera: Camera, pipeline: Pipeline, worker: NewestWorker, outputs: Outputs
    ) -> None:
        self._node, self._pipeline, self._worker, self._outputs = node, pipeline, worker, outputs
        self._image = Link(node, "image_topic", camera.image_topic, IMAGES, self._receive)
        self._depth = DepthLink(node, camera) if camera.depth_topic else None
        self._links = [self._image, *(self._depth.links if self._depth else ())]
        self._tracker, self._health = Tracker(pipeline), Health()
        self._pictures = Pictures(outputs, pipeline.info, node.get_logger())
        self._due = 0.0  # when the rate limit lets the next frame in
        self._lock = threading.Lock()  # over the tracker, the publishers and these two:
        self._header: Header | None = None  # of the last result, until it is interrupted
        self._closed = False

    def watch(self) -> None:
        for link in self._links:
            link.follow()
        if self._health.silent:
            with self._lock:
                self._interrupt()

    def close(self) -> None:
        for link in self._links:
            link.close()
        with self._lock:
            self._closed = True
            self._interrupt()
        self._pictures.close()

    def health(self) -> tuple[bytes, str, dict[str, object]]:
        silence = self._image.problem or f"no frames on {self._image.topic}"
        level, reason, values = self._health.report(silence, self._depth is not None)
        return level, reason, {"image_topic": self._image.topic} | values

    def _receive(self, kind: Any, data: bytes) -> None:
        health, now = self._health, time.monotonic()
        health.heard = now
        health.frames["received"] += 1
        period = 1 / rate if (rate := self._node.get_parameter("max_rate").value) else 0
        self._due = min(self._due, now + period)  # the limit may just have been raised
        if now < self._due:
            health.frames["skipped"] += 1
            return
        self._due = max(self._due, now - period / 2) + period
        health.frames["skipped"] += self._worker.offer(self, self._process(kind, data, now))

    def _process(self, kind: Any, data: bytes, arrived: float) -> Question:
        start, health, name = time.monotonic(), self._health, "a frame"
        try:
            message = deserialize_message(data, kind)
            name = f"frame {message.header.stamp.sec}.{message.header.stamp.nanosec:09d}"
            yield from self._answer(message, arrived)
        except Exception as error:  # whatever it was, it costs this frame and not the node
            health.frames["failed"] += 1
            health.failure = f"{name} on {self._image.topic}: {describe(error)}"
            self._node.get_logger().error(health.failure, throttle_duration_sec=5)
            return
        health.frames["processed"] += 1
        end, health.failure = time.monotonic(), ""
        health.processing, health.latency = end - start, end - arrived

    def _answer(self, message: Any, arrived: float) -> Question:
        header, rgb, tracker = message.header, decode_message(message), self._tracker
        tracking, tracker.smoothing = (
            p.value for p in self._node.get_parameters(["tracking", "smoothing"])
        )
        earlier = self._depth.buffer.recent() if self._depth else []
        # Some cameras leave the stamp at zero.
        when = seconds_of(header.stamp) or arrived if tracking else None
        findings = yield rgb, doubt_at(when)
        depth = self._depth_at(seconds_of(header.stamp), earlier)
        with self._lock:
            if self._closed:
                return
            if not tracking:
                self._announce(tracker.interrupt())
            result = tracker.follow(findings, rgb.shape, when, depth)
            self._publish(header, result)
            self._pictures.offer(header, rgb, result)

    def _depth_at(self, stamp: float, earlier: list[Any]) -> Depth | None:
        try:
            depth = self._depth.buffer.at(stamp, earlier) if self._depth else None
        except InputError as error:
            self._health.no_depth = next(filter(None, (k.problem for k in self._links)), str(error))
            return None
        self._health.no_depth = ""
        return depth

    def _publish(self, header: Header, result: ContactResult) -> None:
        publish = self._outputs.publish
        self._announce([event for event in result.events if event.reason == "interrupted"])
        self._header = header
        self._announce([event for event in result.events if event.reason != "interrupted"])
        publish("semantics", messages.semantics, header, result)
        publish("vertices", messages.vertices, header, result, self._pipeline.body.name)
        publish("hot_mask", messages.hot_mask, header, result)

    def _announce(self, events: list[Event]) -> None:
        for event in events:
            self._outputs.publish("events", messages.event, self._header, event)

    def _interrupt(self) -> None:
        if self._header:
            self._announce(self._tracker.interrupt())
            self._pictures.clear(self._header)
        self._header = None
