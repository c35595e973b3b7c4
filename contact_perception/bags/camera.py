"""A recording's camera, as frames."""

from collections import deque
from collections.abc import Iterator
from itertools import count
from typing import Any

from contact_perception.bags.recording import Recording
from contact_perception.errors import InputError
from contact_perception.messages import seconds_of
from contact_perception.sources.frames import Frame
from contact_perception.sources.ros_depth import DepthBuffer, info_topic_of
from contact_perception.sources.ros_image import decode_message

IMAGES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
INFO = ("sensor_msgs/msg/CameraInfo",)
MOST_WAITING = 8  # pictures that wait for their depth, which may be recorded after them


class BagCamera:
    """Depth is used only if it is named, because nothing in a bag says that it is aligned."""

    def __init__(
        self, bag: Recording, image_topic: str = "", depth_topic: str = "", info_topic: str = ""
    ) -> None:
        self._bag = bag
        self.image_topic = self._find(image_topic, IMAGES) if image_topic else self._only_camera()
        self.depth_topic = depth_topic and self._find(depth_topic, IMAGES)
        self.info_topic = depth_topic and self._find(
            info_topic or info_topic_of(self.image_topic), INFO
        )
        self.topics = list(filter(None, (self.image_topic, self.depth_topic, self.info_topic)))
        self.without_depth: dict[str, int] = {}  # how many frames, for each reason
        # The data set, if `contact-train pack` made the bag. Then its photos are unrelated.
        self.packed: str = getattr(bag.first("/truth/info"), "model", "").partition("truth/")[2]

    def __len__(self) -> int:
        return self._bag.counts[self.image_topic]

    def frames(self) -> Iterator[Frame | InputError]:
        """A frame that cannot be read is yielded as its error."""
        buffer, newest, index = DepthBuffer(self.image_topic), -1.0, count()
        waiting: deque[tuple[int, Any]] = deque()

        def ready(message: Any) -> bool:
            return not self.depth_topic or (
                buffer.info and newest >= seconds_of(message.header.stamp)
            )

        for record in self._bag.records(self.topics):
            number = next(index) if record.topic == self.image_topic else None
            try:
                message = self._bag.unpack(record)
            except InputError as error:
                yield from () if number is None else [InputError(f"{self._name(number)}: {error}")]
                continue
            if number is not None:
                waiting.append((number, message))
            elif record.topic == self.depth_topic:
                newest = seconds_of(message.header.stamp)
                buffer.add(newest, lambda message=message: message)  # type: ignore[misc]
            else:
                buffer.info = message
            while waiting and (ready(waiting[0][1]) or len(waiting) > MOST_WAITING):
                yield self._frame(*waiting.popleft(), buffer)
        yield from (self._frame(number, message, buffer) for number, message in waiting)

    def _name(self, index: int) -> str:
        return f"{self._bag.path}, frame {index}"

    def _frame(self, index: int, message: Any, buffer: DepthBuffer) -> Frame | InputError:
        stamp, depth = message.header.stamp, None
        try:
            rgb = decode_message(message)
        except InputError as error:
            return InputError(f"{self._name(index)}: {error}")
        try:
            depth = buffer.at(seconds_of(stamp), []) if self.depth_topic else None
        except InputError as error:
            reason = str(error).partition(":")[0]
            self.without_depth[reason] = self.without_depth.get(reason, 0) + 1
        source = str(self._bag.path)
        return Frame(source, index, rgb, None, seconds_of(stamp), depth, message.header)

    def _find(self, topic: str, kinds: tuple[str, ...]) -> str:
        offered = [name for name, kind in self._bag.kinds.items() if kind in kinds]
        if same := [name for name in offered if name.lstrip("/") == topic.lstrip("/")]:
            return same[0]
        what = kinds[0].rpartition("/")[2]
        raise InputError(
            f"{self._bag.path} has no {what} on {topic}, only on: {', '.join(offered) or 'none'}"
        )

    def _only_camera(self) -> str:
        images = [topic for topic, kind in self._bag.kinds.items() if kind in IMAGES]
        cameras = [topic for topic in images if self._shows_colour(topic)]
        if len(cameras) == 1:
            return cameras[0]
        if not images:
            raise InputError(f"{self._bag.path} has no images, only: {', '.join(self._bag.kinds)}")
        listed = "".join(f"\n  {t} ({self._bag.counts[t]} frames)" for t in cameras or images)
        raise InputError(f"choose a camera of {self._bag.path} with --image-topic:{listed}")

    def _shows_colour(self, topic: str) -> bool:
        if topic.endswith("/overlay") or topic.startswith("/truth/"):
            return False
        first = self._bag.first(topic)
        return not getattr(first, "encoding", getattr(first, "format", "")).startswith(
            ("16UC1", "32FC1")
        )
