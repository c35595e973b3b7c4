"""A film of a rendered scene as a bag: an RGB-D camera's topics, and the truth."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator

from contact_perception.bags.types import header, messages
from contact_perception.bags.writer import new_bag
from contact_perception.models.sighting import Thresholds
from contact_perception.objects import OBJECTS
from contact_perception.result import ContactResult, ModelInfo
from contact_training.render.camera import Camera
from contact_training.render.film import Film
from contact_training.render.parallel import in_parallel
from contact_training.render.rig import rig
from contact_training.render.tracer import millimetres, shoot
from contact_training.render.truth import find_truth

RATE = 10  # frames a second
START = 10**9  # nanoseconds; ROS reads a stamp of zero as no stamp


def write_bag(folder: Path, random: Generator, size: tuple[int, int], seconds: float) -> None:
    film, info = Film(random, size), ModelInfo("truth", rig().body, OBJECTS, Thresholds())

    def frame(index: int) -> tuple[Camera, np.ndarray, np.ndarray, ContactResult]:
        scene = film.at(index / RATE)
        shot = shoot(scene, noise_seed=index)
        return scene.camera, shot.rgb, millimetres(shot.depth), find_truth(scene, shot).result

    frames = in_parallel(frame, range(int(np.ceil(seconds * RATE))), "Bag")
    with new_bag(folder) as bag:
        for index, (camera, rgb, depth, result) in enumerate(frames):
            time = START + index * 10**9 // RATE
            stamped = header(time, "camera_optical_frame")
            bag.write("/camera/camera_info", time, _camera_info(stamped, camera))
            bag.write("/camera/depth/image_raw", time, messages.image(stamped, depth))
            bag.write("/camera/image_raw", time, messages.image(stamped, rgb))
            bag.write_result("/truth", stamped, result, messages.info(info))


def _camera_info(stamped: Any, camera: Camera) -> Any:
    whole = dict.fromkeys(("x_offset", "y_offset", "height", "width"), 0)
    return messages.make(
        "sensor_msgs/CameraInfo",
        header=stamped,
        height=camera.size[1],
        width=camera.size[0],
        distortion_model="plumb_bob",
        d=np.zeros(5),
        k=camera.matrix.ravel(),
        r=np.eye(3).ravel(),
        p=np.c_[camera.matrix, np.zeros(3)].ravel(),
        binning_x=0,
        binning_y=0,
        roi=messages.make("sensor_msgs/RegionOfInterest", **whole, do_rectify=False),
    )
