import pytest

from trunnion.solver.elements.coupler import Coupler
from trunnion.solver.errors import TrunnionError
from trunnion.solver.mechanism.description import Mechanism
from trunnion.solver.multibody.bodies import Body
from trunnion.solver.multibody.joints import Joint
from trunnion.solver.scaling.tree import bodies_in_loops, cut_joints, inboard_links
from trunnion.solver.spatial.values import GROUND, ZERO


def mechanism(*joints, couplers=(), heavy=""):
    joints = tuple(Joint(name, type, a, b, ZERO) for name, type, a, b in joints)
    names = sorted({end for joint in joints for end in (joint.a, joint.b)} - {GROUND})
    bodies = tuple(Body(name, 9.0 if name == heavy else 1.0, ZERO) for name in names)
    return Mechanism(bodies=bodies, joints=joints, couplers=couplers)


FOUR_BAR = (
    ("D", "revolute", "rocker", GROUND),
    ("C", "revolute", "rod", "rocker"),
    ("B", "revolute", "crank", "rod"),
    ("A", "revolute", GROUND, "crank"),
    ("axle", "revolute", "rod", "wheel"),
    ("0 stay", "distance", GROUND, "rod"),
)


def joint_names(links):
    return {body: link.joint and link.joint.name for body, link in links.items()}


@pytest.mark.parametrize("joints", [FOUR_BAR, FOUR_BAR[::-1]])
def test_the_shortest_path_wins_then_the_name_and_distance_joints_do_not_count(joints):
    links = inboard_links(mechanism(*joints))

    assert joint_names(links) == {"crank": "A", "rocker": "D", "rod": "B", "wheel": "axle"}
    assert {joint.name for joint in cut_joints(mechanism(*joints), links)} == {"C", "0 stay"}


def test_choosing_a_joint_reroutes_only_the_bodies_that_it_must():
    links = inboard_links(mechanism(*FOUR_BAR), {"crank": "B"})

    assert joint_names(links) == {"rocker": "D", "rod": "C", "crank": "B", "wheel": "axle"}
    assert list(links).index("rod") < list(links).index("crank")


@pytest.mark.parametrize("joint", ["A", "0 stay", "axle"])
def test_a_joint_that_does_not_lead_to_the_ground_is_refused(joint):
    with pytest.raises(TrunnionError, match=f"'{joint}'.*'rod'"):
        inboard_links(mechanism(*FOUR_BAR), {"rod": joint})


def test_a_floating_group_hangs_from_its_heaviest_body():
    car = mechanism(("hub", "revolute", "a wheel", "chassis"), heavy="chassis")

    assert joint_names(inboard_links(car)) == {"chassis": None, "a wheel": "hub"}


def test_loops_and_couplers_tie_their_joints_and_no_others():
    gears = (("E", "revolute", GROUND, "gear"), ("F", "revolute", GROUND, "pinion"))
    tied = mechanism(*FOUR_BAR, *gears, couplers=(Coupler("mesh", ("E", "F"), (1.0, 2.0)),))

    assert bodies_in_loops(tied, inboard_links(tied)) == {
        "crank",
        "rod",
        "rocker",
        "gear",
        "pinion",
    }
