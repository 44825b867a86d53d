"""Joints at the cursor and at selections, and Mate."""

import bpy
import numpy as np
import pytest
from mathutils import Euler, Matrix

from support.modelling import (
    bar,
    carried,
    part,
    select_objects,
    select_round,
    select_vertices,
    vertices,
)
from trunnion import TrunnionError, api
from trunnion.scene.shapes.modelling.paints import STEEL
from trunnion.scene.shapes.modelling.solids import ball, box

AWKWARD = Matrix.LocRotScale((3, -2, 1), Euler((0.3, 0.5, 0.7)), (2, -0.5, 1.5))


def frame_of(joint):
    bpy.context.view_layer.update()
    X = np.array(joint.matrix_world)
    return X[:3, 3], X[:3, 2]


def test_joint_at_cursor_makes_the_active_part_swing(scene):
    stand, arm = bar("Stand", (0, -1), (0, 0)), bar("Arm", (0, 0), (1, 0), 0.1)
    select_objects(stand, arm)
    scene.cursor.rotation_euler = (np.pi / 2, 0, 0)
    scene.frame_end = 12

    bpy.ops.trunnion.add_joint(type="REVOLUTE")
    api.set_drive(bpy.context.active_object, speed=np.pi)
    api.bake()

    scene.frame_set(7)
    assert carried(arm, np.eye(4), (1, 0, 0)) == pytest.approx([0.5**0.5, 0, 0.5**0.5], abs=1e-5)
    assert stand.matrix_world == Matrix()


def test_joint_on_a_baked_part_goes_where_the_cursor_is_on_it(scene):
    arm, weight = bar("Arm", (0, 0), (1, 0)), bar("Weight", (1, 0), (2, 0), 0.1)
    scene.frame_end = 13
    api.set_drive(api.add_joint_at_cursor("revolute", None, arm, axis=(0, -1, 0)), speed=np.pi)
    api.bake()
    scene.frame_set(13)
    scene.cursor.location = (0, 0, 1)  # the stud, a quarter turn on

    joint = api.add_joint_at_cursor("revolute", weight, arm, axis=(0, 0, 1))

    api.clear_bake()
    assert np.concatenate(frame_of(joint)) == pytest.approx([1, 0, 0, 1, 0, 0], abs=1e-5)


@pytest.mark.parametrize("by_button", [False, True])
def test_selected_hole_gives_a_hinge_on_its_axis(by_button):
    stand, arm = bar("Stand", (0, -1), (2, 3)), bar("Arm", (2, 3), (1, 0), 0.1, AWKWARD)
    select_round(arm, (2, 3))
    select_objects(stand, arm)

    if by_button:
        bpy.ops.object.mode_set(mode="EDIT")
        bpy.ops.trunnion.add_joint_at_selection()
        joint = bpy.context.active_object
    else:
        joint = api.add_joint_at_selection(stand, arm)

    settings = joint.trunnion_joint
    assert (settings.type, settings.a.object, settings.b.object) == ("REVOLUTE", stand, arm)
    assert (stand.trunnion_role, arm.trunnion_role) == ("", "BODY")
    assert np.concatenate(frame_of(joint)) == pytest.approx([2, 0.1, 3, 0, 1, 0], abs=1e-4)


def test_sphere_gives_a_ball_and_edge_a_slider():
    knob = part("Knob", ball((1, 2, 3), 0.5, STEEL), AWKWARD)
    drawer = part("Drawer", box((0, 0, 0), (4, 1, 1), STEEL))
    select_vertices(knob, lambda p: p[:, 0] > 1.1)
    select_vertices(drawer, lambda p: (p[:, 1:] > 0.5).all(axis=1))

    socket, slide = (api.add_joint_at_selection(None, each) for each in (knob, drawer))

    assert (socket.trunnion_joint.type, slide.trunnion_joint.type) == ("SPHERICAL", "PRISMATIC")
    assert frame_of(socket)[0] == pytest.approx([1, 2, 3], abs=1e-5)
    assert np.concatenate(frame_of(slide)) == pytest.approx([2, 1, 1, 1, 0, 0], abs=1e-6)


@pytest.mark.parametrize(
    ("selected", "message"),
    [(False, "Nothing is selected on 'Crate'"), (True, "'Crate' has no centre")],
)
def test_useless_selection_is_named_and_changes_nothing(scene, selected, message):
    crate = part("Crate", box((0, 0, 0), (4, 1, 2), STEEL))
    select_vertices(crate, lambda p: np.full(len(p), selected))
    with pytest.raises(TrunnionError, match=message):
        api.add_joint_at_selection(None, crate)
    assert list(scene.objects) == [crate] and not crate.trunnion_role


def test_refused_joint_leaves_no_new_body(scene):
    arm = bar("Arm", (0, 0), (1, 0))
    with pytest.raises(TrunnionError, match="axis"):
        api.add_joint_at_cursor("revolute", None, arm, axis=(0, 0, 0))
    assert list(scene.objects) == [arm] and not arm.trunnion_role


@pytest.mark.parametrize("flip", [False, True])
def test_mate_snaps_a_hole_onto_a_stud_and_brings_along_what_is_jointed(flip):
    stand = bar("Stand", (0, -1), (0, 0))
    arm, hand = bar("Arm", (5, 5), (6, 5), matrix=AWKWARD), bar("Hand", (6, 5), (7, 5), 0.1)
    select_round(stand, (0, 0))
    select_round(arm, (5, 5))
    rest = {each: np.array(each.matrix_world) for each in (arm, hand)}
    for each in (arm, hand):
        each.matrix_basis = Matrix.Rotation(0.6, 4, "Z") @ each.matrix_basis
    api.add_body(arm), api.add_body(hand)
    api.add_joint("revolute", arm, hand, point=carried(arm, rest[arm], (6, 0, 5)), axis=(0, 1, 0))
    select_objects(stand, arm)
    bpy.ops.object.mode_set(mode="EDIT")

    bpy.ops.trunnion.mate(flip=flip, offset=0.15)

    assert carried(arm, rest[arm], (5, 0, 5)) == pytest.approx([0, 0.15, 0], abs=1e-4)
    face = carried(arm, rest[arm], (5, 1, 5))
    assert face == pytest.approx([0, 0.15 + (-1 if flip else 1), 0], abs=1e-4)
    elbow = carried(arm, rest[arm], (6, 0, 5))
    assert carried(hand, rest[hand], (6, 0, 5)) == pytest.approx(elbow, abs=1e-4)
    assert frame_of(bpy.context.active_object)[0] == pytest.approx([0, 0.15, 0], abs=1e-5)


def open_four_bar(rocker_foot):
    """A crank and a coupler from the origin, and a rocker of length 1 that is not yet joined."""
    x = rocker_foot
    crank, coupler = bar("Crank", (0, 0), (0, 1)), bar("Coupler", (0, 1), (2, 1.5))
    rocker = bar("Rocker", (x, 1), (x, 0))
    for a, b, point in (
        (None, crank, (0, 0, 0)),
        (crank, coupler, (0, 0, 1)),
        (None, rocker, (x, 0, 0)),
    ):
        api.add_body(b)
        api.add_joint("revolute", a, b, point=point, axis=(0, 1, 0))
    select_round(coupler, (2, 1.5))
    select_round(rocker, (x, 1))
    return crank, coupler, rocker


def test_mate_closes_a_loop_by_moving_the_whole_linkage():
    crank, coupler, rocker = open_four_bar(2.0)

    joint = api.mate(rocker, coupler)

    def at(each, x, z):
        return carried(each, np.eye(4), (x, 0, z))

    assert at(coupler, 2, 1.5) == pytest.approx(at(rocker, 2, 1), abs=1e-5)
    assert frame_of(joint)[0] == pytest.approx(at(rocker, 2, 1), abs=1e-5)
    assert at(coupler, 0, 1) == pytest.approx(at(crank, 0, 1), abs=1e-5)
    assert at(rocker, 2, 0) == pytest.approx([2, 0, 0], abs=1e-5)


def test_mate_out_of_reach_is_named_and_changes_nothing(scene):
    _, coupler, rocker = open_four_bar(9.0)
    objects, before = set(scene.objects), vertices(coupler)
    with pytest.raises(TrunnionError, match="'Coupler' do not let it reach"):
        api.mate(rocker, coupler)
    assert set(scene.objects) == objects and (vertices(coupler) == before).all()
