"""What both executables share: parameters, and a main loop that ends cleanly."""

import signal
import sys
from collections.abc import Callable, Mapping
from typing import Any

import rclpy
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.exceptions import NameValidationException, ParameterException
from rclpy.executors import SingleThreadedExecutor
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from contact_perception.errors import InputError

IMAGE_TOPIC = ("camera/image_raw", "the camera's sensor_msgs/Image or CompressedImage topic")


def declare(node: Node, table: Mapping[str, tuple[Any, str]], **traits: bool) -> None:
    """`table` gives each parameter's default and meaning."""
    for name, (default, meaning) in table.items():
        node.declare_parameter(name, default, ParameterDescriptor(description=meaning, **traits))


def run_node(create: Callable[[], Any]) -> int:
    """`start` the node and spin it, until it has an `exit_status` or SIGINT or SIGTERM comes."""
    # Python's handlers, unlike rclpy's, also interrupt a model that is still loading.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _interrupt)
    node = None
    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        node = create()
        node.start()
        return _spin(node)
    except KeyboardInterrupt:
        return 0
    except (InputError, ParameterException, NameValidationException) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    finally:
        if node:
            node.destroy_node()
        rclpy.try_shutdown()


def _spin(node: Any) -> int:
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    while node.exit_status is None:
        try:
            executor.spin_once(timeout_sec=0.1)
        except rclpy_implementation.RCLError as error:
            # rclpy raises when a client asks for a lifecycle transition that is not possible now.
            node.get_logger().error(str(error), throttle_duration_sec=1)
    return node.exit_status


def _interrupt(*_: object) -> None:
    # Ctrl-C under `ros2 launch` arrives twice; the second must not break the shutdown.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt
