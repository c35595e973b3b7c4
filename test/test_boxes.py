import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from contact_perception import boxes
from contact_perception.models.onboard.decode import MOST_PEOPLE, find_people


def test_overlap_by_hand():
    iou = boxes.overlaps(np.array([[0.0, 0, 2, 2]]), np.array([[1.0, 1, 3, 3], [5, 5, 6, 6]]))
    assert iou[0] == pytest.approx([1 / 7, 0])


def test_the_best_overlap_is_paired_first():
    truth = np.array([[0.0, 0, 10, 8], [0, 0, 10, 10]])
    assert boxes.match(truth, np.array([[0.0, 0, 10, 10]])) == {1: 0}


def test_duplicates_of_a_person_merge():
    found = np.array([[0.1, 0.1, 0.4, 0.9], [0.1, 0.1, 0.42, 0.9], [0.6, 0.1, 0.9, 0.9]])
    scores, kept = find_people(np.array([0.9, 0.9, 0.5]), found, 0.4)
    assert scores.tolist() == [0.9, 0.5]
    assert kept == pytest.approx(np.array([[0.1, 0.1, 0.41, 0.9], found[2]]))


@given(st.integers(0, 2**32), st.floats(0.05, 1))
def test_people_are_confident_ordered_and_inside_the_frame(seed, least):
    random = np.random.default_rng(seed)
    centres, reach = random.random((300, 2)), random.uniform(0.01, 0.3, (300, 2))
    scores, kept = find_people(random.random(300), np.c_[centres - reach, centres + reach], least)
    assert len(scores) <= MOST_PEOPLE
    assert (scores >= least).all()
    assert (np.diff(scores) <= 0).all()
    assert ((kept >= 0) & (kept <= 1 + 1e-6)).all()
    assert (boxes.area(kept) > 0).all()
