"""Feed the real node a 30 Hz 1080p camera, and watch the age of its results and its memory.

Then time how quickly it ends on a signal. Run it on an idle machine; it exits with 1 on a miss.
"""

import argparse
import json
import os
import signal
import struct
import threading
import time
from typing import Any, NoReturn

import cv2
import numpy as np
import psutil
import rclpy
from contact_msgs.msg import SemanticContactArray
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.serialization import serialize_message
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from contact_perception import read_picture
from contact_perception.commands.demo import sample_photo
from contact_perception.messages import seconds_of
from contact_perception.ros.messages import messages
from contact_perception.ros.outputs import TOPICS
from contact_perception.ros.processes import node_process, stay_on_this_host

RATE = 30
WARM_UP = 0.1  # of the run


def frames() -> list[bytes]:
    """A man who drifts across the picture, and then nobody, so that tracks begin and end."""
    man = np.pad(
        cv2.resize(read_picture(sample_photo()), (1080, 1080)), ((0, 0), (0, 840), (0, 0)), "edge"
    )
    pictures = [np.roll(man, 60 * step, axis=1) for step in range(8)] + [np.zeros_like(man)] * 2
    return [serialize_message(messages.image(Header(), picture)) for picture in pictures]


def endure(node: Any, seconds: float, topics: list[str]) -> dict[str, float]:
    ages: list[tuple[float, float]] = []
    processing: list[float] = []
    memory: list[float] = []

    def heard(message: Any) -> None:
        ages.append((time.time(), 1000 * (time.time() - seconds_of(message.header.stamp))))

    def diagnosed(report: Any) -> None:
        if values := [v.value for v in report.status[0].values if v.key == "processing_ms"]:
            processing.append(float(values[0]))
            memory.append(psutil.Process(process.pid).memory_info().rss / 1e6)

    camera, pictures = node.create_publisher(Image, "camera/image_raw", 2), frames()
    node.create_subscription(SemanticContactArray, "human_contact/semantics", heard, 10)
    for name in topics:
        kind, qos = TOPICS[name]
        node.create_subscription(kind, f"human_contact/{name}", lambda _: None, qos, raw=True)
    with node_process("contact_node", {}) as process:
        node.create_subscription(DiagnosticArray, "/diagnostics", diagnosed, 10)
        while not camera.get_subscription_count():
            time.sleep(0.1)
        start = time.time()
        for index in range(int(seconds * RATE)):
            time.sleep(max(0, start + index / RATE - time.time()))
            data, stamp = pictures[index // RATE % len(pictures)], divmod(time.time_ns(), 10**9)
            camera.publish(b"".join([data[:4], struct.pack("<iI", *stamp), memoryview(data)[12:]]))
        times, age = np.array(ages).T
        held = np.array_split(memory[int(WARM_UP * len(memory)) :], 9)
    fifths = np.array_split(age[times > start + WARM_UP * seconds], 5)
    return {
        "results_a_second": len(age) / seconds,
        "processing_ms": float(np.median(processing)),
        "age_median_ms": float(np.median(np.concatenate(fifths))),
        "age_p95_ms": float(np.quantile(np.concatenate(fifths), 0.95)),
        "age_p95_first_fifth_ms": float(np.quantile(fifths[0], 0.95)),
        "age_p95_last_fifth_ms": float(np.quantile(fifths[-1], 0.95)),
        "memory_mb": float(np.median(held[-1])),
        "memory_growth_percent": float(100 * (np.median(held[-1]) / np.median(held[0]) - 1)),
    }


def slowest_end(node: Any, parameters: dict[str, str], moments: list[float]) -> float:
    """Signals at these moments after the start find the node loading, idle and busy."""
    camera, picture, slowest = node.create_publisher(Image, "signalled", 2), frames()[0], 0.0
    for number, moment in enumerate(moments):
        with node_process("contact_node", parameters | {"image_topic": "signalled"}) as process:
            time.sleep(moment)
            if number % 2:
                camera.publish(picture)
                time.sleep(0.04)
            start = time.monotonic()
            process.send_signal(signal.SIGINT if number % 4 < 2 else signal.SIGTERM)
            status = process.wait()
            slowest = max(slowest, time.monotonic() - start if status == 0 else np.inf)
    return slowest


def main() -> NoReturn:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument(
        "--topics", nargs="*", default=["events"], choices=list(TOPICS), help="beside semantics"
    )
    arguments = parser.parse_args()
    stay_on_this_host(os.environ)
    rclpy.init(args=[])
    node = rclpy.create_node("endurance")
    threading.Thread(target=rclpy.spin, args=[node], daemon=True).start()
    figures = {"slowest_end_s": slowest_end(node, {}, [0.3, 0.6, 0.9, 1.3, 4, 4, 4, 4])}
    figures |= endure(node, arguments.seconds, arguments.topics)
    print(
        json.dumps({name: round(value, 2) for name, value in figures.items()}, indent=1), flush=True
    )
    fresh = figures["age_p95_ms"] < 2 * figures["processing_ms"] + 50
    os._exit(not (fresh and figures["memory_growth_percent"] < 2 and figures["slowest_end_s"] < 2))


if __name__ == "__main__":
    main()
