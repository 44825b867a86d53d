import numpy as np
import pytest

from trunnion.formats.recordings.layout import Form
from trunnion.formats.recordings.meanings import Names
from trunnion.formats.recordings.reading import read_recording
from trunnion.solver.errors import TrunnionError


def read(tmp_path, text, **form):
    (tmp_path / "take.csv").write_text(text)
    joints = {"Hinge": ["angle"]}
    return read_recording(
        tmp_path / "take.csv",
        Form(**form),
        Names(lambda name: joints.get(name, ()), "Eye Position".__eq__),
    )


def hinge(tmp_path, degrees, step=1.0):
    rows = "".join(f"{row * step},{angle}\n" for row, angle in enumerate(degrees))
    return np.degrees(read(tmp_path, f"time,Hinge (deg)\n{rows}").coordinates["Hinge", "angle"])


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ([0, 360], [0, 360]),
        ([-180, 180, 180, -180], [-180, 180, 180, -180]),
        ([0, 180, 0], [0, 180, 0]),
        ([0, 120, 240, 0], [0, 120, 240, 360]),
        ([359, 0, 1], [359, 360, 361]),
        ([0, 360, 359, 1] * 5, [0, 0, -1, 1] * 5),
    ],
)
def test_a_whole_turn_is_told_from_a_wrap(tmp_path, written, meant):
    assert hinge(tmp_path, written, 0.1) == pytest.approx(meant)


def test_a_step_that_may_go_either_way_is_refused(tmp_path):
    with pytest.raises(TrunnionError, match=r"line 3.* by 270° or by -90°"):
        hinge(tmp_path, [0, 270])


@pytest.mark.parametrize(
    "style", ["Hips_{}_{}", "Hips.{}.{}", "Hips {} {}", "Hips.{1}{0}", "Hips{}{}"]
)
@pytest.mark.parametrize(("axes", "turn"), [("XYZW", [0.8, 0, 0.6, 0]), ("XYZ", [0, 0.6, 0])])
def test_headings_of_capture_suits_name_the_part(tmp_path, style, axes, turn):
    kinds = {"Position": "XYZ", "Velocity": "X", "Rotation": axes}
    top = ",".join(style.format(kind, axis) for kind in kinds for axis in kinds[kind])
    row = "1,2,3,9,0,0.6,0" + ",0.8" * ("W" in axes)
    poses = read(tmp_path, f"time,{top}\n0,{row}\n1,{row}").poses
    assert list(poses) == ["Hips"] and poses["Hips"].turns[0].tolist() == turn
    assert [poses["Hips"].positions[axis][0] for axis in range(3)] == [1, 2, 3]


def test_a_part_may_have_position_in_its_name(tmp_path):
    assert list(read(tmp_path, "time,Eye Position.x\n0,0\n1,1").poses) == ["Eye Position"]


def test_gaps_are_bridged_and_the_ends_hold(tmp_path):
    text = "time,x,y,z,yaw (deg)\n0,,,0,350\n1,1,,,355\n2,NaN,,,\n4,4,,8,10\n5,,,,"
    recording = read(tmp_path, text)
    positions = {axis: each.tolist() for axis, each in recording.poses[""].positions.items()}
    assert positions == {0: [1, 1, 2, 4, 4], 2: [0, 2, 4, 8, 8]}
    assert np.degrees(recording.poses[""].turns[:, 0]) == pytest.approx([350, 355, 360, 370, 370])
    assert "left out: 'y'" in recording.notes[0] and "line 2" in recording.notes[1]


def test_a_quaternion_may_come_back_from_a_gap_with_the_other_sign(tmp_path):
    turns = read(tmp_path, "time,qw,qz\n0,1,0\n1,,\n2,-1,0").poses[""].turns
    assert turns.tolist() == [[1, 0, 0, 0]] * 3


def test_an_optical_tracker_has_headings_over_several_rows(tmp_path):
    text = """Format Version,1.23,Take Name,Walk,Capture Frame Rate,120

,Type,Rigid Body,Rigid Body,Rigid Body,Rigid Body,Rigid Body
,Name,Hips,Hips,Hips,Hips,Hips
,ID,1,1,1,1,1
,,Rotation,Rotation,Rotation,Rotation,Position
Frame,Time (Seconds),X,Y,Z,W,X
0,0,,,,,
1,0.5,0,0.6,0,0.8,1
2,1,0,0.6,0,0.8,2
"""
    recording = read(tmp_path, text)
    assert recording.times.tolist() == [0, 0.5, 1] and list(recording.poses) == ["Hips"]
    assert recording.poses["Hips"].positions[0].tolist() == [1, 1, 2]
    assert recording.poses["Hips"].turns[0].tolist() == [0.8, 0, 0.6, 0]
