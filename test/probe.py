"""A ROS node for tests: it plays the camera and listens to a node in another process."""

import time
from collections import defaultdict
from functools import partial

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from lifecycle_msgs.srv import ChangeState, GetState
from rcl_interfaces.srv import SetParameters
from rclpy.node import Node
from rclpy.parameter import Parameter

from contact_perception.ros.outputs import TOPICS


class Probe(Node):
    def __init__(self, namespace):
        super().__init__("probe", namespace=namespace)
        self.heard = defaultdict(list)
        self.create_subscription(DiagnosticArray, "/diagnostics", self._diagnosed, 10)

    def listen(self, *names):
        for name in names:
            kind, qos = TOPICS[name.rpartition("/")[2]]
            self.create_subscription(kind, f"human_contact/{name}", self.heard[name].append, qos)

    def until(self, condition, meanwhile=None, patience=90):
        """Spin until `condition()` gives something, calling `meanwhile` twice a second."""
        deadline, due = time.monotonic() + patience, 0
        while not (found := condition()):
            assert time.monotonic() < deadline, f"gave up; last heard {self.heard['health'][-1:]}"
            if meanwhile and time.monotonic() > due:
                meanwhile()
                due = time.monotonic() + 0.5
            rclpy.spin_once(self, timeout_sec=0.05)
        return found

    def answers(self, camera, image, *names):
        """Send the image until each named topic has a message with its header."""

        def found():
            matching = [[m for m in self.heard[n] if m.header == image.header] for n in names]
            return all(matching) and [messages[-1] for messages in matching]

        return self.until(found, partial(camera.publish, image))

    def health(self, condition, meanwhile=None):
        """The next diagnostic status, as a dict, that meets the condition."""
        reports = self.heard["health"]
        reports.clear()
        return self.until(lambda: next(filter(condition, reports), None), meanwhile)

    def call(self, kind, service, request):
        client = self.create_client(kind, service)
        self.until(client.service_is_ready)
        future = client.call_async(request)
        self.until(future.done)
        self.destroy_client(client)
        return future.result()

    def connected(self, name):
        self.until(lambda: self.count_publishers(f"human_contact/{name}"))

    def set(self, name, value):
        request = SetParameters.Request(
            parameters=[Parameter(name, value=value).to_parameter_msg()]
        )
        return self.call(SetParameters, "contact_node/set_parameters", request).results[0]

    def state(self):
        return self.call(GetState, "contact_node/get_state", GetState.Request()).current_state.label

    def change(self, label):
        request = ChangeState.Request()
        request.transition.label = label
        return self.call(ChangeState, "contact_node/change_state", request).success

    def _diagnosed(self, report):
        for status in report.status:
            if status.name.startswith(f"{self.get_namespace()}/contact_node"):
                values = {entry.key: entry.value for entry in status.values}
                self.heard["health"].append(
                    values | {"message": status.message, "name": status.name}
                )
