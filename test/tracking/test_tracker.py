from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from contact_perception import Tracker
from contact_perception.body.parts import PARTS
from contact_perception.models.sighting import Findings, Sighting

HAND = PARTS.index("left_hand")


@pytest.fixture(scope="module")
def film(pipeline):
    """Run a tracker over (time, people), each person a dict of `person`'s arguments."""
    body, objects = pipeline.body, pipeline.checkpoint.objects

    def person(x=0.1, score=0.9, hand=0.0, seen=1.0, thing="cup"):
        box, in_view = np.array([x, 0.2, x + 0.15, 0.9]), np.ones(17)
        in_view[HAND] = seen
        probability = (body.parts == HAND + 1) * np.float32(hand)
        named, maps = (
            np.full(len(body.parts), objects.index(thing), np.uint8),
            np.ones((17, 4, 4), np.float32),
        )
        return Sighting(box, score, probability, named, in_view, box, maps[0], maps)

    def run(frames):
        tracker = Tracker(pipeline)
        results = [
            tracker.follow(Findings([person(**p) for p in people]), (48, 64), time, None)
            for time, people in frames
        ]
        return results, [e for result in results for e in result.events] + tracker.interrupt()

    return run


def ids(results):
    return [[person.id for person in result.people] for result in results]


def story(events):
    return [(event.type, event.reason, event.contact.object) for event in events]


def test_people_keep_their_ids_as_they_cross(film):
    steps = np.linspace(0, 0.8, 40)
    results, _ = film(
        (n / 10, [{"x": x}, {"x": 0.8 - x}][:: 1 if n % 2 else -1]) for n, x in enumerate(steps)
    )
    assert ids(results) == [[1, 2], [2, 1]] * 20


def test_a_doubtful_box_carries_on_a_track_but_starts_none(film):
    results, _ = film(
        [(0, [{"score": 0.3}]), (0.1, [{}]), (0.2, [{"score": 0.3}]), (0.3, []), (0.9, [{}])]
    )
    assert ids(results) == [[], [1], [1], [], [1]]


def test_a_model_slower_than_a_frame_a_second_keeps_its_people(film):
    assert ids(film((5 * n, [{}]) for n in range(3))[0]) == [[1]] * 3


@pytest.mark.parametrize("rate", [5, 10, 30, 120])
def test_a_contact_takes_the_same_time_at_any_frame_rate(film, rate):
    times = np.arange(3 * rate) / rate
    begin, end = film((t, [{"hand": 0.8 * (1 <= t < 2)}]) for t in times)[1]
    # 0.8 (1 - exp(-t / 0.15)) passes 0.4 after 0.10 s, and falls below 0.24 after 0.18 s.
    assert (begin.time, end.time) == pytest.approx((1.104, 2.181), abs=1 / rate)
    assert end.duration == pytest.approx(end.time - begin.time)


def test_wavering_around_the_threshold_makes_no_events(film):
    frames = [
        (n / 10, [{"hand": 0.3 if n % 8 > 3 else 0.5, "thing": "bowl" if n % 4 == 3 else "cup"}])
        for n in range(60)
    ]
    results, events = film(frames)
    assert story(events) == [("begin", "observed", "cup"), ("end", "interrupted", "cup")]
    assert all([c.object for c in result.people[0].contacts] == ["cup"] for result in results)


@pytest.mark.parametrize(
    ("then", "reason"),
    [([{"hand": 0}], "observed"), ([{"hand": 1, "seen": 0}], "out_of_view"), ([], "person_left")],
)
def test_an_end_says_why(film, then, reason):
    results, events = film((n / 10, [{"hand": 1}] if n < 10 else then) for n in range(30))
    assert story(events) == [("begin", "observed", "cup"), ("end", reason, "cup")]
    assert [person.unknown for person in results[-1].people] in (
        [],
        [["left_hand"] * (reason == "out_of_view")],
    )


def test_changing_objects_ends_one_contact_and_begins_another(film):
    _, events = film(
        (n / 10, [{"hand": 1, "thing": "cup" if n < 10 else "book"}]) for n in range(30)
    )
    assert [thing for *_, thing in story(events)] == ["cup", "cup", "book", "book"]


def test_a_jump_back_in_time_starts_anew(film):
    results, events = film((time, [{"hand": 1}]) for time in (5, 5.5, 1, 1.5))
    assert ids(results) == [[1], [1], [2], [2]]
    assert [(e.type, e.person_id, e.time) for e in events[:3]] == [
        ("begin", 1, 5.5),
        ("end", 1, 5.5),
        ("begin", 2, 1.5),
    ]


def test_a_frozen_stamp_does_not_freeze_the_contacts(film):
    results, _ = film([(7, [{"hand": 1}]), (7, [{"hand": 0}])])
    assert [len(result.people[0].contacts) for result in results] == [1, 0]


people = st.fixed_dictionaries(
    {
        "x": st.sampled_from([0.1, 0.15, 0.7]),
        "score": st.sampled_from([0.3, 0.9]),
        "hand": st.sampled_from([0, 0.4, 1, 1]),
        "seen": st.sampled_from([0, 1, 1]),
        "thing": st.sampled_from(["cup", "book"]),
    }
)
steps = st.sampled_from([0, 0.1, 0.3, 0.3, 2, -3, 100])


@given(st.lists(st.tuples(steps, st.lists(people, max_size=3)), min_size=10, max_size=25))
def test_every_begin_has_one_end_whatever_happens(film, frames):
    times = np.cumsum([step for step, _ in frames])
    results, events = film(zip(times, (people for _, people in frames), strict=True))
    assert all(max(Counter(each).values(), default=1) == 1 for each in ids(results))
    for number in {event.person_id for event in events}:
        own = [event for event in events if event.person_id == number]
        assert [event.type for event in own] == ["begin", "end"] * (len(own) // 2)
        for begin, end in list(pairwise(own))[::2]:
            assert (begin.contact.object, end.duration) == (
                end.contact.object,
                end.time - begin.time,
            )
            assert end.duration >= 0
