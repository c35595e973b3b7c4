"""The main loop of both executables, which SIGINT and SIGTERM end quickly and quietly."""

import os
import pkgutil
import signal
import sys
import threading
import time
from contextlib import suppress
from typing import Any, NoReturn

import psutil

from contact_perception.errors import InputError
from contact_perception.ros.transport import make_room_for_images

GRACE = 1.4  # seconds for an orderly end
SIGNALS = (signal.SIGINT, signal.SIGTERM)
_signalled = threading.Event()


def run_node(node_class: str) -> NoReturn:
    """`start` the node and spin it, until it has an `exit_status` or a signal comes."""
    try:
        _watch_signals()
        status = _run(node_class)
    except BaseException:
        if not _signalled.is_set():  # an interrupted library may raise anything
            raise
    _leave(0 if _signalled.is_set() else status)


def _leave(status: int) -> NoReturn:
    """Python's own exit would wait for, or crash under, a model that is still computing."""
    children = psutil.Process().children()  # a conversion that was cut short
    for child in children:
        with suppress(psutil.NoSuchProcess):
            child.kill()
    psutil.wait_procs(children, timeout=0.2)
    os._exit(status)


def _run(node_class: str) -> int:
    import rclpy
    from rclpy.exceptions import NameValidationException, ParameterException
    from rclpy.signals import SignalHandlerOptions

    make_room_for_images()
    node = None
    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        node = pkgutil.resolve_name(node_class)()
        node.start()
        return _spin(node)
    except (InputError, ParameterException, NameValidationException) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    finally:
        if node:
            node.destroy_node()
        rclpy.try_shutdown()


def _spin(node: Any) -> int:
    from rclpy.executors import SingleThreadedExecutor
    from rclpy.impl.implementation_singleton import rclpy_implementation

    executor = SingleThreadedExecutor()
    executor.add_node(node)
    while node.exit_status is None and not _signalled.is_set():
        try:
            executor.spin_once(timeout_sec=0.1)
        except rclpy_implementation.RCLError as error:
            # rclpy raises when a client asks for a lifecycle transition that is not possible now.
            node.get_logger().error(str(error), throttle_duration_sec=1)
    return node.exit_status


def _watch_signals() -> None:
    """Python's handlers, unlike rclpy's, interrupt a model that is loading. But they wait for a
    library's call to return, so a thread hears the signal too, and ends the process if need be."""

    def interrupt(*_: object) -> None:
        # Ctrl-C under `ros2 launch` arrives twice; the second must not break the shutdown.
        for number in SIGNALS:
            signal.signal(number, signal.SIG_IGN)
        _signalled.set()
        raise KeyboardInterrupt

    def end_at_last() -> None:
        while os.read(heard, 1)[0] not in SIGNALS:
            pass
        time.sleep(GRACE)
        _leave(0)

    heard, told = os.pipe2(os.O_CLOEXEC)
    os.set_blocking(told, False)
    signal.set_wakeup_fd(told)
    threading.Thread(target=end_at_last, daemon=True).start()
    for number in SIGNALS:
        signal.signal(number, interrupt)
