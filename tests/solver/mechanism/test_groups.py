"""Groups of bodies that cannot affect one another."""

import pytest

from support.mechanisms import ORIGIN, hinge, lump, slider
from trunnion.formats.motion_file import motion_from_bytes, motion_to_bytes
from trunnion.solver.analysis.simulation import simulate
from trunnion.solver.mechanism.description import Mechanism, Variable
from trunnion.solver.mechanism.topology import separate
from trunnion.solver.multibody.bodies import Goal
from trunnion.solver.spatial.values import GROUND


def pendulum_and_led_block():
    return Mechanism(
        duration=0.2,
        bodies=(lump("bob", (1.0, 0.0, 0.0)), lump("block")),
        joints=(
            hinge("Hinge", GROUND, "bob", ORIGIN, effort="-2 * twice"),
            slider("slide", GROUND, "block", ORIGIN),
        ),
        goals=(Goal("goal", "block", ORIGIN, (0.0, 0.0, "pace * time")),),
        variables=(
            Variable("swing", "Q(Hinge)"),
            Variable("twice", "2 * swing"),
            Variable("pace", 0.5),
            Variable("unused", "Q(Hinge) + Q(slide)"),
        ),
    )


def test_each_group_has_only_the_variables_that_it_uses():
    groups = separate(pendulum_and_led_block())

    names = [[each.name for each in group.variables] for group in groups]
    assert names == [["swing", "twice"], ["pace"]]


def test_a_goal_is_followed_and_stored_beside_another_groups_variable():
    motion = simulate(pendulum_and_led_block())

    end = motion_from_bytes(motion_to_bytes(motion)).at(0.2)
    assert end.coordinate("slide") == pytest.approx(0.1)
    assert end.effort("Hinge") == pytest.approx(-4 * end.coordinate("Hinge"))


def test_a_joints_frame_on_the_ground_is_measured_from_another_group():
    mechanism = Mechanism(
        duration=0.2,
        bodies=(lump("bob", (1.0, 0.0, 3.0)), lump("block")),
        joints=(
            hinge("H", "bob", GROUND, (0.0, 0.0, 3.0)),
            slider("slide", GROUND, "block", ORIGIN, effort="DZ(H)"),
        ),
    )

    end = motion_from_bytes(motion_to_bytes(simulate(mechanism))).at(0.2)

    assert len(separate(mechanism)) == 2
    assert end.effort("slide") == pytest.approx(3.0)
