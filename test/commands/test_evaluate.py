import json
import os
import shutil
import signal
from dataclasses import replace
from unittest import mock

import pytest

from bag_like import image, write_bag
from contact_perception import Pipeline, read_picture
from contact_perception.bags.recording import Recording
from contact_perception.bags.types import messages
from contact_perception.cli import main
from helpers import NOBODY, read_lines

HOSTILE = "/<img src=x onerror=alert(1)>{{7*7}}"


def evaluate(bag, out, *options, status=0):
    assert (
        main(["evaluate", str(bag), "--out", str(out), "--device", "cpu", *map(str, options)])
        == status
    )
    return json.loads((out / "metrics.json").read_text())


@pytest.fixture(scope="module")
def film(tmp_path_factory, pipeline, photo):
    """Six frames of a man, one of nobody, and the model's own answers as their truth."""
    items, results = [], [pipeline(photo)] * 6 + [pipeline(nobody := read_picture(NOBODY))]
    for number, result in enumerate(results):
        frame = image(1 + number / 5, photo if result.people else nobody)
        items += [
            (HOSTILE, frame),
            ("/truth/semantics", messages.semantics(frame.header, result)),
            ("/truth/vertices", messages.vertices(frame.header, result, "anny")),
            ("/truth/hot_mask", messages.hot_mask(frame.header, result)),
        ]
    return write_bag(tmp_path_factory.mktemp("film") / "<b>bag", items)


@pytest.fixture(scope="module")
def evaluated(film, tmp_path_factory):
    evaluate(film, out := tmp_path_factory.mktemp("evaluated") / "<i>first")
    return out


def test_it_repeats_itself_and_its_results_bag_holds_its_answers(film, evaluated, tmp_path):
    first, again = json.loads((evaluated / "metrics.json").read_text()), evaluate(film, tmp_path)
    assert first["complete"]
    assert first["scores"] | {"timing": 0} == again["scores"] | {"timing": 0}
    assert first["scores"]["parts"]["object_f1"] == first["scores"]["vertices"]["f1"] == 1
    assert first["scores"]["mask"]["f1"] == pytest.approx(100)
    with Recording(evaluated / "results") as bag:
        counts = {topic.removeprefix("/human_contact/"): n for topic, n in bag.counts.items()}
        types = [bag.unpack(record).type for record in bag.records(["/human_contact/events"])]
    assert counts == {"info": 1, "semantics": 7, "vertices": 7, "hot_mask": 7, "events": len(types)}
    assert types.count(0) == types.count(1) > 0


def test_limits_set_the_exit_status(film, tmp_path, capsys):
    evaluate(film, tmp_path / "a", "--min", "part_f1=1", "--max", "frames.failed=0")
    limits = ["--max", "part_f1=0.5", "--min", "f1=0", "--min", "median_error_cm=0"]
    evaluate(film, tmp_path / "b", *limits, status=3)
    said = capsys.readouterr().err
    assert "parts.part_f1 is 1, above 0.5" in said
    assert "f1 is not one measured figure. Use: vertices.f1, mask.f1" in said
    assert "median_error_cm is not one measured figure" in said


def test_a_labels_file_is_matched_by_stamp(film, pipeline, photo, tmp_path, capsys):
    (man,) = pipeline(photo).people
    contact = {c.part: c.object for c in man.contacts} | {"head": "bed"}
    rows = [
        {"stamp": t, "people": [{"bbox": man.box, "contact": contact}, {"bbox": [0, 0, 9, 9]}]}
        for t in (1.2004, 1.1, 9)
    ]
    (labels := tmp_path / "labels.jsonl").write_text(
        "\ufeff" + "\r\n\r\n".join(map(json.dumps, rows))
    )
    scores = evaluate(film, tmp_path / "out", "--labels", labels)["scores"]
    assert [
        scores["frames"][key] for key in ("scored", "without_truth", "truth_without_frame")
    ] == [1, 6, 2]
    assert (scores["parts"]["precision"], scores["parts"]["recall"]) == pytest.approx(
        (1, 1 - 1 / len(contact))
    )
    labels.write_text(json.dumps(rows[0]).replace("head", "tail"))
    assert (
        main(["evaluate", str(film), "--out", str(tmp_path / "bad"), "--labels", str(labels)]) == 2
    )
    assert "line 1" in (said := capsys.readouterr().err) and "tail" in said


def test_a_bad_frame_or_a_cut_is_never_called_complete(photo, tmp_path):
    items = [("/cam", image(n, photo)) for n in (1, 2, 3, 4)]
    items[1] = "/cam", replace(items[1][1], encoding="jazz")
    bag = write_bag(tmp_path / "bag", items)
    metrics = evaluate(bag, tmp_path / "a", status=1)
    assert (metrics["complete"], metrics["scores"]["frames"]["answered"]) == (False, 3)
    assert "frame 1: unknown encoding 'jazz'" in metrics["problems"][0]
    assert metrics["scores"]["found"]["events"] > 0  # without truth, too
    os.truncate(file := bag / "bag.mcap", int(0.9 * file.stat().st_size))
    assert evaluate(bag, tmp_path / "b", status=1)["scores"]["frames"]["answered"] == 2
    assert "cut off" in (tmp_path / "b" / "report.html").read_text()


def test_an_interrupted_run_leaves_readable_output(film, tmp_path, monkeypatch):
    calls, sight = [], Pipeline.sight

    def interrupt(*arguments):
        calls.append(len(calls) == 3 and os.kill(os.getpid(), signal.SIGTERM))
        return sight(*arguments)

    monkeypatch.setattr(Pipeline, "sight", interrupt)
    metrics = evaluate(film, tmp_path, status=130)
    assert (metrics["complete"], metrics["scores"]["frames"]["scored"]) == (False, 4)
    with Recording(tmp_path / "results") as bag:
        assert (
            bag.counts["/human_contact/semantics"],
            bag.counts["/human_contact/events"] % 2,
            bag.problems,
        ) == (4, 0, {})
    assert "did not finish" in (tmp_path / "report.html").read_text()


def test_live_replay_measures_the_real_node(film, tmp_path):
    pytest.importorskip("rclpy")
    with mock.patch.dict(os.environ):
        scores = evaluate(film, tmp_path, "--live")["scores"]
    assert scores["frames"]["answered"] + scores["frames"]["skipped"] == 7
    assert scores["parts"]["part_f1"] == 1
    assert scores["timing"]["latency_median_ms"] > 0


def test_predict_reads_bags_and_tracks_only_within_one(film, photo, tmp_path):
    unstamped = write_bag(tmp_path / "old", [("/cam", image(0, photo))], "ros1")
    assert (
        main(
            ["predict", str(film), str(unstamped), "--out", str(tmp_path / "out"), "--no-pictures"]
        )
        == 0
    )
    lines, events = (
        read_lines(tmp_path / "out" / f"{name}.jsonl") for name in ("results", "events")
    )
    assert [[person["id"] for person in line["people"]] for line in lines] == [[1]] * 6 + [[], [1]]
    assert {(event["type"], event["time"]) for event in events} == {("begin", 1.4), ("end", 2.2)}


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")
def test_the_report_in_a_browser(film, evaluated, pipeline, photo, tmp_path):
    from playwright.sync_api import sync_playwright

    row = {
        "stamp": 1,
        "people": [{"bbox": pipeline(photo).people[0].box, "contact": {"head": "bed"}}],
    }
    (tmp_path / "labels").write_text(json.dumps(row))
    evaluate(film, tmp_path / "second", "--labels", tmp_path / "labels")
    assert (
        main(
            [
                "compare",
                str(evaluated),
                str(tmp_path / "second"),
                "--out",
                str(tmp_path / "both.html"),
            ]
        )
        == 0
    )
    with sync_playwright() as playwright:
        page, happened = (
            playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(),
            [],
        )
        for event in ("dialog", "console", "pageerror", "request"):
            page.on(event, lambda what: happened.append(what))
        page.goto((tmp_path / "both.html").as_uri())
        assert [getattr(what, "url", what) for what in happened] == [page.url]
        assert page.locator("#runs td").all_inner_texts()[:3] == ["<i>first", "<b>bag", HOSTILE]
        assert page.locator("#parts-part_f1 b").all_inner_texts() == ["1.000", "0.000"]
        assert "head" in page.locator("#by_part").inner_text()
        assert "bed" in page.locator("#by_object").inner_text()
        for drawn in ("#timelines rect", "#latency polyline"):
            assert page.locator(drawn).first.bounding_box()["width"] > 10
        assert (
            page.locator(".worst img").evaluate_all("all => all.map(i => i.naturalWidth)")
            == [512] * 2
        )
        page.set_viewport_size({"width": 400, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= 400
