import os

import pytest
from hypothesis import settings

from contact_perception import Pipeline, read_picture
from contact_perception.commands.demo import sample_photo
from contact_perception.models.checkpoint import SHIPPED, Checkpoint
from contact_perception.ros.processes import stay_on_this_host
from smpl_like import write_smpl

stay_on_this_host(os.environ)
settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def checkpoint():
    return Checkpoint.load(SHIPPED / "onboard")


@pytest.fixture(scope="session")
def pipeline():
    return Pipeline(device="cpu")


@pytest.fixture(scope="session")
def smpl_file(tmp_path_factory):
    return write_smpl(tmp_path_factory.mktemp("smpl") / "basicmodel_neutral.pkl")


@pytest.fixture(scope="session")
def photo():
    """A man who stands at a camera on a tripod."""
    return read_picture(sample_photo())
