"""The lifecycle node: configuring loads the model, activating reads the camera."""

import sys

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.clock import Clock, ClockType
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn

from contact_perception.cli import MODEL_OPTIONS
from contact_perception.errors import InputError, describe
from contact_perception.pipeline import Pipeline
from contact_perception.ros.messages import messages
from contact_perception.ros.outputs import Outputs
from contact_perception.ros.running import IMAGE_TOPIC, declare, run_node
from contact_perception.ros.stream import Stream

PARAMETERS = {
    "image_topic": IMAGE_TOPIC,
    **MODEL_OPTIONS,
    "autostart": (True, "configure and activate at once; false waits for a lifecycle manager"),
}
SUCCESS = TransitionCallbackReturn.SUCCESS


class ContactNode(LifecycleNode):
    exit_status = None  # it runs until it is stopped

    def __init__(self) -> None:
        super().__init__("contact_node")
        declare(self, PARAMETERS)
        self._pipeline: Pipeline | None = None
        self._outputs: Outputs | None = None
        self._stream: Stream | None = None
        self._failure = ""
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)
        steady = Clock(clock_type=ClockType.STEADY_TIME)  # runs while simulated time stands still
        self.create_timer(0.1, self._follow_camera, clock=steady)
        self.create_timer(1.0, self._diagnose, clock=steady)

    def start(self) -> None:
        if self.get_parameter("autostart").value and not (
            self.trigger_configure() == SUCCESS and self.trigger_activate() == SUCCESS
        ):
            raise InputError("contact_node could not start, for the reason above")

    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        self.get_logger().info("Loading the model. Its first start downloads and compiles it.")
        try:
            self._pipeline = Pipeline(**{n: self.get_parameter(n).value for n in MODEL_OPTIONS})
        except Exception as error:  # rclpy would swallow it without a word
            return self._fail(error)
        self._outputs, self._failure = Outputs(self), ""
        self._outputs.publish("info", messages.info, self._pipeline.info)
        self.get_logger().info(f"Loaded {self._pipeline}")
        return SUCCESS

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        assert self._pipeline and self._outputs
        topic = self.get_parameter("image_topic").value
        try:
            self._stream, self._failure = Stream(self, topic, self._pipeline, self._outputs), ""
        except Exception as error:
            return self._fail(error)
        return SUCCESS

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._stop_stream()
        return SUCCESS

    def on_cleanup(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._stop_stream()
        if self._outputs:
            self._outputs.close()
        self._pipeline = self._outputs = None
        return SUCCESS

    on_shutdown = on_error = on_cleanup

    def destroy_node(self) -> None:
        self._stop_stream()
        super().destroy_node()

    def _stop_stream(self) -> None:
        if self._stream:
            self._stream.close()
        self._stream = None

    def _fail(self, error: Exception) -> TransitionCallbackReturn:
        self._failure = describe(error)
        self.get_logger().error(self._failure)
        return TransitionCallbackReturn.FAILURE

    def _follow_camera(self) -> None:
        if self._stream:
            self._stream.link.follow()

    def _diagnose(self) -> None:
        values: dict[str, object] = {}
        if self._stream:
            level, reason, values = self._stream.health()
            if level == DiagnosticStatus.WARN:
                self.get_logger().warning(reason, throttle_duration_sec=30)
        else:
            level = DiagnosticStatus.ERROR if self._failure else DiagnosticStatus.WARN
            reason = self._failure or "not active"
        if pipeline := self._pipeline:
            backend = pipeline.backend
            values |= {
                "model": pipeline.model,
                "device": backend.device,
                "backend": backend,
            }
        status = DiagnosticStatus(
            level=level,
            name=self.get_fully_qualified_name(),
            message=reason,
            hardware_id=str(values.get("device", "")),
            values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
        )
        report = DiagnosticArray(status=[status])
        report.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics.publish(report)


def main() -> int:
    return run_node(ContactNode)


if __name__ == "__main__":
    sys.exit(main())
