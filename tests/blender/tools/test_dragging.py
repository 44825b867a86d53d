"""Dragging keeps loops closed and on their branch, and leaves the same machine in a new pose."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix, Vector

from support.modelling import bar, carried, select_objects
from trunnion import TrunnionError, api
from trunnion.examples import add_example
from trunnion.scene.host.parts import Part
from trunnion.scene.tools.rigging.dragging import Drag
from trunnion.scene.tools.rigging.picking import part_along

Y = (0, 1, 0)


def hinged(a, b, x, z):
    api.add_body(b, mass=1.0)
    return api.add_joint("revolute", a, b, point=(x, 0, z), axis=Y)


def at(each, x, z):
    return carried(each, np.eye(4), (x, 0, z))


def crank_rocker():
    crank, coupler = bar("Crank", (0, 0), (0, 1)), bar("Coupler", (0, 1), (3, 2))
    rocker = bar("Rocker", (3, 2), (3, 0))
    hinged(None, crank, 0, 0), hinged(crank, coupler, 0, 1)
    hinged(coupler, rocker, 3, 2), hinged(None, rocker, 3, 0)
    return crank, coupler, rocker


def assert_closed_on_first_branch(crank, coupler, rocker):
    elbow, knee, foot = at(coupler, 0, 1), at(coupler, 3, 2), at(rocker, 3, 0)
    assert elbow == pytest.approx(at(crank, 0, 1), abs=1e-5)
    assert knee == pytest.approx(at(rocker, 3, 2), abs=1e-5)
    assert foot == pytest.approx([3, 0, 0], abs=1e-5)
    assert np.cross(knee - elbow, foot - knee)[1] > 0


def test_crank_follows_the_pull_and_the_loop_follows_the_crank(scene, backend):
    scene.trunnion.backend = backend.upper()
    crank, *_ = links = crank_rocker()
    pull = Drag(scene, Part(crank), (0, 0, 1))
    for angle in np.linspace(0.5, 7.0, 14):
        spoke = np.array([np.sin(angle), 0, np.cos(angle)])
        pull.move(1.5 * spoke)
        pull.show()
        assert at(crank, 0, 1) == pytest.approx(spoke, abs=1e-4)
        assert_closed_on_first_branch(*links)
    pull.cancel()
    bpy.context.view_layer.update()
    assert all(each.matrix_world == Matrix() for each in links)


def test_rocker_pulled_anywhere_past_its_reach_never_flips(scene):
    *_, rocker = links = crank_rocker()
    pull = Drag(scene, Part(rocker), (3, 0, 2))
    for target in np.random.default_rng(0).normal(scale=8.0, size=(40, 3)):
        pull.move(target)
        pull.show()
        assert_closed_on_first_branch(*links)


def test_rocker_stops_at_its_reach_and_comes_back(scene):
    *_, rocker = crank_rocker()
    pull = Drag(scene, Part(rocker), (3, 0, 2))
    pull.move((9, 0, 1))
    assert np.linalg.norm(pull.point) == pytest.approx(1 + np.sqrt(10), abs=1e-3)
    pull.move((3, 0, 2))
    assert pull.point == pytest.approx([3, 0, 2], abs=1e-4)


def test_drag_stops_at_a_limit():
    arm = bar("Arm", (0, 0), (1, 0))
    api.set_limit(hinged(None, arm, 0, 0), lower=-0.2, upper=0.5)
    reached = api.drag(arm, point=(1, 0, 0), to=(0, 0, -1))
    assert reached == pytest.approx((np.cos(0.5), 0, -np.sin(0.5)), abs=2e-3)


def test_stops_and_springs_stay_on_the_parts(scene):
    stopped, sprung, tied = (bar(name, (0, 0), (1, 0)) for name in ("Stopped", "Sprung", "Tied"))
    stop, hinge, _ = (hinged(None, each, 0, 0) for each in (stopped, sprung, tied))
    api.set_limit(stop, upper=0.3)
    api.set_effort(stop, 2.0)
    api.set_joint_spring(stop, damping=1.0)
    api.set_joint_spring(hinge, stiffness=60.0, damping=10.0)
    api.add_spring(None, tied, point_a=(1, 0, -2), point_b=(1, 0, 0), stiffness=60, damping=10)
    scene.use_gravity, scene.frame_end = False, 72

    for each in (stopped, sprung, tied):
        select_objects(each)
        bpy.ops.trunnion.drag(point=(1, 0, 0), to=(1, 0, 0.5))
        assert at(each, 1, 0) == pytest.approx(np.array([2, 0, 1]) / np.sqrt(5), abs=1e-4)
    api.bake()

    scene.frame_set(72)
    assert at(stopped, 1, 0) == pytest.approx([np.cos(0.3), 0, -np.sin(0.3)], abs=2e-3)
    assert at(sprung, 1, 0) == pytest.approx([1, 0, 0], abs=1e-3)
    assert at(tied, 1, 0) == pytest.approx([1, 0, 0], abs=1e-3)


def test_force_keeps_its_direction_in_the_world(scene):
    arm = bar("Arm", (0, 0), (1, 0))
    hinged(None, arm, 0, 0)
    api.add_body(arm, com=(1, 0, 0))
    api.add_force(arm, point=(1, 0, 0), force=(0, 0, 9.81))
    scene.frame_end = 24
    pull = Drag(scene, Part(arm), (1, 0, 0))
    pull.move((1, 0, 1))
    pull.show()
    pull.finish()

    api.bake()

    scene.frame_set(24)
    assert at(arm, 1, 0) == pytest.approx([0.5**0.5, 0, 0.5**0.5], abs=1e-4)


def test_ram_of_a_given_length_stays_as_it_was_dragged(scene):
    arm = bar("Arm", (0, 0), (1, 0))
    hinged(None, arm, 0, 0)
    ram = api.add_joint("distance", None, arm, point=(1, 0, -1), point2=(1, 0, 0), length=1.0)
    api.set_drive(ram, speed=0.0)
    scene.frame_end = 3

    api.drag(arm, point=(1, 0, 0), to=(1, 0, 1))
    api.bake()

    scene.frame_set(3)
    assert at(arm, 1, 0) == pytest.approx([0.5**0.5, 0, 0.5**0.5], abs=1e-4)


def test_universal_joint_can_be_dragged_there_and_back():
    arm = bar("Arm", (0, 0), (1, 0))
    api.add_body(arm)
    api.add_joint("universal", None, arm, point=(0, 0, 0), axis=(0, 0, 1), axis2=Y)
    reached = api.drag(arm, point=(1, 0, 0), to=(1, 1, 1))
    reached = api.drag(arm, point=reached, to=(1, -1, 0.3))
    api.drag(arm, point=reached, to=(1, 0, 0))
    assert carried(arm, np.eye(4), (0, 0, 1)) == pytest.approx([0, 0, 1], abs=1e-3)


def test_bones_are_picked_and_dragged_in_a_millimetre_scene(scene):
    scene.unit_settings.scale_length = 0.001
    add_example("stanford_arm")
    picked, point = part_along(bpy.context, Vector((100, -730, 2000)), Vector((0, 0, -1)))
    hand = scene.objects["Twist Link"]
    rest = np.array(hand.matrix_world)
    assert picked.body.bone == "Twist"

    api.drag(picked.owner, point=point, to=(300, -500, 1000))

    assert carried(hand, rest, point) == pytest.approx([300, -500, 1000], abs=0.05)


def test_what_cannot_be_dragged_says_why(scene):
    arm = bar("Arm", (0, 0), (1, 0))
    with pytest.raises(TrunnionError, match="'Arm' is not a body"):
        api.drag(arm, point=(1, 0, 0), to=(0, 0, 1))
    hinged(None, arm, 0, 0)
    arm.keyframe_insert("location")
    with pytest.raises(TrunnionError, match="'Arm' has keys"):
        api.drag(arm, point=(1, 0, 0), to=(0, 0, 1))


def test_a_baked_linkage_is_dragged_by_the_point_on_show(scene):
    arm = bar("Arm", (0, 0), (1, 0))
    rest = np.array(arm.matrix_basis)
    hinged(None, arm, 0, 0)
    scene.frame_end = 12
    api.bake()
    scene.frame_set(9)
    shown = arm.matrix_world.copy()
    pull = Drag(scene, Part(arm), tip := carried(arm, rest, (1, 0, 0)))
    pull.move((0, 0, 1))
    pull.show()
    pull.cancel()
    assert not api.is_outdated() and arm.matrix_world == shown
    api.drag(arm, point=tip, to=(0, 0, 1))
    scene.frame_set(1)
    assert carried(arm, rest, (1, 0, 0)) == pytest.approx((0, 0, 1), abs=1e-4)
