import shutil

from sensor_msgs.msg import Image

from contact_perception import read_picture
from contact_perception.commands.demo import sample_photo
from contact_perception.ros.processes import node_process
from contact_perception.sources.ros_image import decode_message
from helpers import NOBODY


def test_a_folder_is_sent_in_order_and_a_bad_file_shows_in_the_status(probe, tmp_path):
    shutil.copy(sample_photo(), tmp_path / "a.png")
    (tmp_path / "b.png").write_text("broken")
    shutil.copy(NOBODY, tmp_path / "c.png")
    images = []
    probe.create_subscription(Image, "camera/image_raw", images.append, 5)
    parameters = {"source": str(tmp_path), "loop": False, "frame_id": "eye"}
    with node_process("camera_node", parameters, probe.get_namespace()) as camera:
        probe.until(lambda: len(images) == 2)
        assert camera.wait(30) == 1
    assert images[0].header.frame_id == "eye"
    for image, name in zip(images, ("a.png", "c.png"), strict=True):
        assert (decode_message(image) == read_picture(tmp_path / name)).all()
