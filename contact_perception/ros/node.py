"""The lifecycle node: configuring loads the model, activating reads the cameras."""

from dataclasses import replace
from functools import partial

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.clock import Clock, ClockType
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn

from contact_perception.cli import MODEL_OPTIONS
from contact_perception.errors import InputError, describe
from contact_perception.memory import give_memory_back, reuse_frame_memory
from contact_perception.newest import NewestWorker
from contact_perception.pipeline import Pipeline
from contact_perception.questions import answer
from contact_perception.ros.messages import messages
from contact_perception.ros.outputs import OF_A_CAMERA, Outputs
from contact_perception.ros.parameters import PARAMETERS, cameras_of, declare, judge
from contact_perception.ros.service import ImageService
from contact_perception.ros.stream import Stream

SUCCESS = TransitionCallbackReturn.SUCCESS


class ContactNode(LifecycleNode):
    exit_status = None  # it runs until it is stopped

    def __init__(self) -> None:
        super().__init__("contact_node")
        self.add_on_set_parameters_callback(judge)
        declare(self, PARAMETERS)
        self._pipeline: Pipeline | None = None
        self._worker: NewestWorker | None = None  # the only thread that calls the pipeline
        self._info: Outputs | None = None
        self._outputs: dict[str, Outputs] = {}  # of each camera, until the cleanup
        self._streams: dict[str, Stream] = {}
        self._failure = ""
        self._service = ImageService(self)
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)
        steady = Clock(clock_type=ClockType.STEADY_TIME)  # runs while simulated time stands still
        self.create_timer(0.1, self._watch, clock=steady)
        self.create_timer(1.0, self._diagnose, clock=steady)

    def start(self) -> None:
        if self.get_parameter("autostart").value and not (
            self.trigger_configure() == SUCCESS and self.trigger_activate() == SUCCESS
        ):
            raise InputError("contact_node could not start, for the reason above")

    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        self.get_logger().info("Loading the model. Its first start downloads and compiles it.")
        try:
            cameras = cameras_of(self)
            self._pipeline = Pipeline(**{n: self.get_parameter(n).value for n in MODEL_OPTIONS})
        except Exception as error:  # rclpy would swallow it without a word
            return self._fail(error)
        reuse_frame_memory()
        self._own_thresholds, self._failure = self._pipeline.thresholds, ""
        self._worker = NewestWorker(partial(answer, self._pipeline), self._pipeline.batch_size)
        self._info = Outputs(self, ["info"])
        self._outputs = {camera.name: Outputs(self, OF_A_CAMERA, camera.name) for camera in cameras}
        self._service.model = self._pipeline, self._worker
        self._set_thresholds(announce=True)
        self.get_logger().info(f"Loaded {self._pipeline}")
        return SUCCESS

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        assert self._pipeline and self._worker
        try:
            for camera in cameras_of(self):
                if not (outputs := self._outputs.get(camera.name)):
                    raise InputError("`cameras` has changed: clean up and configure the node again")
                self._streams[camera.name] = Stream(
                    self, camera, self._pipeline, self._worker, outputs
                )
        except Exception as error:
            self._stop_streams()
            return self._fail(error)
        self._failure = ""
        return SUCCESS

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._stop_streams()
        return SUCCESS

    def on_cleanup(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._unload(patience=None)
        give_memory_back()  # the next model must not find this one still in memory
        return SUCCESS

    on_shutdown = on_error = on_cleanup

    def destroy_node(self) -> None:
        self._unload(patience=0.3)
        # rclpy forgets this one. It would keep the node, and its shared memory, past our exit.
        self._state_machine.destroy_when_not_in_use()
        super().destroy_node()

    def _stop_streams(self) -> None:
        while self._streams:
            self._streams.popitem()[1].close()

    def _unload(self, patience: float | None) -> None:
        self._stop_streams()
        for outputs in filter(None, [*self._outputs.values(), self._info]):
            outputs.close()
        if self._worker:
            self._worker.stop(patience)
        self._service.release()
        self._pipeline = self._worker = self._info = None
        self._outputs = {}

    def _fail(self, error: Exception) -> TransitionCallbackReturn:
        self._failure = describe(error)
        self.get_logger().error(self._failure)
        return TransitionCallbackReturn.FAILURE

    def _watch(self) -> None:
        self._set_thresholds()
        for stream in self._streams.values():
            stream.watch()

    def _set_thresholds(self, announce: bool = False) -> None:
        """From a timer, because Humble has no callback for after a parameter is set."""
        if self._pipeline and self._info:
            given = {n: self.get_parameter(f"{n}_threshold").value for n in ("person", "contact")}
            wanted = replace(self._own_thresholds, **{n: v for n, v in given.items() if v})
            if announce or wanted != self._pipeline.thresholds:
                self._pipeline.thresholds = wanted
                self._info.publish("info", messages.info, self._pipeline.info)

    def _diagnose(self) -> None:
        idle = DiagnosticStatus.ERROR if self._failure else DiagnosticStatus.WARN
        healths = {name: stream.health() for name, stream in self._streams.items()}
        model: dict[str, object] = {}
        if pipeline := self._pipeline:
            model = {
                "model": pipeline.model,
                "device": pipeline.backend.device,
                "backend": pipeline.backend,
            }
        report = DiagnosticArray()
        report.header.stamp = self.get_clock().now().to_msg()
        for camera, (level, reason, values) in (
            healths or {"": (idle, self._failure or "not active", {})}
        ).items():
            if healths and level == DiagnosticStatus.WARN:
                self.get_logger().warning(reason, throttle_duration_sec=30)
            status = DiagnosticStatus(
                level=level,
                name=": ".join(filter(None, [self.get_fully_qualified_name(), camera])),
                message=reason,
                hardware_id=str(model.get("device", "")),
                values=[KeyValue(key=k, value=str(v)) for k, v in (values | model).items()],
            )
            report.status.append(status)
        self._diagnostics.publish(report)
