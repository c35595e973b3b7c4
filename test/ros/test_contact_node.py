import signal

import cv2
import numpy as np
import pytest
import yaml
from builtin_interfaces.msg import Time
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header

from contact_perception import read_picture
from contact_perception.ros.messages import messages
from contact_perception.ros.parameters import PARAMETERS
from contact_perception.ros.processes import node_process
from contact_perception.sources.ros_image import decode_message
from helpers import NOBODY, ROOT

RESULTS = ("semantics", "vertices", "hot_mask", "overlay")
TOPIC = "camera/image_raw"


def header(second):
    return Header(stamp=Time(sec=second, nanosec=7), frame_id="eye")


def start(probe, log=None, **parameters):
    return node_process("contact_node", {"device": "cpu"} | parameters, probe.get_namespace(), log)


def test_real_images_come_back_as_the_pipelines_results(probe, pipeline, photo):
    wanted = pipeline(photo)
    (person,) = wanted.people
    camera = probe.create_publisher(Image, TOPIC, 2)
    probe.listen(*RESULTS)
    with start(probe) as node:
        found = probe.answers(camera, messages.image(header(1), photo), *RESULTS)
        empty = probe.answers(camera, messages.image(header(2), read_picture(NOBODY)), *RESULTS)
        probe.listen("info")  # late, so it must be latched
        (info,) = probe.until(lambda: probe.heard["info"])
        health = probe.health(lambda status: status["message"] == "running")
        node.send_signal(signal.SIGINT)
        assert node.wait(30) == 0

    semantics, vertices, hot_mask, overlay = found
    (said,), (mesh,) = semantics.people, vertices.people
    assert said.id == mesh.id == 1
    assert (said.box.x, said.box.y, said.box.width, said.box.height) == pytest.approx(person.box)
    assert [(c.part, c.object) for c in said.parts] == [(c.part, c.object) for c in person.contacts]
    assert said.unknown_parts == person.unknown
    assert np.allclose(mesh.probability, person.vertex_probability)
    named = {info.object_names[index] for index in set(mesh.object) - {mesh.NO_OBJECT}}
    assert named == {contact.object for contact in said.parts}
    assert all(info.part_names[contact.part_id - 1] == contact.part for contact in said.parts)
    assert len(mesh.probability) == len(info.vertex_part) == info.vertex_count
    assert hot_mask.mask.encoding == "mono8"
    assert (decode_message(hot_mask.mask)[..., 0] == wanted.mask).all()
    assert (decode_message(overlay) != photo).any()
    assert (health["device"], health["backend"]) == (info.device, info.backend)
    assert info.backend == str(pipeline.backend)
    assert not (empty[0].people or empty[1].people or empty[2].regions or any(empty[2].mask.data))


def test_it_follows_the_camera_from_reliable_raw_to_best_effort_compressed(probe, photo):
    probe.listen("semantics")
    with start(probe):
        assert probe.health(lambda status: "set image_topic" in status["message"])
        camera = probe.create_publisher(Image, TOPIC, 2)
        assert probe.answers(camera, messages.image(header(1), photo), "semantics")[0].people
        probe.destroy_publisher(camera)
        probe.until(lambda: not probe.count_subscribers(TOPIC))
        camera = probe.create_publisher(CompressedImage, TOPIC, qos_profile_sensor_data)
        data = cv2.imencode(".jpg", photo, [cv2.IMWRITE_JPEG_QUALITY, 60])[1].tobytes()
        jpeg = CompressedImage(header=header(2), format="jpeg", data=data)
        assert probe.answers(camera, jpeg, "semantics")[0].people


def test_a_bad_frame_costs_only_itself_and_a_burst_ends_on_its_newest(probe, photo):
    camera = probe.create_publisher(Image, TOPIC, 50)
    probe.listen("semantics")
    small = photo[::8, ::8]
    short = messages.image(header(5), small)
    short.height *= 2
    with start(probe):
        health = probe.health(lambda s: "too few" in s["message"], lambda: camera.publish(short))
        assert "frame 5.000000007" in health["message"]
        probe.answers(camera, messages.image(header(6), small), "semantics")
        for second in range(100, 140):
            camera.publish(messages.image(header(second), small))
        probe.until(lambda: probe.heard["semantics"][-1].header == header(139))
        health = probe.health(lambda status: int(status["frames_skipped"]))
    stamps = [message.header.stamp.sec for message in probe.heard["semantics"]]
    assert stamps == sorted(stamps)
    assert 5 not in stamps
    assert int(health["frames_failed"]) >= 1


def test_a_lifecycle_manager_drives_it_even_in_the_wrong_order(probe, photo):
    camera = probe.create_publisher(Image, TOPIC, 2)
    probe.listen("semantics")
    with start(probe, autostart=False):
        assert probe.state() == "unconfigured"
        assert not probe.change("activate")
        for second in (1, 2):
            assert probe.change("configure")
            assert probe.change("activate")
            assert not probe.change("configure")
            assert probe.answers(camera, messages.image(header(second), photo), "semantics")
            assert probe.change("deactivate")
            probe.until(lambda: not camera.get_subscription_count())
            assert probe.change("cleanup")
        assert probe.change("shutdown")
        assert probe.state() == "finalized"


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"weights": "nowhere"}, "contact-train export"),
        ({"image_topic": "no spaces"}, "no spaces"),
        ({"max_rate": -2}, "max_rate must be a number from 0 to 1000"),
        ({"cameras": "a,b"}, "image_topic must list as many"),
        ({"device": "cuda:63"}, "Install NVIDIA's driver"),
        ({"autostart": "yes"}, "autostart"),
    ],
)
def test_bad_parameters_stop_start_up(probe, tmp_path, parameters, cause):
    with (tmp_path / "log").open("w") as log, start(probe, log, **parameters) as node:
        assert node.wait(120) == 2
    said = (tmp_path / "log").read_text()
    assert cause in said
    assert "Traceback" not in said


def test_the_shipped_parameter_file_states_the_defaults():
    shipped = yaml.safe_load((ROOT / "config" / "contact.yaml").read_text())
    assert shipped["/**"]["ros__parameters"] == {n: v for n, (v, _) in PARAMETERS.items()}
