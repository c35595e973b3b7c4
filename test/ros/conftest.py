import uuid

import pytest

rclpy = pytest.importorskip("rclpy")


@pytest.fixture
def probe():
    from probe import Probe

    rclpy.init(args=[])
    node = Probe(f"/test_{uuid.uuid4().hex}")
    yield node
    node.destroy_node()
    rclpy.shutdown()
