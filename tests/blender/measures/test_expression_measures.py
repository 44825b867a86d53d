"""Expressions as measures, and slopes against the horizontal axis."""

import numpy as np
import pytest

from support.scenes import box, key
from support.tables import read_columns
from trunnion import TrunnionError, api
from trunnion.solver.expressions.vocabulary import FUNCTIONS, MEASURES
from trunnion.solver.measures import formulas
from trunnion.solver.measures.slopes import slopes

TIMES = np.arange(49) / 24
ANGLE = 0.8 * np.sin(np.pi * TIMES)  # it reverses exactly on frames 13 and 37


@pytest.fixture
def lever(scene):
    arm = box("Arm", (0.2, 0.2, 0.2), (2, 0, 0))
    api.add_body(arm, mass=1)
    hinge = api.add_joint("revolute", None, arm, point=(0, 0, 0), name="Hinge")
    api.set_drive(hinge, position="0.8 * sin(pi * time)")
    scene.frame_end = 49
    api.bake()
    return arm


def test_an_expression_reads_markers_joints_and_variables(lever):
    api.set_variable("twice", "2 * Q(Hinge)")
    api.set_variable("lift", [(-1, -3), (1, 3)])
    for text, expected in {
        "DY(Arm) + twice": 2 * np.sin(ANGLE) + 2 * ANGLE,
        "lift(AZ(Arm)) + DX(ground, Arm, Arm)": 3 * ANGLE - 2,
        "QDD(Hinge) + WDTZ(Arm)": -2 * np.pi**2 * ANGLE,
        "if(time > 1, sqrt(time - 1), 0)": np.sqrt(np.maximum(TIMES - 1, 0)),
    }.items():
        assert api.measure("EXPRESSION", expression=text) == pytest.approx(expected, abs=2e-3), text
    for text, message in {
        "DZ(Arn)": "character 4.*'Arn'",
        "1 / time": "no finite value at 0 s",
        "twice(1)": "takes no arguments",
        "Q(Arm)": "'Arm' is not a joint",
        "": "Type an expression",
    }.items():
        with pytest.raises(TrunnionError, match=message):
            api.measure("EXPRESSION", expression=text)


def test_a_slope_is_right_where_the_motion_reverses(lever, tmp_path):
    api.add_measure("EXPRESSION", expression="Q(Hinge)").across = True
    entry = api.add_measure("EXPRESSION", expression="DY(Arm)", slope=True)
    lever.name = "Lever"
    assert api.read_measure(entry) == pytest.approx(2 * np.cos(ANGLE), abs=2e-4)
    api.export_measures(tmp_path / "out.csv")
    written = read_columns(tmp_path / "out.csv")["DY(Lever) Slope (m/rad)"]
    assert written == pytest.approx(2 * np.cos(ANGLE), abs=2e-4)


def test_a_slope_of_keyed_motion_holds_through_a_dwell(scene):
    part = box("Cam")
    key(part, "location", {1: 0.0, 10: 1.0, 20: 1.0, 30: 0.0}, index=0)
    scene.frame_end = 40
    axis = api.add_measure("POSITION", part)
    axis.across = True
    entry = api.add_measure("EXPRESSION", expression="DX(Cam)^2", slope=True)
    assert api.read_measure(entry) == pytest.approx(
        2 * api.measure("POSITION", part)[:, 0], abs=1e-4
    )
    scene.trunnion_measures.entries[0].columns[0] = False
    with pytest.raises(TrunnionError, match="does not change"):
        api.read_measure(entry)


def test_a_loop_has_the_slope_of_the_branch_that_it_is_on():
    t = np.linspace(0, 7, 300)
    found = slopes(t, np.sin(t), np.cos(t)[:, None])[:, 0]
    is_steep = np.abs(np.cos(t)) < 0.03
    assert found[~is_steep] == pytest.approx(-np.tan(t[~is_steep]), rel=0.03, abs=1e-3)


def test_a_measure_knows_every_name_that_the_solver_does():
    assert FUNCTIONS.keys() <= formulas.FUNCTIONS.keys()
    assert MEASURES.keys() - formulas.OF_MARKERS.keys() == {"q", "qd", "qdd", "report"}
