"""Run the nodes as child processes that stay on this host."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, MutableMapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from contact_perception.ros.transport import PROFILE_VARIABLES


def stay_on_this_host(environment: MutableMapping[str, str]) -> None:
    """Confine ROS to localhost and to a domain of its own, whatever the user's settings were."""
    reaching_out = (
        "ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER", "ROS_LOCALHOST_ONLY", "CYCLONEDDS_URI",
        *PROFILE_VARIABLES,
    )  # fmt: skip
    for name in reaching_out:
        environment.pop(name, None)
    environment["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    if environment.get("ROS_DISTRO") == "humble":  # which ignores the range
        environment["ROS_LOCALHOST_ONLY"] = "1"
    taken = environment.get("ROS_DOMAIN_ID")
    free = [str(domain) for domain in range(50, 100) if str(domain) != taken]
    environment["ROS_DOMAIN_ID"] = free[os.getpid() % len(free)]


@contextmanager
def node_process(
    executable: str,
    parameters: Mapping[str, Any],
    namespace: str = "/",
    log: IO[Any] | int | None = None,
) -> Iterator[subprocess.Popen[bytes]]:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "parameters.yaml"
        settings = {"/**": {"ros__parameters": parameters}}
        file.write_text(json.dumps(settings, ensure_ascii=False))  # JSON is YAML
        command = [sys.executable, "-m", f"contact_perception.ros.{executable}", "--ros-args"]
        command += ["--params-file", str(file), "-r", f"__ns:={namespace}"]
        process = subprocess.Popen(command, stderr=log)
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(timeout=10)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()
