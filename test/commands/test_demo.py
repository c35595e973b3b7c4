import subprocess
import sys

import pytest

from contact_perception.ros.processes import stay_on_this_host

pytest.importorskip("rclpy")


def demo(folder, *arguments):
    command = [sys.executable, "-m", "contact_perception", "demo", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)


def test_the_demo_shows_contact_and_keeps_earlier_pictures(tmp_path):
    (tmp_path / "demo-output").mkdir()
    done = demo(tmp_path)
    assert done.returncode == 0, done.stderr
    assert all(
        f"{topic}:" in done.stdout for topic in ("info", "semantics", "vertices", "hot_mask")
    )
    assert "_hand on " in done.stdout
    assert [path.parent.name for path in tmp_path.glob("*/*.jpg")] == ["demo-output-2"]


def test_a_missing_input_is_named(tmp_path):
    done = demo(tmp_path, "absent.jpg")
    assert done.returncode == 2
    assert "absent.jpg" in done.stderr
    assert "Traceback" not in done.stderr


def test_the_users_network_settings_are_dropped():
    settings = {"ROS_STATIC_PEERS": "robot", "ROS_DOMAIN_ID": "60", "ROS_DISTRO": "humble"}
    stay_on_this_host(settings)
    assert settings.pop("ROS_DOMAIN_ID") != "60"
    assert settings == {
        "ROS_DISTRO": "humble",
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
        "ROS_LOCALHOST_ONLY": "1",
    }
