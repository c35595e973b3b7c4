"""The node as a robot runs it: real processes, over DDS."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from functools import partial
from itertools import count

import numpy as np
import psutil
import pytest
import yaml
from builtin_interfaces.msg import Time
from contact_msgs.msg import ContactEvent
from contact_msgs.srv import AnalyzeImage
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from rcl_interfaces.srv import DescribeParameters
from rclpy.qos import qos_profile_sensor_data
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header
from visualization_msgs.msg import Marker

from contact_perception import read_picture
from contact_perception.ros.messages import messages
from contact_perception.ros.outputs import TOPICS
from contact_perception.ros.parameters import PARAMETERS
from contact_perception.ros.processes import node_process
from contact_perception.sources.ros_image import ENCODINGS
from helpers import NOBODY, ROOT

TOPIC = "camera/image_raw"
# The real node, on a model that fails or dawdles when a picture's first byte tells it to.
FAULTY = """
import sys, time
from contact_perception import pipeline
from contact_perception.ros.contact_node import main

def sight(self, pictures, *more, sight=pipeline.Pipeline.sight_all):
    first = pictures[0][0, 0, 0] if pictures else 0
    if first == 1: raise RuntimeError("the model broke")
    if first == 2: bytearray(2**60)
    if first == 3: print("busy", file=sys.stderr, flush=True)
    while first == 3: sight(self, pictures, *more)
    return sight(self, pictures, *more)

pipeline.Pipeline.sight_all = sight
main()
"""


def stamp(seconds):
    return Time(sec=int(seconds), nanosec=round(seconds % 1 * 1e9))


def image(seconds, pixels):
    return messages.image(Header(stamp=stamp(seconds), frame_id="eye"), pixels)


def start(probe, log=None, **parameters):
    return node_process("contact_node", {"device": "cpu"} | parameters, probe.get_namespace(), log)


def show(probe, camera, pixels, *times):
    return [probe.answers(camera, image(t, pixels), "semantics")[0] for t in times][-1]


def open_contacts(probe):
    """Also checks that begins and ends alternate."""
    held = set()
    for event in probe.heard["events"]:
        key = event.person_id, event.contact.part
        assert (key in held) == (event.type == ContactEvent.END)
        held ^= {key}
    return held


@pytest.fixture
def faulty(probe, tmp_path):
    command = [sys.executable, "-c", FAULTY, "--ros-args", "-r", f"__ns:={probe.get_namespace()}"]
    with (tmp_path / "log").open("w") as log, subprocess.Popen(command, stderr=log) as node:
        yield node
        node.terminate()


def test_every_begin_ends_through_a_looping_bag_silence_deactivation_and_a_signal(probe, photo):
    camera, clock = (
        probe.create_publisher(Image, TOPIC, 2),
        probe.create_publisher(Clock, "/clock", 1),
    )
    probe.listen("semantics", "events", "markers")
    with start(probe, use_sim_time=True) as node:
        probe.connected("events")

        def begin(*times):
            for t in times:
                clock.publish(Clock(clock=stamp(t)))
                (person,) = show(probe, camera, photo, t).people
            probe.until(
                lambda: open_contacts(probe) == {(person.id, c.part) for c in person.parts} != set()
            )
            return person.id

        assert begin(50, 50.5) == 1
        assert begin(10, 10.5) == 2  # the bag starts again
        interrupted = [e for e in probe.heard["events"] if e.type == ContactEvent.END]
        assert {(e.reason, e.header.stamp.sec) for e in interrupted} == {
            (ContactEvent.INTERRUPTED, 50)
        }
        for number, stop in enumerate(
            (lambda: None, partial(probe.change, "deactivate"), node.terminate)
        ):
            if number:
                assert number == 1 or probe.change("activate")
                begin(10 + number, 10.5 + number)
            stop()
            probe.until(lambda: not open_contacts(probe))
            if number < 2:
                probe.until(
                    lambda: (
                        [m.action for m in probe.heard["markers"][-1].markers] == [Marker.DELETEALL]
                    )
                )


def test_depth_gives_positions_and_its_absence_a_reason(probe, photo):
    camera = probe.create_publisher(Image, TOPIC, 2)
    probe.listen("semantics", "markers")
    seconds, far = count(1), np.full((128, 128), 2000, np.uint16)
    with start(probe, depth_topic="depth"):

        def send(lag=0):
            now = next(seconds)
            _ = lag is None or depth.publish(image(now - lag, far))
            camera.publish(image(now, photo))

        def without(reason, lag=None):
            probe.health(lambda status: reason in status["message"], lambda: send(lag))
            return probe.heard["semantics"][-1].people[0]

        assert not without("set depth_topic").has_position
        depth = probe.create_publisher(Image, "depth", qos_profile_sensor_data)
        assert not without("set camera_info_topic", 0).has_position
        info = probe.create_publisher(CameraInfo, "camera/camera_info", TOPICS["info"][1])
        info.publish(CameraInfo(width=512, height=512, k=[500.0, 0, 256, 0, 500, 256, 0, 0, 1]))
        assert not without("depth is late", 0.4).has_position
        person = without("running", 0)
        assert [each.position.z for each in (person, *person.parts)] == [2] * (
            1 + len(person.parts)
        )
        # Not every frame gets markers, so the camera goes on.
        _, body, label, dots = probe.until(
            lambda: next((m.markers for m in probe.heard["markers"] if len(m.markers) == 4), None),
            send,
        )
        assert (body.pose.position.z, body.header.frame_id, len(body.colors)) == (
            2,
            "eye",
            len(body.points),
        )
        assert len({(c.r, c.g, c.b) for c in body.colors}) == 1 + len(
            {c.object for c in person.parts}
        )
        assert f"{person.parts[0].part}: {person.parts[0].object}" in label.text
        assert len(dots.points) == len(person.parts)
        show(probe, camera, read_picture(NOBODY), next(seconds))
        probe.until(lambda: len(probe.heard["markers"][-1].markers) == 1)


def test_a_flooding_camera_does_not_starve_another(probe, photo):
    fast, slow = (probe.create_publisher(Image, topic, 2) for topic in ("a", "b"))
    probe.listen("front/semantics", "rear/semantics")
    frames, empty = count(1), read_picture(NOBODY)[::4, ::4]
    probe.create_timer(0.005, lambda: fast.publish(image(next(frames), empty)))
    with start(probe, cameras="front, rear", image_topic="a,b"):
        probe.until(lambda: probe.heard["front/semantics"])
        probe.answers(slow, image(1, photo), "rear/semantics")
        for second in range(2, 8):  # each sent once
            slow.publish(image(second, photo))
            probe.until(lambda t=second: probe.heard["rear/semantics"][-1].header.stamp.sec == t)
        assert probe.health(
            lambda status: (
                status["name"].endswith("front")
                and float(status["input_hz"]) > float(status["output_hz"]) > 0
            )
        )
    assert {person.id for m in probe.heard["rear/semantics"] for person in m.people} == {1}
    assert not any(message.people for message in probe.heard["front/semantics"])


def test_parameters_change_while_it_runs_and_bad_ones_are_refused(probe, photo):
    camera = probe.create_publisher(Image, TOPIC, 2)
    probe.listen("semantics", "info")
    with start(probe, tracking=False):
        assert show(probe, camera, photo, 1).people[0].parts
        assert probe.set("contact_threshold", 1).successful
        probe.until(lambda: probe.heard["info"][-1].contact_threshold == 1)
        assert not show(probe, camera, photo, 2).people[0].parts
        refused = {
            "max_rate": -1.0,
            "smoothing": float("nan"),
            "person_threshold": "high",
            "device": "gpu",
            "model": "x",
            "cameras": "a,a",
        }
        for name, value in refused.items():
            answer = probe.set(name, value)
            assert not answer.successful
            assert name in answer.reason

        assert probe.set("max_rate", 0.01).successful
        before = len(probe.heard["semantics"])
        probe.health(
            lambda status: int(status["frames_skipped"]) >= 4,
            lambda: camera.publish(image(3, photo)),
        )
        assert len(probe.heard["semantics"]) <= before + 2
        assert probe.set("max_rate", 0).successful
        show(probe, camera, photo, 4)
        request = DescribeParameters.Request(names=list(PARAMETERS))
        for described in probe.call(
            DescribeParameters, "contact_node/describe_parameters", request
        ).descriptors:
            assert described.description
            assert bool(described.floating_point_range) == isinstance(
                PARAMETERS[described.name][0], float
            )


def test_the_service_analyses_one_image(probe, pipeline, photo):
    def ask(sent):
        return probe.call(AnalyzeImage, "human_contact/analyze", AnalyzeImage.Request(image=sent))

    with start(probe, autostart=False):
        assert ask(image(1, photo)).message == "the node is not configured"
        assert probe.change("configure")
        assert "unknown encoding" in ask(Image()).message
        answer = ask(image(2, photo))
    assert answer.success
    assert [c.part for c in answer.semantics.people[0].parts] == [
        c.part for c in pipeline(photo).people[0].contacts
    ]
    assert answer.hot_mask.header == answer.vertices.header == image(2, photo).header


def test_the_example_says_what_is_touched(probe, photo, tmp_path):
    command = [
        sys.executable,
        ROOT / "examples/listener.py",
        "--ros-args",
        "-r",
        f"__ns:={probe.get_namespace()}",
    ]
    camera, said = probe.create_publisher(Image, TOPIC, 2), tmp_path / "said"
    frames = count(1, 0.5)
    with said.open("w") as out, subprocess.Popen(command, stdout=out) as listener, start(probe):
        try:
            # Each pair of frames begins a contact, which the next ends by going back in time.
            probe.until(
                lambda: "no longer" in said.read_text(),
                lambda: camera.publish(image(1 + next(frames) % 1, photo)),
            )
        finally:
            listener.send_signal(signal.SIGINT)
    assert "_hand touches " in said.read_text()
    assert listener.returncode == 0


def test_a_failing_model_and_a_restarted_camera_cost_only_their_frames(probe, faulty, photo):
    probe.listen("semantics")
    for code, cause in ((1, "the model broke"), (2, "MemoryError")):
        camera, bad = probe.create_publisher(Image, TOPIC, 2), np.full((8, 8, 3), code, np.uint8)
        probe.health(
            lambda s, cause=cause: cause in s["message"], partial(camera.publish, image(9, bad))
        )
        assert show(probe, camera, photo[::code], code).image_height == 512 // code
        probe.destroy_publisher(camera)


sides = st.integers(0, 9) | st.sampled_from([2**16, 2**31, 2**32 - 1])
fields = {"width": sides, "height": sides, "step": sides, "is_bigendian": st.integers(0, 255)}
frames = st.builds(
    Image,
    encoding=st.sampled_from(list(ENCODINGS)) | st.text("a8_; %{é"),
    data=st.binary(max_size=60),
    **fields,
)


def test_2000_malformed_frames_cost_one_throttled_message(probe, photo, tmp_path):
    camera, sent = probe.create_publisher(Image, TOPIC, 10), []

    @settings(max_examples=2000, suppress_health_check=list(HealthCheck))
    @given(frames.filter(lambda m: not 0 < m.height * max(m.step, m.width) <= len(m.data)))
    def collect(frame):
        sent.append(frame)

    collect()
    probe.listen("semantics")
    with (tmp_path / "log").open("w") as log, start(probe, log):
        show(probe, camera, photo, 1)
        begun = time.monotonic()
        while True:  # until all have been decoded, not merely skipped
            for frame in sent:
                camera.publish(frame)
                time.sleep(0.002)
            if int(probe.health(lambda _: True)["frames_failed"]) >= 2000:
                break
        assert show(probe, camera, photo, 2).people
    said = (tmp_path / "log").read_text()
    assert 1 <= said.count("[ERROR]") <= 1 + (time.monotonic() - begun) / 5
    assert "Error(" not in said  # each had a message of ours


def test_20_cycles_leave_nothing_behind(probe, photo):
    camera = probe.create_publisher(Image, TOPIC, 2)
    probe.listen("semantics")
    with start(probe, autostart=False) as node:
        process, held = psutil.Process(node.pid), []
        for cycle in range(1, 21):
            assert probe.change("configure") and probe.change("activate")
            assert show(probe, camera, photo, cycle).people
            assert probe.change("deactivate") and probe.change("cleanup")
            held.append(np.array([process.num_threads(), process.num_fds()]))
    assert (held[-1] <= held[4] + 2).all()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("during", ["loading", "idling", "inference"])
def test_a_signal_ends_it_cleanly(probe, request, tmp_path, monkeypatch, number, during):
    if during == "loading":  # with nothing cached, the model is converted in a child process
        monkeypatch.setenv("CONTACT_PERCEPTION_CACHE", str(tmp_path))
    node, log = request.getfixturevalue("faulty"), tmp_path / "log"
    camera, process = probe.create_publisher(Image, TOPIC, 2), psutil.Process(node.pid)
    if during == "loading":
        probe.until(process.children)
    elif during == "idling":
        probe.until(camera.get_subscription_count)
    else:
        probe.until(
            lambda: "busy" in log.read_text(),
            partial(camera.publish, image(1, np.full((8, 8, 3), 3, np.uint8))),
        )
    children = process.children(recursive=True)
    segments = [f.path for f in process.open_files() if re.search(r"fastrtps_\w{16}_el$", f.path)]
    os.kill(node.pid, number)
    assert node.wait(30) == 0
    assert not any(child.is_running() for child in children)
    assert "Traceback" not in log.read_text()
    assert not list(tmp_path.rglob(".partial-*"))
    assert segments and not any(os.path.exists(lock.removesuffix("_el")) for lock in segments)


def test_the_viewers_layouts_name_real_topics():
    for name, load in (("contact.rviz", yaml.safe_load), ("foxglove.json", json.loads)):
        topics = set(
            re.findall(r"human_contact/(\w+)", str(load((ROOT / "config" / name).read_text())))
        )
        assert {"markers", "overlay"} <= topics <= set(TOPICS)
