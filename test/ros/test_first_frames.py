import subprocess
import sys

# In a new process, where no other test has imported anything.
FIRST_FRAMES = """
import sys
from rclpy.type_support import check_for_type_support
from std_msgs.msg import Header
from contact_perception import Pipeline, read_picture
from contact_perception.commands.demo import sample_photo
from contact_perception.ros import node, outputs, pictures, stream

for kind, _ in outputs.TOPICS.values():
    check_for_type_support(kind)  # as making a publisher does
pipeline, rgb = Pipeline(device="cpu"), read_picture(sample_photo())
tracker, before = stream.Tracker(pipeline), set(sys.modules)
for time in (0.0, 0.1):
    result = tracker(rgb, time)
assert result.people
stream.messages.hot_mask(Header(), result)
pictures.draw_overlay(rgb, result)
pictures.Markers(pipeline.body, pipeline.info.objects)(Header(), result)
print(*sorted(set(sys.modules) - before))
"""


def test_the_first_person_does_not_wait_for_an_import():
    assert subprocess.check_output([sys.executable, "-c", FIRST_FRAMES], timeout=300).split() == []
