"""Lets a process send whole images through Fast DDS's shared memory."""

import os
from pathlib import Path

PROFILE_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")


def make_room_for_images() -> None:
    """Before `rclpy.init`. It yields to the user's own choice of transport."""
    chosen = any(map(os.environ.get, (*PROFILE_VARIABLES, "FASTDDS_BUILTIN_TRANSPORTS")))
    # The profile's UDP transport would undo Humble's ROS_LOCALHOST_ONLY.
    if not chosen and os.environ.get("ROS_LOCALHOST_ONLY") != "1":
        profile = str(Path(__file__).with_name("fastdds.xml"))
        os.environ.update(dict.fromkeys(PROFILE_VARIABLES, profile))
