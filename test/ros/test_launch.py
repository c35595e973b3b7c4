import shutil
import signal
import subprocess

import pytest

from contact_perception.commands.demo import sample_photo


@pytest.mark.skipif(not shutil.which("ros2"), reason="the ros2 command is not installed")
def test_the_launch_file_feeds_a_photo_to_the_node(probe):
    probe.listen("semantics")
    command = ["ros2", "launch", "--noninteractive", "contact_perception", "contact.launch.py"]
    command += [f"namespace:={probe.get_namespace()}", f"source:={sample_photo()}"]
    with subprocess.Popen([*command, "image_topic:=eye/raw"]) as launch:
        try:
            assert probe.until(lambda: probe.heard["semantics"])[0].people
        finally:
            launch.send_signal(signal.SIGINT)
    assert launch.returncode == 0
