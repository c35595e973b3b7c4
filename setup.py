from glob import glob
from pathlib import Path

from setuptools import find_packages, setup

NAME = "contact_perception"

setup(
    name=NAME,
    version="0.1.0",
    description="Where each person in a camera's view touches the world, and what they touch.",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=find_packages(include=[NAME, f"{NAME}.*"]),
    package_data={
        NAME: [
            "py.typed",
            "bags/msg/*",
            "body/*.npz",
            "evaluation/*.html",
            "ros/*.xml",
            "weights/*/*",
        ]
    },
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        (f"share/{NAME}/launch", glob("launch/*.launch.py")),
        (f"share/{NAME}/config", glob("config/*")),
    ],
    install_requires=Path("requirements/runtime.txt").read_text().splitlines(),
    extras_require={"bench": ["timm"]},
    entry_points={
        "console_scripts": [
            f"contact-perception = {NAME}.cli:main",
            f"contact_node = {NAME}.ros.contact_node:main",
            f"camera_node = {NAME}.ros.camera_node:main",
        ]
    },
)
