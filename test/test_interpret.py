import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from contact_perception.body.parts import PART_ID, PARTS
from contact_perception.interpret import interpret
from contact_perception.models.sighting import Findings, Sighting, Thresholds
from contact_perception.result import NO_OBJECT


def judge(checkpoint, sightings, size):
    return interpret(Findings(sightings), size, checkpoint.body, checkpoint.objects, Thresholds())


def holding_a_cup(checkpoint, in_view):
    where = np.zeros((17, 10, 10), np.float32)
    where[PARTS.index("left_hand"), 2:4, 6:8] = 1
    box = np.array([0.5, 0, 1, 1])
    on_hand = checkpoint.body.parts == PART_ID["left_hand"]
    cup = np.full(len(on_hand), checkpoint.objects.index("cup"), np.uint8)
    outline = np.ones((10, 10), np.float32)
    return Sighting(box, 0.9, 0.8 * on_hand, cup, np.full(17, in_view), box, outline, where)


def test_a_contact_lands_where_its_evidence_is(checkpoint):
    result = judge(checkpoint, [holding_a_cup(checkpoint, 1.0)], (2000, 1000))
    (person,), (region,) = result.people, result.regions
    (contact,) = person.contacts
    assert person.box == (1000, 0, 1000, 1000)
    assert (contact.part, contact.object, contact.probability) == ("left_hand", "cup", 0.8)
    assert contact.point == pytest.approx((1700, 300), abs=3)
    assert region.box == pytest.approx((1600, 200, 200, 200), abs=4)
    assert result.mask[300, 1700] == PART_ID["left_hand"]
    assert np.count_nonzero(result.mask) == pytest.approx(region.area, rel=0.03)


def test_a_part_out_of_view_is_unknown_and_touches_nothing(checkpoint):
    result = judge(checkpoint, [holding_a_cup(checkpoint, 0.1)], (640, 480))
    (person,) = result.people
    assert person.unknown == list(PARTS)
    assert not person.contacts
    assert not person.vertex_probability.any()
    assert not result.mask.any()


@given(st.integers(0, 2**32), st.integers(0, 3), st.integers(1, 900), st.integers(1, 900))
def test_vertices_parts_and_mask_agree(checkpoint, seed, count, width, height):
    random, parts = np.random.default_rng(seed), checkpoint.body.parts

    def sighting():
        corner = random.uniform(0, 0.9, 2)
        box = np.r_[corner, random.uniform(corner + 0.01, 1)]
        probability = random.random(len(parts)) * random.random(18)[parts]
        objects = random.integers(0, 82, 18, np.uint8)[parts]
        outline, *where = random.random((18, 32, 24), np.float32)
        region = box + np.array([-0.1, -0.1, 0.1, 0.1])
        return Sighting(
            box, 0.9, probability, objects, random.random(17), region, outline, np.array(where)
        )

    result = judge(checkpoint, [sighting() for _ in range(count)], (width, height))
    said = {(p.id, contact.part) for p in result.people for contact in p.contacts}
    for person in result.people:
        touching = person.vertex_object != NO_OBJECT
        assert (touching == (person.vertex_probability >= 0.5)).all()
        assert {PARTS[i - 1] for i in parts[touching]} == {c.part for c in person.contacts}
        assert not {c.part for c in person.contacts} & set(person.unknown)
        assert all(0 <= c.point[0] <= width and 0 <= c.point[1] <= height for c in person.contacts)
    assert result.mask.shape == (height, width)
    assert {(region.person_id, region.part) for region in result.regions} <= said
    assert set(np.unique(result.mask)) - {0} == {PART_ID[r.part] for r in result.regions}
