"""One camera's frames, through the pipeline and onto the topics, while the node is active."""

import time
from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.node import Node
from rclpy.serialization import deserialize_message
from std_msgs.msg import Header

from contact_perception.drawing.overlay import draw_overlay
from contact_perception.errors import describe
from contact_perception.newest import NewestWorker
from contact_perception.pipeline import Pipeline
from contact_perception.result import ContactResult
from contact_perception.ros.camera_link import CameraLink
from contact_perception.ros.messages import messages
from contact_perception.ros.outputs import Outputs
from contact_perception.sources.ros_image import decode_message

SILENCE = 3.0  # seconds without a frame before the diagnostics warn


class Stream:
    def __init__(self, node: Node, topic: str, pipeline: Pipeline, outputs: Outputs) -> None:
        self._log, self._pipeline, self._outputs = node.get_logger(), pipeline, outputs
        self._received = self._processed = self._failed = 0
        self._processing_ms = 0.0
        self._failure = ""  # of the last frame
        self._heard = time.monotonic()
        self.link = CameraLink(node, topic, self._receive)
        self._frames = NewestWorker(self._process)
        self._drawings = NewestWorker(self._draw)  # so that drawing never delays a result

    def close(self) -> None:
        self.link.close()
        self._frames.stop()
        self._drawings.stop()

    def health(self) -> tuple[bytes, str, dict[str, object]]:
        """A diagnostic level, its reason, and the counts since activation."""
        counts = {
            "image_topic": self.link.topic,
            "frames_received": self._received,
            "frames_processed": self._processed,
            "frames_skipped": self._frames.skipped,
            "frames_failed": self._failed,
            "processing_ms": round(self._processing_ms, 1),
        }
        if time.monotonic() - self._heard > SILENCE:
            return (
                DiagnosticStatus.WARN,
                self.link.problem or f"no frames on {self.link.topic}",
                counts,
            )
        if self._failure:
            return DiagnosticStatus.ERROR, self._failure, counts
        return DiagnosticStatus.OK, "running", counts

    def _receive(self, item: tuple[Any, bytes]) -> None:
        self._received += 1
        self._heard = time.monotonic()
        self._frames.offer(item)

    def _process(self, item: tuple[Any, bytes]) -> None:
        start, (kind, data), name = time.perf_counter(), item, "a frame"
        try:
            message = deserialize_message(data, kind)
            header = message.header
            name = f"frame {header.stamp.sec}.{header.stamp.nanosec:09d}"
            rgb = decode_message(message)
            result = self._pipeline(rgb)
            publish = self._outputs.publish
            publish("semantics", messages.semantics, header, result)
            publish("vertices", messages.vertices, header, result, self._pipeline.body.name)
            publish("hot_mask", messages.hot_mask, header, result)
        except Exception as error:  # whatever it was, it costs this frame and not the node
            self._failed += 1
            self._failure = f"{name} on {self.link.topic}: {describe(error)}"
            self._log.error(self._failure, throttle_duration_sec=5)
            return
        self._processed += 1
        self._processing_ms, self._failure = 1000 * (time.perf_counter() - start), ""
        if self._outputs.wanted("overlay"):
            self._drawings.offer((header, rgb, result))

    def _draw(self, item: tuple[Header, np.ndarray, ContactResult]) -> None:
        header, rgb, result = item
        try:
            self._outputs.publish("overlay", messages.image, header, draw_overlay(rgb, result))
        except Exception as error:
            self._log.error(f"cannot draw the overlay: {error!r}", throttle_duration_sec=5)
