"""The nodes' parameters: defaults, meanings and what is refused."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from rcl_interfaces.msg import FloatingPointRange, ParameterDescriptor, SetParametersResult
from rclpy.exceptions import InvalidTopicNameException
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.validate_topic_name import validate_topic_name

from contact_perception.cli import MODEL_OPTIONS
from contact_perception.errors import InputError
from contact_perception.models.backends import check_names
from contact_perception.pipeline import model_name
from contact_perception.sources.ros_depth import info_topic_of
from contact_perception.tracking.tracker import SMOOTHING

IMAGE_TOPIC = ("camera/image_raw", "the camera's sensor_msgs/Image or CompressedImage topic")
TOPIC_PARAMETERS = ("image_topic", "depth_topic", "camera_info_topic")
PARAMETERS: dict[str, tuple[Any, str]] = {
    "image_topic": IMAGE_TOPIC,
    "depth_topic": ("", "depth that is aligned with the image; empty for no positions"),
    "camera_info_topic": ("", "the image's CameraInfo (default: camera_info beside the image)"),
    "cameras": ("", "names of several cameras, with commas; each topic above lists one for each"),
    **MODEL_OPTIONS,
    "person_threshold": (0.0, "the least score of a person; 0 for the weights' own"),
    "contact_threshold": (0.0, "the least probability of a contact; 0 for the weights' own"),
    "max_rate": (0.0, "the most frames a second of each camera; 0 for no limit"),
    "tracking": (True, "lasting ids and events; false for pictures that are unrelated"),
    "smoothing": (SMOOTHING, "the time constant of tracked contacts in seconds; 0 for none"),
    "autostart": (True, "configure and activate at once; false waits for a lifecycle manager"),
}
MOST = {"person_threshold": 1.0, "contact_threshold": 1.0, "max_rate": 1000.0, "smoothing": 10.0}


class Camera(NamedTuple):
    name: str  # empty if it is the only one
    image_topic: str
    depth_topic: str
    info_topic: str


def declare(node: Node, table: Mapping[str, tuple[Any, str]], **traits: bool) -> None:
    """`table` gives each parameter's default and meaning."""
    for name, (default, meaning) in table.items():
        descriptor = ParameterDescriptor(description=meaning, **traits)
        if name in MOST:
            descriptor.floating_point_range = [FloatingPointRange(to_value=MOST[name])]
            descriptor.dynamic_typing = True  # `5` is as good as `5.0`
        node.declare_parameter(name, default, descriptor)


def judge(parameters: list[Parameter]) -> SetParametersResult:
    try:
        for parameter in parameters:
            _check(parameter.name, parameter.value)
    except InputError as error:
        return SetParametersResult(successful=False, reason=str(error))
    return SetParametersResult(successful=True)


def cameras_of(node: Node) -> list[Camera]:
    names, *lists = (_split(node.get_parameter(n).value) for n in ("cameras", *TOPIC_PARAMETERS))
    images, depths, infos = (each * len(names) if each == [""] else each for each in lists)
    if not len(names) == len(images) == len(depths) == len(infos) or not all(images):
        raise InputError(
            f"`cameras` names {len(names)}, so image_topic must list as many topics, and so must "
            "depth_topic and camera_info_topic if they are set"
        )
    rows = zip(names, images, depths, infos, strict=True)
    return [
        Camera(name, image, depth, info or info_topic_of(image))
        for name, image, depth, info in rows
    ]


def _split(text: str) -> list[str]:
    return [entry.strip() for entry in text.split(",")]


def _check(name: str, value: Any) -> None:
    if name in MOST:
        if type(value) not in (int, float) or not 0 <= value <= MOST[name]:
            raise InputError(f"{name} must be a number from 0 to {MOST[name]:g}, not {value!r}")
    elif name in PARAMETERS and type(value) is not type(PARAMETERS[name][0]):
        raise InputError(f"{name} must be a {type(PARAMETERS[name][0]).__name__}, not {value!r}")
    elif name == "model":
        model_name(value)
    elif name in ("device", "backend"):
        check_names(*((value, "auto") if name == "device" else ("auto", value)))
    elif name == "cameras" and value:
        names = _split(value)
        if len(set(names)) < len(names) or not all(
            re.fullmatch(r"[A-Za-z]\w*", n, re.ASCII) for n in names
        ):
            raise InputError(f"cameras must be different words with commas between, not {value!r}")
    elif name in TOPIC_PARAMETERS:
        for topic in filter(None, _split(value)):
            try:
                validate_topic_name(topic)
            except InvalidTopicNameException as error:
                raise InputError(f"{name} {topic!r} is not a valid topic name") from error
