"""Joints and cars follow a curve as its modifiers and shape keys draw it on the start frame."""

import bpy
import numpy as np
import pytest

from support.scenes import G, box, go_to, key, linked, path_of, seconds
from trunnion import api
from trunnion.scene.rig.paths import points_of
from trunnion.scene.rig.reader import Reader


@pytest.fixture
def wire(scene):
    """Level, bevelled, and 4 m long."""
    made = linked("Wire", bpy.data.curves.new("Wire", "CURVE"))
    made.data.dimensions, made.data.bevel_depth = "3D", 0.05
    points = made.data.splines.new("POLY").points
    points.add(1)
    points[1].co = (4, 0, 0, 1)
    return made


def hooked(wire):
    hook = wire.modifiers.new("Hook", "HOOK")
    hook.object = handle = linked("Handle")
    hook.vertex_indices_set([1])
    handle.location.z = -3
    return lambda: setattr(handle.location, "z", -2)


def hooked_by_keys(wire):
    hooked(wire)
    handle = wire.modifiers[0].object
    key(handle, "location", {1: -3.0, 13: 5.0}, index=2)
    return lambda: key(handle, "location", {1: -2.0}, index=2)


def shaped(wire):
    wire.shape_key_add()
    block = wire.shape_key_add()
    block.data[1].co.z, block.value = -6, 0.5
    return lambda: setattr(block, "value", 0.4)


def shaped_by_keys(wire):
    shaped(wire)
    keys = wire.data.shape_keys
    path = keys.key_blocks[1].path_from_id("value")
    key(keys, path, {1: 0.5, 13: 0.0})
    return lambda: key(keys, path, {1: 0.4})


def hooked_and_screwed(wire):
    edit = hooked(wire)
    wire.modifiers.new("Screw", "SCREW")
    return edit


@pytest.mark.parametrize(
    "tilt", [hooked, hooked_by_keys, shaped, shaped_by_keys, hooked_and_screwed]
)
def test_a_bead_slides_down_a_wire_as_it_is_drawn(scene, wire, tilt):
    scene.frame_end, edit = 13, tilt(wire)
    api.add_body(bead := box("Bead", (0.1, 0.1, 0.1), (0.8, 0, -0.6)), mass=1)
    go_to(7)
    api.add_joint("curve", wire, bead, point=bead.location)
    counts = [len(each) for each in (bpy.data.objects, bpy.data.curves, bpy.data.shape_keys)]
    api.bake()
    travel = 1 + 0.6 * G * seconds(13) ** 2 / 2
    assert path_of(bead, [13])[0] == pytest.approx(travel * np.array([0.8, 0, -0.6]), abs=1e-4)
    assert not api.is_outdated()
    assert counts == [len(e) for e in (bpy.data.objects, bpy.data.curves, bpy.data.shape_keys)]
    edit()
    assert api.is_outdated()


def test_a_path_runs_on_through_the_copies_of_an_array(scene, wire):
    array = wire.modifiers.new("Array", "ARRAY")
    array.count, array.use_merge_vertices = 3, True
    points, is_closed = points_of(Reader(scene), wire)
    assert points[:, 0] == pytest.approx([0, 4, 8, 12])
    assert not is_closed


def test_a_filled_circle_stays_closed_and_keeps_its_direction(scene):
    bpy.ops.curve.primitive_bezier_circle_add(radius=5)
    circle = bpy.context.object
    circle.data.dimensions = "2D"
    circle.data.fill_mode = "BOTH"
    plain = points_of(Reader(scene), circle)[0]
    circle.shape_key_add()
    points, is_closed = points_of(Reader(scene), circle)
    assert points == pytest.approx(plain, abs=1e-5)
    assert is_closed
