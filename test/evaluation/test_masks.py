import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from contact_perception.evaluation.masks import REGIONS, MaskScores, coarsen

masks = arrays(np.uint8, (4, 6), elements=st.integers(0, 17))


def score(*pictures):
    scores = MaskScores()
    for picture in pictures:
        scores.update(*(np.array(mask, np.uint8) for mask in picture))
    return scores.compute()


def test_a_case_worked_out_by_hand():
    truth = [1, 1, 1, 6, 6, 0, 0, 0]
    said = [1, 6, 0, 6, 6, 6, 9, 0]
    people = [1, 1, 1, 1, 1, 2, 0, 1]
    assert score((said, truth, people)) == pytest.approx(
        {
            "sc_acc": 60,
            "c_acc": 80,
            "miou": (1 / 3 + 2 / 3) / 17,
            "wiou": (1315 / 3 + 9461 * 2 / 3) / 68355,
            "precision": 50,
            "f1": 2 * 60 * 50 / 110,
            "unmasked_miou": (1 / 3 + 2 / 4) / 17,
            "ad_acc": 100 * (4 / 5 - 2 / 3),
        },
        abs=1e-4,
    )
    assert REGIONS.sum() == 68355


def test_pixels_are_pooled_but_ad_acc_is_a_mean_over_pictures():
    scores = score(([1, 1, 1], [1, 1, 1], [1, 1, 1]), ([0, 1, 0], [1, 0, 0], [1, 1, 0]))
    assert (scores["sc_acc"], scores["ad_acc"]) == pytest.approx((75, (100 - 100) / 2), abs=1e-3)


@given(masks, masks)
def test_only_our_added_scores_mind_false_contact(said, truth):
    clean, flooded = (score((np.where(truth, said, fill), truth)) for fill in (0, 5))
    for name in ("sc_acc", "c_acc", "miou", "wiou"):
        assert clean[name] == flooded[name]
    if clean["sc_acc"] and not truth.all():
        assert flooded["precision"] < clean["precision"]
        assert flooded["f1"] < clean["f1"]
    assert flooded["unmasked_miou"] <= clean["unmasked_miou"] == pytest.approx(clean["miou"])
    assert clean["sc_acc"] <= clean["c_acc"] <= 100


@given(masks, masks)
def test_truth_is_perfect_and_cutting_a_picture_changes_nothing(said, truth):
    perfect = score((truth, truth))
    assert perfect["f1"] == pytest.approx(100 * truth.any())
    assert perfect["miou"] == pytest.approx(len(set(truth.flat) - {0}) / 17)
    assert score((said, truth)) == score(*zip(said, truth, strict=True))


def test_the_papers_grid_keeps_every_eighth_pixel_from_the_first():
    labels = np.random.default_rng(0).integers(0, 18, (960, 320), np.uint8)
    assert (coarsen(labels) == labels[::16, ::4]).all()
