import numpy as np
from contact_msgs.msg import ModelInfo
from rclpy.serialization import deserialize_message, serialize_message
from std_msgs.msg import Header

from contact_perception.bags import types
from contact_perception.ros.messages import messages
from contact_perception.ros.outputs import TOPICS


def test_ros_reads_from_our_bags_what_the_node_would_send(pipeline, photo):
    result, header = pipeline(photo), Header(frame_id="eye")
    header.stamp.sec = 2

    def built(maker, header):
        return {
            "semantics": maker.semantics(header, result),
            "vertices": maker.vertices(header, result, "anny"),
            "hot_mask": maker.hot_mask(header, result),
            "overlay": maker.image(header, np.asfortranarray(photo)),
            "info": maker.info(pipeline.info),
        }

    sent = built(messages, header)
    for name, message in built(types.messages, types.header(2 * 10**9, "eye")).items():
        data, kind = types.typestore().serialize_cdr(message, message.__msgtype__), TOPICS[name][0]
        assert deserialize_message(bytes(data), kind) == deserialize_message(
            serialize_message(sent[name]), kind
        )
    assert sent["info"].format_version == ModelInfo.FORMAT_VERSION
