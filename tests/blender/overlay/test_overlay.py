"""What the overlay draws, as lines in the world."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from support.modelling import bar
from trunnion import api
from trunnion.scene.overlay import drawing
from trunnion.scene.session import status
from trunnion.scene.shapes import glyphs
from trunnion.solver.multibody.coordinates import COORDINATES

UNIT = 0.01


def lines(scene):
    status.refresh(scene)
    found = drawing.sketch_rig(scene, drawing.Sketch(lambda _: UNIT, Matrix.Identity(3)))
    return {color: np.array(points) for color, points in found.items()}


def hinged_arm():
    arm = bar("Arm", (1, 2), (2, 2))
    api.add_body(arm, mass=1.0, com=(1.7, 0, 2))
    return arm, api.add_joint(
        "revolute", None, arm, point=(1, 0, 2), axis=(0, 1, 0), axis2=(1, 0, 0)
    )


def test_every_joint_type_has_a_glyph_of_its_own():
    drawn = {kind: repr(glyphs.JOINTS[kind.upper()]) for kind in COORDINATES}
    assert len(set(drawn.values())) == len(COORDINATES)


def test_hinge_shows_its_axis_limits_and_the_centre_of_mass(scene):
    _, hinge = hinged_arm()
    api.set_limit(hinge, lower=-0.4, upper=1.0)

    drawn = lines(scene)

    assert drawn.keys() == {drawing.JOINT, drawing.LIMIT, drawing.MASS}
    offsets = drawn[drawing.JOINT] - (1, 0, 2)
    tip = offsets[np.linalg.norm(offsets, axis=1).argmax()]
    assert tip == pytest.approx([0, 2 * UNIT, 0], abs=1e-6)
    x, _, z = (drawn[drawing.LIMIT] - (1, 0, 2)).T
    assert (np.arctan2(-z, x).min(), np.arctan2(-z, x).max()) == pytest.approx((-0.4, 1), abs=1e-3)
    assert np.abs(drawn[drawing.MASS] - (1.7, 0, 2)).max() < UNIT


def test_a_part_on_a_hidden_fixed_joint_shows_its_centre_only_while_selected(scene):
    arm, joint = hinged_arm()
    joint.trunnion_joint.type = "FIXED"
    joint.hide_set(True)
    for is_selected in (False, True):
        arm.select_set(is_selected)
        assert (drawing.MASS in lines(scene)) == is_selected


def test_slider_limits_are_at_their_true_distances(scene):
    _, joint = hinged_arm()
    joint.trunnion_joint.type = "PRISMATIC"
    api.set_limit(joint, lower=-0.25, upper=0.5)
    along = lines(scene)[drawing.LIMIT][:, 1]
    assert (along.min(), along.max()) == pytest.approx((-0.25, 0.5), abs=1e-6)


def test_spring_follows_the_baked_part(scene):
    arm, hinge = hinged_arm()
    api.set_drive(hinge, speed=np.pi)
    api.add_spring(None, arm, point_a=(1, 0, 4), point_b=(2, 0, 2), stiffness=1.0)
    scene.frame_end = 13
    api.bake()
    scene.frame_set(13)
    spring = lines(scene)[drawing.ELEMENT]
    assert [*spring[0], *spring[-1]] == pytest.approx([1, 0, 4, 1, 0, 1], abs=1e-4)


def test_only_what_is_at_fault_is_red_even_if_hidden(scene):
    arm, _ = hinged_arm()
    hand = bar("Hand", (2, 2), (3, 2))
    api.add_body(hand)
    wrist = api.add_joint("spherical", arm, hand, point=(2, 0, 2))
    wrist.hide_set(True)
    assert drawing.FAULT not in lines(scene)

    bpy.data.objects.remove(hand)

    assert np.abs(lines(scene)[drawing.FAULT] - (2, 0, 2)).max() < 2 * UNIT


def test_switches_hide_their_glyphs(scene):
    hinged_arm()
    scene.trunnion_overlay.joints = scene.trunnion_overlay.centres = False
    assert lines(scene) == {}
