import numpy as np
import pytest

from contact_perception.evaluation.parts import Label, PartScores
from contact_perception.result import Contact, Person


def person(box, **touched):
    sure = {"head": 0.6}
    contacts = [
        Contact(part, sure.get(part, 0.9), thing, (0, 0)) for part, thing in touched.items()
    ]
    return Person.blank(1, box, 1.0).touching(contacts, [])


def test_scores_by_hand():
    sitter = Label("sit", {"butt": "chair", "left_hand": "cup"}, frozenset({"left_foot"}))
    missed = Label("stand", {"right_foot": "supporting"}, frozenset())
    truth = np.array([[0, 0, 10, 10], [20, 0, 30, 10]])
    said = person((0, 0, 10, 10), butt="chair", left_hand="fork", head="bed", left_foot="bed")
    scores = PartScores()
    scores.update(truth, [sitter, missed], [said])
    scores.update(np.zeros((0, 4)), [], [person((0, 0, 5, 5), head="bed")])
    scores.update(np.zeros((0, 4)), [], [])
    wanted = {
        "part_f1": 2 / 3,
        "object_f1": 1 / 3,
        "mean_group_f1": 2 / 5,
        "unseen_foot_rate": 1,
        "person_recall": 1 / 2,
        "person_precision": 1 / 2,
        "empty_alarm_rate": 1 / 2,
    }
    assert {name: scores.compute()[name] for name in wanted} == pytest.approx(wanted)
    tables = scores.tables()
    assert tables["by_part"]["left_hand"] == {"true": 1, "precision": 1, "recall": 1, "f1": 1}
    assert tables["by_object"]["cup"] == {"true": 1, "precision": None, "recall": 0, "f1": 0}
    assert [*tables["curve"][0], *tables["curve"][-1]] == pytest.approx([2 / 3, 1, 2 / 3, 2 / 3])
