"""Coil and ram meshes stay attached at both ends."""

import bpy
import numpy as np
import pytest
from mathutils import Euler, Matrix

import trunnion
from support.modelling import bar, carried, select_objects, vertices
from trunnion import TrunnionError, api

ANCHOR, TIP = np.array([0.5, 0.0, 1.0]), np.array([1.0, 0.0, 0.0])
STRETCHED = Matrix.LocRotScale((1, 2, 3), Euler((0.1, 0.2, 0.3)), (3, 0.5, -1))


def swinging_arm(scene):
    arm = bar("Arm", (0, 0), (1, 0), matrix=STRETCHED)
    api.add_body(arm)
    hinge = api.add_joint("revolute", None, arm, point=(0, 0, 0), axis=(0, 1, 0))
    api.set_drive(hinge, speed=2.0)
    scene.frame_end = 12
    return arm, api.add_spring(arm, None, point_a=TIP, point_b=ANCHOR, stiffness=10.0)


def extent(mesh, start, end):
    """From where to where it reaches along the line, and how far it strays from it."""
    direction = (end - start) / np.linalg.norm(end - start)
    offsets = vertices(mesh) - start
    along = offsets @ direction
    return along.min(), along.max(), np.linalg.norm(np.cross(offsets, direction), axis=1).max()


def test_coil_and_ram_follow_a_bake_without_the_add_on(scene, tmp_path):
    _, spring = swinging_arm(scene)
    select_objects(spring)
    bpy.ops.trunnion.add_coil_mesh(radius=0.1)
    bpy.ops.trunnion.add_ram_mesh(radius=0.04, barrel=0.5)
    api.bake()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "struts.blend"))

    trunnion.unregister()
    try:
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "struts.blend"))
        objects = bpy.context.scene.objects
        bpy.context.scene.frame_set(12)
        tip = carried(objects["Arm"], np.array(STRETCHED), TIP)
        coil, barrel, rod = (
            extent(objects[name], tip, ANCHOR)
            for name in ("Spring Coil", "Spring Barrel", "Spring End Rod")
        )
    finally:
        trunnion.register()

    length, at_rest = np.linalg.norm(tip - ANCHOR), np.linalg.norm(TIP - ANCHOR)
    assert length > 1.5 * at_rest
    assert coil[:2] == pytest.approx((0, length), abs=1e-4) and 0.1 < coil[2] < 0.13
    assert rod[:2] == pytest.approx((0, length), abs=1e-4) and rod[2] < 0.04
    assert barrel[1] == pytest.approx(0.5 * at_rest, rel=0.02) and barrel[2] < 0.05


def test_meshes_add_no_mass(scene, tmp_path):
    _, spring = swinging_arm(scene)
    api.export_mechanism(tmp_path / "bare.json")
    api.add_coil_mesh(spring), api.add_ram_mesh(spring)
    api.export_mechanism(tmp_path / "dressed.json")
    assert (tmp_path / "bare.json").read_text() == (tmp_path / "dressed.json").read_text()


def test_bad_arguments_are_refused_and_add_nothing(scene):
    arm, spring = swinging_arm(scene)
    before = set(bpy.data.objects)
    for add, element, options, message in (
        (api.add_coil_mesh, arm, {}, "'Arm' is not a spring"),
        (api.add_coil_mesh, spring, {"turns": 0}, "turns"),
        (api.add_coil_mesh, spring, {"radius": float("nan")}, "radius"),
        (api.add_ram_mesh, spring, {"radius": -1}, "radius"),
        (api.add_ram_mesh, spring, {"barrel": 2}, "barrel"),
    ):
        with pytest.raises(TrunnionError, match=message):
            add(element, **options)
    assert set(bpy.data.objects) == before
