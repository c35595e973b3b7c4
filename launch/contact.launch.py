"""Start contact_node and, if `source` is given, a camera_node that feeds it."""

import os
from pathlib import Path

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

PARAMETERS = {
    "image_topic": "the camera's Image or CompressedImage topic; default camera/image_raw",
    "model": "onboard, decodino, pihot or decodino,pihot; default onboard",
    "weights": "a folder from `contact-train export`, or two with a comma; default the shipped",
    "device": "auto, cpu, cuda or cuda:N",
    "backend": "auto, openvino or torch",
    "body": "report on this mesh: anny, smpl or smplx; default the weights' own",
    "body_file": "your SMPL or SMPL-X model file, or a T-pose mesh with its vertices",
}
OTHERS = {
    "namespace": "goes before the node's name and topics",
    "params_file": "a parameter file; the arguments above override it",
    "source": "a photo, folder, video or webcam number to publish as the camera",
}


def transport() -> dict[str, str]:
    """Our Fast DDS profile, unless the user has one or has confined ROS to this host."""
    profiles = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")
    # Its UDP transport would undo Humble's ROS_LOCALHOST_ONLY.
    if any(map(os.environ.get, profiles)) or os.environ.get("ROS_LOCALHOST_ONLY") == "1":
        return {}
    return dict.fromkeys(profiles, str(Path(__file__).parents[1] / "config" / "fastdds.xml"))


def nodes(context: LaunchContext) -> list[Action]:
    given = context.launch_configurations
    files = (
        [Path(given["params_file"]).expanduser().resolve(strict=True)]
        if given["params_file"]
        else []
    )

    def node(executable: str, names: list[str]) -> Node:
        texts = {name: ParameterValue(given[name], value_type=str) for name in names if given[name]}
        return Node(
            package="contact_perception",
            executable=executable,
            name=executable,
            namespace=given["namespace"],
            parameters=[*files, texts],
            additional_env=transport(),
            output="screen",
            on_exit=Shutdown(),
        )

    camera = [node("camera_node", ["image_topic", "source"])] if given["source"] else []
    return [node("contact_node", list(PARAMETERS)), *camera]


def generate_launch_description() -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument(name, default_value="", description=meaning)
        for name, meaning in (PARAMETERS | OTHERS).items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=nodes)])
