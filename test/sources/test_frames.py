import cv2
import numpy as np
import pytest

from contact_perception import InputError
from contact_perception.sources.frames import list_files, read_file, read_webcam


@pytest.fixture
def video(tmp_path):
    path = tmp_path / "réd.avi"
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 5, (64, 48))
    for _ in range(100):
        writer.write(np.full((48, 64, 3), (0, 0, 255), np.uint8))
    writer.release()
    return path


def test_a_video_gives_numbered_rgb_frames(video):
    frames = list(read_file(video))
    assert [frame.index for frame in frames] == list(range(100))
    assert frames[0].rate == 5
    assert frames[0].rgb[0, 0] == pytest.approx([255, 0, 0], abs=3)


def test_a_cut_off_video_gives_its_frames_and_then_an_error(video):
    video.write_bytes(video.read_bytes()[: video.stat().st_size // 2])
    *frames, error = read_file(video)
    assert 10 < len(frames) < 90
    assert isinstance(error, InputError)
    assert "réd.avi" in str(error)


def test_a_folder_lists_pictures_and_videos_but_nothing_hidden(tmp_path):
    for name in ("b.JPG", "a/c.mp4", "notes.txt", "._b.JPG", ".thumbnails/d.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert list_files(tmp_path) == [tmp_path / "a/c.mp4", tmp_path / "b.JPG"]


def test_a_missing_webcam_is_named(tmp_path):
    with pytest.raises(InputError, match=r"webcam .*video9"):
        next(read_webcam(str(tmp_path / "video9")))
