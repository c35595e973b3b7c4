import numpy as np
import pytest

from contact_perception import InputError
from contact_training.render import mocap
from contact_training.render.bvh import read_bvh
from contact_training.render.puppet import Puppet
from contact_training.render.rig import rig
from helpers import DATA, needs_data


def chain(*joints):
    if not joints:
        return "End Site\n{\nOFFSET 0 0 1\n}\n"
    (name, offset), channels = joints[0], "CHANNELS 3 Zrotation Yrotation Xrotation"
    return f"JOINT {name}\n{{\nOFFSET {offset}\n{channels}\n{chain(*joints[1:])}}}\n"


def bvh(heights, left_arm=0):
    """A T-pose with y up, its hips at these heights, ten frames a second. Legs are 80 long."""
    text = "HIERARCHY\nROOT Hips\n{\nOFFSET 0 0 0\nCHANNELS 3 Xposition Yposition Zposition\n"
    for side, sign in (("Left", ""), ("Right", "-")):
        arm = ("Arm", f"{sign}20 50 0"), ("ForeArm", f"{sign}30 0 0"), ("Hand", f"{sign}25 0 0")
        leg = (
            ("UpLeg", f"{sign}9 0 0"),
            ("Leg", "0 -40 0"),
            ("Foot", "0 -40 0"),
            ("ToeBase", "0 -5 9"),
        )
        for limb in (arm, leg):
            text += chain(*((side + name, offset) for name, offset in limb))
    text += chain(("Spine", "0 10 0"), ("Spine1", "0 20 0"), ("Head", "0 30 0"))
    text += f"}}\nMOTION\nFrames: {len(heights)}\nFrame Time: 0.1\n"
    return text + "".join(f"0 {height} 0 {left_arm}{' 0' * 50}\n" for height in heights)


@pytest.fixture
def save(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "clip.bvh").write_bytes(text.encode(encoding))
        return tmp_path / "clip.bvh"

    return write


def test_a_raised_arm_is_raised_in_the_file_and_on_the_body(save):
    path = save(bvh([85, 85], left_arm=90))
    assert read_bvh(path).positions["lefthand"][1] == pytest.approx([20, 85 + 50 + 55, 0])
    puppet = Puppet(rig().figure())
    mocap.perform(puppet, np.random.default_rng(0), 0, [mocap.read_clip(path)])
    arm = puppet.figure.arm
    assert puppet.at("left_hand") - puppet.at("left_upper_arm") == pytest.approx([0, 0, arm])
    assert puppet.at("right_hand") - puppet.at("right_upper_arm") == pytest.approx([-arm, 0, 0])
    assert puppet.lowest() == pytest.approx(0, abs=0.01)


def test_jumps_are_kept_and_time_on_an_unseen_platform_is_not(save):
    clip = mocap.read_clip(save(bvh([0, 85, 85, 105, 85, *[125] * 9, 85, 125])))
    assert clip.clearance["left"] == pytest.approx([0, 0, 0.25, 0, 0])


@pytest.mark.parametrize(
    ("change", "encoding"),
    [
        (lambda text: text.replace("\n", "\r\n").replace(" ", "\t"), "utf-8-sig"),
        (lambda text: text.replace("JOINT ", "JOINT Zoë rig:").rstrip(), "cp1252"),
    ],
)
def test_other_ways_to_save_a_file_change_nothing(save, change, encoding):
    text = bvh([85, 85], left_arm=30)
    clean = mocap.read_clip(save(text)).digest
    assert mocap.read_clip(save(change(text), encoding)).digest == clean


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("HIERARCHY", "<html>", "expected HIERARCHY"),
        ("Frames: 2", "Frames: 3", "108 values for 3 frames of 54 channels"),
        ("Time: 0.1", "Time: 0", "frame time"),
        ("0 85 0", "0 nan 0", "finite"),
        ("0 85 0", "0 85,5 0", "85,5"),
        ("Xposition", "Wposition", "unknown channel"),
        ("LeftForeArm", "Elbow", "lacks the joints leftforearm"),
        ("0 -40 0", "0 0 0", "upright"),
    ],
)
def test_a_broken_file_is_named_with_its_fault(save, old, new, cause):
    with pytest.raises(InputError, match=f"clip.bvh.*{cause}"):
        mocap.read_clip(save(bvh([85, 85]).replace(old, new)))


def test_a_file_cut_anywhere_is_refused(save):
    text = bvh([85, 85])
    for length in range(0, len(text) - 3, 13):
        with pytest.raises(InputError, match=r"clip\.bvh"):
            mocap.read_clip(save(text[:length]))


@needs_data
def test_a_real_walk_stays_on_the_floor_and_a_run_leaves_it():
    def airborne(name):
        clip = mocap.read_clip(DATA / "mocap" / name)
        return (np.minimum(*clip.clearance.values()) > mocap.ON_FLOOR).mean()

    assert airborne("07_04.bvh") < 0.1 < airborne("09_01.bvh")
