"""ONNX Runtime, with its telemetry off. Import it from here only."""

import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read on import

import onnxruntime

onnxruntime.disable_telemetry_events()


def open_session(model: bytes, device: str) -> onnxruntime.InferenceSession:
    """On the GPU only if `onnxruntime-gpu` is the installed build."""
    cuda = "CUDAExecutionProvider"
    on_gpu = device != "cpu" and cuda in onnxruntime.get_available_providers()
    gpu = [(cuda, {"device_id": int(device.partition(":")[2] or 0)})] if on_gpu else []
    return onnxruntime.InferenceSession(model, providers=[*gpu, "CPUExecutionProvider"])
