"""Cases whose truth follows from common sense or from school geometry."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from contact_perception.body.mesh import ANNY, Body
from contact_perception.body.parts import PART_ID, PARTS, mirrored
from contact_training.render import hands, upright
from contact_training.render.acts import ACTIVITIES, act_out, cast
from contact_training.render.camera import Camera
from contact_training.render.geometry import X, Z, about
from contact_training.render.looks import random_look
from contact_training.render.materials import paint
from contact_training.render.puppet import Puppet
from contact_training.render.rig import rig
from contact_training.render.rooms import room_around
from contact_training.render.scenes import Scene, random_scene
from contact_training.render.solids import Prop, box, rod
from contact_training.render.touch import touched
from contact_training.render.tracer import shoot
from contact_training.render.truth import find_truth

SEEDS = pytest.mark.parametrize("seed", range(4))
FEET = {"left_foot": "floor", "right_foot": "floor"}
PAINT = paint(np.random.default_rng(0))
FLOOR = Prop("floor", [box((-9, -9, -1), (9, 9, 0), PAINT)])


def doing(name, seed, activity=None):
    _, act = cast(name, activity or ACTIVITIES[name][0], np.random.default_rng(seed))
    assert act.name == name
    return act


def contacts(act):
    props = [FLOOR, *act.props]
    which = touched(act, props)
    pairs = zip(rig().body.parts[which >= 0], which[which >= 0], strict=True)
    return {PARTS[part - 1]: props[prop].name for part, prop in pairs}


def photograph(act, *extra):
    """From 4 m in front, level, 1 m above the floor."""
    room, lighting = room_around(np.array([[[-5, -5], [5, 5.0]]]), np.random.default_rng(0))
    camera = Camera.aimed(np.array([0, -4, 1.0]), Z, 60, 0, (224, 168))
    scene = Scene([act], [*room, *extra], camera, lighting)
    shot = shoot(scene, 0)
    return camera, shot, find_truth(scene, shot)


@SEEDS
def test_standing_touches_with_the_soles_only(seed):
    act = doing("stand", seed)
    touching = touched(act, [FLOOR]) >= 0
    assert contacts(act) == FEET
    assert rig().body.vertices[touching, 2].max() < 0.04
    assert act.normals[touching, 2].max() < 0
    assert act.vertices[:, 2].min() == 0


@SEEDS
def test_mid_jump_touches_nothing(seed):
    assert contacts(doing("jump", seed)) == {}


@SEEDS
@pytest.mark.parametrize("seat", ["chair", "bench", "couch"])
def test_sitting_touches_the_seat_with_butt_and_thighs(seed, seat):
    found = contacts(doing(f"sit_on_{seat}", seed))
    assert found["butt"] == found["left_thigh"] == found["right_thigh"] == seat
    assert "chest" not in found


@SEEDS
def test_near_misses_touch_nothing(seed):
    assert contacts(doing("reach_for", seed)) == FEET
    lifted = contacts(doing("lift_foot", seed))
    assert len(lifted) == 1 and lifted.items() < FEET.items()


@SEEDS
@pytest.mark.parametrize(("name", "support"), [("fall", "floor"), ("lie_on_bed", "bed")])
def test_lying_rests_on_the_trunk(seed, name, support):
    found = contacts(doing(name, seed))
    assert set(found.values()) == {support}
    assert {"back", "chest", "hip", "butt"} & set(found)


@pytest.mark.parametrize("thing", hands.HELD)
@pytest.mark.parametrize("side", ["left", "right"])
def test_the_holding_hand_is_named(side, thing):
    def holding(puppet, random, time):
        upright.stance(puppet, random)
        return [hands.hold(puppet, side, random, thing)]

    found = contacts(doing("hold", 0, holding))
    assert found[f"{side}_hand"] == thing
    assert mirrored(f"{side}_hand") not in found


@pytest.mark.parametrize("name", ACTIVITIES)
def test_bodies_neither_float_nor_sink(name):
    for seed in range(3):
        act = doing(name, seed)
        solids = [solid for prop in (FLOOR, *act.props) for solid in prop.solids]
        gap = min(solid.distance(act.vertices).min() for solid in solids)
        assert gap > 0.04 if name == "jump" else -0.005 < gap < 0.002


def test_a_mirrored_scene_swaps_left_and_right():
    act = doing("lift_foot", 0)
    ball = Prop(
        "sports_ball",
        [rod(act.vertices[act.vertices[:, 0].argmax()] + 0.1 * X, 0.1, 0.2, PAINT, 0.1)],
    )
    act = replace(act, props=[ball])
    flipped = [Prop("sports_ball", [replace(s, centre=s.centre * [-1, 1, 1]) for s in ball.solids])]
    mirror = replace(act, vertices=(act.vertices * [-1, 1, 1])[rig().body.mirror], props=flipped)
    assert "sports_ball" in contacts(act).values()
    assert contacts(mirror) == {mirrored(part): thing for part, thing in contacts(act).items()}
    swap = np.array([0, *(PART_ID[mirrored(part)] for part in PARTS)])
    mask, other = (photograph(each)[2].result.mask for each in (act, mirror))
    assert (swap[mask[:, ::-1]] == other)[other > 0].mean() > 0.9


def test_the_maps_agree_with_a_pinhole_camera():
    act = doing("stand", 0)
    camera, shot, truth = photograph(act)
    focal = 112 / np.tan(np.radians(30))
    assert camera.matrix.ravel() == pytest.approx([focal, 0, 111.5, 0, focal, 83.5, 0, 0, 1])
    assert shot.empty_depth[-1] == pytest.approx(focal / 83.5, abs=1e-3)  # the floor, 1 m down
    person = truth.people == 1
    assert (shot.depth == shot.empty_depth)[~person].all()
    assert (shot.depth < shot.empty_depth)[person].all()
    assert ((truth.parts > 0) == person).all() and ((truth.classes == 0) == person).all()
    assert (truth.classes[-1] == 122).all()
    left, right = truth.result.people[0].contacts
    assert (left.part, left.object) == ("left_foot", "supporting")
    assert left.point[0] > 112 > right.point[0]  # they face the camera
    assert left.position[1] == pytest.approx(1, abs=0.02)
    assert truth.result.mask[int(left.point[1]), int(left.point[0])] == PART_ID["left_foot"]


def test_hidden_feet_are_unknown_in_the_picture_but_still_touch():
    screen = Prop("cabinet", [box((-2, -1.5, 0), (2, -1.2, 0.6), PAINT)])
    truth = photograph(doing("stand", 0), screen)[2]
    (subject,) = truth.subjects
    assert set(FEET) <= set(subject.person.unknown)
    assert not subject.person.contacts and not truth.result.mask.any()
    assert (subject.vertex_object == 0).any()


def test_a_walker_always_has_a_foot_down_and_it_does_not_slide():
    look, ankles = random_look(np.random.default_rng(1)), []
    for time in np.arange(0, 1.5, 0.05):
        act = act_out("walk", upright.walk, look, np.random.default_rng(0), time)
        assert contacts(act).items() & FEET.items()
        ankles.append(act.vertices[rig().body.parts == PART_ID["left_foot"], 1].mean())
    assert (abs(np.diff(ankles)) < 0.003).sum() >= 6


def test_nobody_touches_or_enters_what_is_not_theirs():
    for seed in range(8):
        scene = random_scene(np.random.default_rng(seed), (64, 64), [])
        assert 0.3 <= scene.camera.position[2] <= 2.5
        for act in scene.people:
            foreign = [p for p in scene.props if p.name != "floor" and p not in act.props]
            assert (
                min(s.distance(act.vertices[::20]).min() for p in foreign for s in p.solids) > 0.02
            )


@given(st.tuples(*[st.floats(0.02, 1)] * 3), st.floats(0.005, 1), st.floats(0, 360))
def test_a_solids_mesh_lies_on_its_distance_field(half, edge, degrees):
    for solid in (box(np.negative(half), half, PAINT, edge), rod(Z, *half[:2], PAINT, edge)):
        solid = solid.moved(about(X + Z, degrees), Z)
        own, normals, _ = solid.mesh()
        for offset in (0, 0.1):
            points = (own + offset * normals) @ solid.rotation.T + solid.centre
            assert solid.distance(points) == pytest.approx(offset, abs=1e-9)


def test_the_shipped_body_is_annys():
    shipped, puppet = Body.load(ANNY), Puppet(rig().figure())
    puppet.settle(0)
    assert (shipped.parts == rig().body.parts).all() and (shipped.faces == rig().body.faces).all()
    np.testing.assert_allclose(shipped.vertices, rig().body.vertices, atol=1e-5)
    np.testing.assert_allclose(np.load(ANNY)["t_pose"], puppet.vertices(), atol=1e-5)
