"""For `bench`: the real node, from publishing a frame to receiving all three of its results."""

import os
import subprocess
import time
from dataclasses import replace
from functools import partial
from typing import Any

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.serialization import serialize_message
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from contact_perception.bags.writer import OUTPUTS
from contact_perception.bench.models import Options, all_outputs
from contact_perception.bench.scenes import CASES, scene
from contact_perception.bench.timing import Row, age, in_turns
from contact_perception.errors import InputError
from contact_perception.pipeline import Pipeline
from contact_perception.ros.live import PATIENCE, SETTLE
from contact_perception.ros.messages import messages
from contact_perception.ros.outputs import TOPICS
from contact_perception.ros.processes import node_process, stay_on_this_host
from contact_perception.ros.transport import make_room_for_images


def round_trips(options: Options) -> list[Row]:
    stay_on_this_host(os.environ)
    make_room_for_images()
    rclpy.init(args=[])
    node, executor, heard = rclpy.create_node("bench"), SingleThreadedExecutor(), set[str]()
    executor.add_node(node)
    camera = node.create_publisher(Image, "camera/image_raw", 2)

    def hear(name: str, _: Any) -> None:
        heard.add(name)

    for name in OUTPUTS:
        kind, qos = TOPICS[name]
        node.create_subscription(kind, f"human_contact/{name}", partial(hear, name), qos, raw=True)

    def ask(frame: bytes) -> None:
        heard.clear()
        camera.publish(frame)
        deadline = time.monotonic() + PATIENCE
        while len(heard) < len(OUTPUTS):
            executor.spin_once(1)
            if time.monotonic() > deadline:
                raise InputError("the node gave no result; a firewall on localhost can cause that")

    rows, overheads, started, pipeline = [], [], None, Pipeline(**options.model)
    with node_process("contact_node", options.model, log=subprocess.DEVNULL) as process:
        while not camera.get_subscription_count():
            if process.poll() is not None:
                raise InputError("the node did not start")
            time.sleep(0.02)
        time.sleep(SETTLE)
        for size, people in CASES:
            rgb = scene(size, people)
            call = partial(ask, serialize_message(messages.image(Header(), rgb)))
            call()
            started = started or age(process.pid)
            # In turns, so that a machine whose speed drifts slows both alike.
            whole, alone = in_turns([call, partial(all_outputs, pipeline, [rgb])], options.seconds)
            rows.append(Row("node", size, people).timed(whole, process.pid))
            beyond = Row("node: beyond the model", size, people).timed(whole - alone)
            overheads.append(replace(beyond, rate=None, memory_mb=None, gpu_mb=None))
    return [replace(rows[0], start_s=started), *rows[1:], *overheads]
