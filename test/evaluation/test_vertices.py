from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import arrays

from contact_perception.evaluation.vertices import GROUP_OF, VertexScores, best_constant_f1
from contact_perception.objects import DAMON_OBJECTS

LINE = abs(np.arange(6.0)[:, None] - np.arange(6)) / 100  # six vertices, a centimetre apart


def scores(*images):
    scorer = VertexScores(LINE)
    for said, true in images:
        scorer.update(np.isin(range(6), said), np.isin(range(6), true))
    found = scorer.compute()
    return [found[name] for name in ("precision", "recall", "f1", "geodesic_cm")]


@pytest.mark.parametrize(
    ("said", "true", "wanted"),
    [
        ([0, 1, 5], [0, 1], [2 / 3, 1, 0.8, 4 / 3]),
        ([], [], [1, 0, 0, 0]),
        ([], [0], [1, 0, 0, 2.5]),
        ([3], [], [0, 1, 0, 0]),
        ([3], [0], [0, 0, 0, 3]),
    ],
    ids=["partly right", "both empty", "nothing said", "nothing true", "disjoint"],
)
def test_the_official_cases(said, true, wanted):
    assert scores((said, true)) == pytest.approx(wanted)


@given(arrays(bool, (3, 2, 6)))
def test_means_over_images_match_the_protocol_in_plain_words(masks):
    images, wanted = [[np.flatnonzero(m).tolist() for m in pair] for pair in masks], []
    for said, true in images:
        hits = len(set(said) & set(true))
        p, r = (1, 0) if not said else (0, 1) if not true else (hits / len(said), hits / len(true))
        errors = [min(abs(v - g) for g in true or range(6)) for v in said or range(6)]
        wanted.append([p, r, 2 * p * r / (p + r) if p + r else 0, np.mean(errors)])
    assert scores(*images) == pytest.approx(np.mean(wanted, axis=0))


def test_rhobin_averages_true_pairs_and_ignores_the_ground_and_inventions():
    scorer = VertexScores(LINE)
    true = {"supporting": [5], "chair": [0, 1], "cup": [2]}
    scorer.update_objects({"chair": [0], "bed": [3]}, true, 6)
    scorer.update_objects({"chair": [4]}, {"chair": [4], "book": []}, 6)
    found = scorer.compute()
    assert found["rhobin/f1"] == pytest.approx((2 / 3 + 0 + 1 + 0) / 4)
    assert found["rhobin/furniture/recall"] == 0.75
    assert found["rhobin/kitchen_appliances/precision"] == 1
    assert found["rhobin/everyday_objects/f1"] == 0
    assert len(set(DAMON_OBJECTS) - set(GROUP_OF) - {"supporting"}) == 22
    assert (len(DAMON_OBJECTS), DAMON_OBJECTS.index("supporting")) == (70, 55)


def test_the_papers_semantic_f1_is_that_of_the_mean_precision_and_recall():
    scorer, one, all_four = VertexScores(), np.eye(1, 4, dtype=bool), np.ones((1, 4), bool)
    scorer.update_cells(all_four, one)
    scorer.update_cells(one, all_four)
    assert scorer.compute()["paper_semantic/f1"] == 0.625  # each image's own is 0.4


@given(arrays(bool, (4, 6)))
def test_no_constant_answer_beats_the_best_one(truths):
    answers = (np.flatnonzero(said) for said in product([0, 1], repeat=6))
    best = max(scores(*((said, np.flatnonzero(t)) for t in truths))[2] for said in answers)
    assert best_constant_f1(truths) == pytest.approx(best)
