import subprocess
import sys

import pytest

pytest.importorskip("contact_perception.models.intel")

# In a new process, because only a process's first calls are at risk.
FIRST_CALLS_TOGETHER = """
import sys, threading
from concurrent.futures import ThreadPoolExecutor
import numpy as np
from contact_perception.models import intel

given = intel.ov.opset13.parameter([4], intel.ov.Type.f32)
intel.save(intel.ov.Model([intel.ov.opset13.relu(given)], [given]), sys.argv[1])
models, together = [intel.Compiled(sys.argv[1], True) for _ in range(8)], threading.Barrier(8)
sys.setswitchinterval(1e-6)

def call(model):
    together.wait()
    return model(np.ones(4, np.float32))[0].sum()

print(sum(ThreadPoolExecutor(8).map(call, models)))
"""


def test_threads_can_make_their_first_calls_together(tmp_path):
    command = [sys.executable, "-c", FIRST_CALLS_TOGETHER, tmp_path / "relu.xml"]
    assert float(subprocess.check_output(command, timeout=60)) == 32
