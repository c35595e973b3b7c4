from bag_like import image, write_bag
from contact_perception.cli import main
from contact_perception.sources.frames import read_file
from helpers import DATA, needs_data, read_lines

STANDING = (11.6, 31.9, 58.0, 81.2, 107.3, 130.5)  # seconds at which someone stands on both feet


@needs_data
def test_six_people_keep_their_ids_and_their_feet_do_not_flicker(tmp_path):
    frames = (frame for frame in read_file(DATA / "video" / "people.mp4") if frame.index % 4 == 1)
    bag = write_bag(tmp_path / "bag", (("/camera", image(f.time, f.rgb)) for f in frames))
    assert main(["predict", str(bag), "--out", str(tmp_path / "out"), "--no-pictures"]) == 0
    lines, events = (
        read_lines(tmp_path / "out" / f"{name}.jsonl") for name in ("results", "events")
    )
    assert 6 <= len({person["id"] for line in lines for person in line["people"]}) <= 8
    feet = [e for e in events if e["type"] == "end" and e["part"].endswith("foot")]
    for moment in STANDING:
        held = [
            e for e in feet if e["time"] - e["duration"] < moment - 1.5 < moment + 1.5 < e["time"]
        ]
        assert [event["object"] for event in held] == ["supporting"] * 2
