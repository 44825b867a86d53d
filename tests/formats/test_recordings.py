import numpy as np
import pytest

from trunnion.formats.recordings.reading import Form, read_recording
from trunnion.solver.errors import TrunnionError


def read(tmp_path, text, **form):
    (tmp_path / "take.csv").write_text(text)
    joints = {"Hinge": ["angle"]}
    return read_recording(tmp_path / "take.csv", Form(**form), lambda name: joints.get(name, ()))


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
