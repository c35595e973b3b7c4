import shutil
import sqlite3

import numpy as np
import pytest

from bag_like import FORMATS, image, noise, write_bag
from contact_perception import InputError
from contact_perception.bags.camera import BagCamera
from contact_perception.bags.files import bag_files
from contact_perception.bags.recording import Recording
from contact_perception.sources.frames import list_files
from helpers import DATA, needs_data

COUNT = 20


def film(first=0, count=COUNT):
    return [("/cam/image", image(1 + n / 10, noise(n))) for n in range(first, first + count)]


def read(path, **topics):
    """How many frames, all of which must be right, and the problems."""
    with Recording(path) as bag:
        frames = list(BagCamera(bag, **topics).frames())
    for number, frame in enumerate(frames):
        assert (frame.index, frame.time) == (number, pytest.approx(1 + number / 10))
        assert (frame.rgb == noise(number)).all()
    return len(frames), list(bag.problems)


@pytest.mark.parametrize("kind", FORMATS)
def test_every_format_reads_alike_wherever_it_lies(kind, tmp_path):
    (tmp_path / "a").mkdir()
    write_bag(tmp_path / "a" / "bag", film(), kind)
    (path,) = (tmp_path / "a").rename(tmp_path / "run #2 100% é?").iterdir()
    (file,) = bag_files(path)
    file.with_name(f"._{file.name}").write_bytes(b"left by macOS")
    assert read(path) == read(file) == (COUNT, [])


@pytest.mark.parametrize("share", [0.37, 0.8, 0.9999])
@pytest.mark.parametrize("kind", FORMATS)
def test_a_cut_off_bag_is_read_as_far_as_it_goes_and_says_so(kind, share, tmp_path):
    path = write_bag(tmp_path / "bag", film(), kind)
    (file,) = bag_files(path)
    file.write_bytes(cut := file.read_bytes()[: int(share * file.stat().st_size)])
    count, problems = read(path)
    assert share * COUNT - 5 <= count <= share * COUNT + 1
    assert f"{file.name} is cut off or damaged" in problems
    assert file.read_bytes() == cut


def test_a_killed_sqlite_recorder_loses_nothing_that_it_committed(tmp_path):
    (file,) = bag_files(write_bag(tmp_path / "open", film(), "sqlite3"))
    with sqlite3.connect(file) as recorder:
        rows = recorder.execute("SELECT * FROM messages WHERE id > 5").fetchall()
        recorder.executescript("DELETE FROM messages WHERE id > 5; PRAGMA journal_mode = WAL")
        recorder.executemany("INSERT INTO messages VALUES (?, ?, ?, ?)", rows)
        recorder.commit()
        shutil.copytree(file.parent, tmp_path / "killed", ignore=shutil.ignore_patterns("*.yaml"))
    count, problems = read(tmp_path / "killed")
    assert count == COUNT
    assert "the recorder may have died" in problems[-1]


@pytest.mark.parametrize("kind", ["mcap", "ros1"])
def test_a_split_bag_is_read_in_order_and_a_lost_file_is_noticed(kind, tmp_path):
    (folder := tmp_path / "split").mkdir()
    for number in range(12):
        (file,) = bag_files(write_bag(tmp_path / str(number), film(number, 1), kind))
        last = file.rename(folder / f"split_{number}{file.suffix}")
    assert read(folder) == (12, [])
    if kind == "mcap":
        told = "rosbag2_bagfile_information: {relative_file_paths: [], message_count: 12}"
        (folder / "metadata.yaml").write_text(told)
        assert list_files(tmp_path, bags=True) == [folder]
        last.unlink()
        assert read(folder) == (11, ["it holds 11 of the 12 messages that metadata.yaml lists"])


def test_the_camera_is_found_or_the_candidates_are_listed(tmp_path):
    others = [
        ("/depth", image(1, np.ones((2, 2), np.uint16))),
        ("/human_contact/overlay", image(1, noise(1))),
    ]
    assert read(write_bag(tmp_path / "one", film(count=2) + others)) == (2, [])
    two = write_bag(tmp_path / "two", [*film(count=2), ("/rear", image(1, noise(5)))])
    with pytest.raises(
        InputError, match=r"--image-topic:\n  /cam/image \(2 frames\)\n  /rear \(1 "
    ):
        read(two)
    assert read(two, image_topic="cam/image") == (2, [])
    with pytest.raises(InputError, match="no Image on /typo, only on: /cam/image, /rear"):
        read(two, image_topic="/typo")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("a.txt", "not one bag"),
        ("a.mcap", "no messages"),
        ("a.db3", "no messages"),
        ("a.bag", "no messages"),
    ],
)
def test_what_is_no_bag_is_refused(tmp_path, name, cause):
    (tmp_path / name).write_text("hello")
    with pytest.raises(InputError, match=cause):
        read(tmp_path / name)


@needs_data
@pytest.mark.parametrize("name", ["ros1_jpeg.bag", "ros2_images"])
def test_bags_from_real_ros_tools(name):
    with Recording(DATA / "bags" / name) as bag:
        camera = BagCamera(bag)
        assert [frame.rgb.ndim for frame in camera.frames()] == [3] * len(camera) != []
    assert not bag.problems
