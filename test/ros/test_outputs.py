from contact_msgs.msg import HotMask

from contact_perception.ros.outputs import Outputs


def test_a_message_is_built_only_for_a_subscriber(probe):
    outputs, built = Outputs(probe, ["hot_mask"]), []

    def build():
        built.append(HotMask())
        return built[-1]

    outputs.publish("hot_mask", build)
    assert not built
    probe.listen("hot_mask")
    assert probe.until(lambda: probe.heard["hot_mask"], lambda: outputs.publish("hot_mask", build))
