"""Start contact_node and, if `source` is given, a camera_node that feeds it."""

from pathlib import Path

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.conditions import IfCondition
from launch.substitutions import TextSubstitution
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

CONFIG = Path(__file__).parents[1] / "config"
PARAMETERS = {
    "image_topic": "the camera's Image or CompressedImage topic; default camera/image_raw",
    "depth_topic": "depth that is aligned with the image, for positions in metres",
    "camera_info_topic": "the image's CameraInfo; default camera_info beside the image",
    "cameras": "names of several cameras, with commas; each topic above lists one for each",
    "model": "onboard, decodino, pihot or decodino,pihot; default onboard",
    "weights": "a folder from `contact-train export`, or two with a comma; default the shipped",
    "device": "auto, cpu, cuda or cuda:N",
    "backend": "auto, openvino, onnxruntime or torch",
    "body": "report on this mesh: anny, smpl or smplx; default the weights' own",
    "body_file": "your SMPL or SMPL-X model file, or a T-pose mesh with its vertices",
    "person_threshold": "the least score of a person; default the weights' own",
    "contact_threshold": "the least probability of a contact; default the weights' own",
    "max_rate": "the most frames a second of each camera; default no limit",
    "smoothing": "the time constant of tracked contacts in seconds; default 0.15",
    "tracking": "lasting ids and events; default true, unless the source is a folder",
}
TYPES = {
    **dict.fromkeys(["person_threshold", "contact_threshold", "max_rate", "smoothing"], float),
    "tracking": bool,
}
OTHERS = {
    "namespace": "goes before the node's name and topics",
    "params_file": "a parameter file; the arguments above override it",
    "source": "a photo, folder, video or webcam number to publish as the camera",
    "rviz": "true also starts RViz, which shows the markers and the overlay",
    "rviz_frame": "RViz's fixed frame: your images' frame_id, or any frame that TF links to it",
}


def nodes(context: LaunchContext) -> list[Action]:
    given = dict(context.launch_configurations)
    if given["source"] and Path(given["source"]).expanduser().is_dir():
        given["tracking"] = given["tracking"] or "false"  # its photos are unrelated
    files = (
        [Path(given["params_file"]).expanduser().resolve(strict=True)]
        if given["params_file"]
        else []
    )

    def node(executable: str, names: list[str]) -> Node:
        values = {
            name: ParameterValue(
                TextSubstitution(text=given[name]), value_type=TYPES.get(name, str)
            )
            for name in names
            if given[name]
        }
        return Node(
            package="contact_perception",
            executable=executable,
            name=executable,
            namespace=given["namespace"],
            parameters=[*files, values],
            output="screen",
            on_exit=Shutdown(),
        )

    camera = [node("camera_node", ["image_topic", "source"])] if given["source"] else []
    # RViz first: if it is not installed, launch fails without stopping what it has started.
    return [rviz(given), node("contact_node", list(PARAMETERS)), *camera]


def rviz(given: dict[str, str]) -> Node:
    first = given["cameras"].partition(",")[0].strip()
    topics = [f"human_contact/{name}" for name in ("markers", "overlay") if first]
    return Node(
        package="rviz2",
        executable="rviz2",
        namespace=given["namespace"],
        arguments=[
            "-d",
            str(CONFIG / "contact.rviz"),
            "-f",
            given["rviz_frame"] or "camera_optical_frame",
        ],
        remappings=[(topic, topic.replace("/", f"/{first}/")) for topic in topics],
        condition=IfCondition(given["rviz"] or "false"),
    )


def generate_launch_description() -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument(name, default_value="", description=meaning)
        for name, meaning in (PARAMETERS | OTHERS).items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=nodes)])
