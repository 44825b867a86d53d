"""Detect Joints and Split Loose Parts, on meshes as importers leave them."""

import bpy
import numpy as np
import pytest
from mathutils import Euler, Matrix

from support.modelling import bar, carried, part, select_objects, vertices
from trunnion import TrunnionError, api
from trunnion.examples import add_example, engine
from trunnion.examples.kit.plates import around, pin, plate
from trunnion.scene.shapes.modelling.paints import BRASS, STEEL
from trunnion.scene.shapes.modelling.solids import box


def joints_by_parts(scene):
    settings = (each.trunnion_joint for each in scene.objects if each.trunnion_role == "JOINT")
    return {(each.a.object.name, each.b.object.name): each.type for each in settings}


def test_bare_engine_becomes_a_slider_crank(scene):
    select_objects(*add_example("engine_meshes").objects)
    piston, scene.frame_end = scene.objects["Piston"], 24

    bpy.ops.trunnion.detect_joints()

    assert joints_by_parts(scene) == {
        ("Block", "Crank"): "REVOLUTE",
        ("Block", "Piston"): "PRISMATIC",
        ("Crank", "Rod"): "REVOLUTE",
        ("Piston", "Rod"): "REVOLUTE",
    }
    assert api.detect_joints(scene.objects) == []
    api.set_drive(scene.objects["Block-Crank Hinge"], speed=6.0)
    api.bake()
    for frame in (5, 12, 24):
        scene.frame_set(frame)
        angle = np.radians(20) - 6.0 * (frame - 1) / 24
        x, z = engine.THROW * np.cos(angle), engine.THROW * np.sin(angle)
        height = engine.SHAFT[1] + z + np.sqrt(engine.ROD**2 - x**2)
        assert piston.matrix_world.translation[:] == pytest.approx((0, 0, height), abs=1e-4)


def test_stl_assembly_is_split_and_rigged(scene, tmp_path):
    """One triangulated mesh, turned out of the world's axes."""
    holes = [((0, 0), 0.051), ((1, 0), 0.051)]
    solid = plate(around(((0, 0), 0.5), ((0, -2), 0.5)), (0, 0.1), STEEL, holes[:1])
    solid += plate(around(((0, 0), 0.1), ((1, 0), 0.1)), (0.11, 0.15), STEEL, holes)
    whole = part("Assembly", solid + pin((0, 0), 0.05, (0, 0.16), STEEL))
    whole.rotation_euler = turn = Euler((0.4, 0.2, 1.0))
    bpy.context.view_layer.update()
    bpy.ops.wm.stl_export(filepath=str(tmp_path / "Import.stl"))
    bpy.data.objects.remove(whole)
    bpy.ops.wm.stl_import(filepath=str(tmp_path / "Import.stl"))

    bpy.ops.trunnion.split_loose_parts()
    bpy.ops.trunnion.detect_joints()

    found = joints_by_parts(scene)
    assert sorted(found.values()) == ["FIXED", "REVOLUTE"]
    (hinge,) = (each for each in scene.objects if each.name.endswith("Hinge"))
    bpy.context.view_layer.update()
    X = turn.to_matrix().inverted().to_4x4() @ hinge.matrix_world
    assert X.translation[:] == pytest.approx((0, 0.13, 0), abs=1e-5)
    assert abs(X[1][2]) == pytest.approx(1, abs=1e-6)
    (ground,) = (each for each in scene.objects if not each.trunnion_role)
    assert max(ground.dimensions) > 2


def test_hole_cut_by_a_modifier_counts():
    block = part("Block", box((-1, -0.1, -1), (1, 0.1, 1), STEEL))
    cutter = part("Cutter", pin((0.3, 0), 0.051, (-1, 1), STEEL))
    block.modifiers.new("Hole", "BOOLEAN").object = cutter
    arm = bar("Arm", (2, 0), (0.3, 0), 0.15, Matrix.Diagonal((-1, 2, 1, 1)))
    (found,) = api.detect_joints([block, arm])
    assert found.point[::2] == pytest.approx((0.3, 0), abs=1e-5)


def test_only_confirmed_joints_are_added_and_the_ground_can_be_chosen(scene):
    a, b, c = bar("A", (0, -1), (0, 0)), bar("B", (0, 0), (1, 0), 0.1), bar("C", (1, 0), (2, 0))
    scene.frame_end = 6
    wanted = [each for each in api.detect_joints([a, b, c]) if c not in (each.a, each.b)]

    (hinge,) = api.add_detected_joints(wanted, ground=b)
    api.set_drive(hinge, speed=2.0)
    api.bake()

    scene.frame_set(6)
    assert joints_by_parts(scene) == {("B", "A"): "REVOLUTE"}
    assert carried(a, np.eye(4), (0, 0, -1))[2] == pytest.approx(-np.cos(2 * 5 / 24), abs=1e-5)
    assert b.matrix_world == c.matrix_world == Matrix()


def test_parts_that_an_importer_parented_to_each_other_move_separately(scene):
    select_objects(*add_example("engine_meshes").objects)
    for name in ("Rod", "Piston"):
        scene.objects[name].parent = scene.objects["Crank"]
        scene.objects[name].matrix_parent_inverse = scene.objects["Crank"].matrix_world.inverted()

    bpy.ops.trunnion.detect_joints()

    found = api.diagnose()
    assert (found.freedoms, found.loops) == (1, 1) and not found.problems


def test_nothing_found_says_what_to_do():
    select_objects(part("Crate", box((0, 0, 0), (1, 1, 1), STEEL)), bar("Arm", (5, 0), (6, 0)))
    with pytest.raises(RuntimeError, match=r"'Crate'.*Joint at Selection"):
        bpy.ops.trunnion.detect_joints()


def test_split_keeps_places_materials_and_other_users_of_the_mesh(scene):
    paints = [STEEL, BRASS, STEEL, BRASS, STEEL]
    solid = [s for x, paint in enumerate(paints) for s in box((x, 0, 0), (x + 1, 1, 1), paint)]
    whole = part("Row", solid, Matrix.Translation((1, 2, 3)))
    twin, before = whole.copy(), vertices(whole)

    pieces = api.split_loose_parts(whole)

    assert pieces[0] == whole and len(twin.data.vertices) == 40
    assert (np.concatenate([vertices(each) for each in pieces]) == before).all()
    shown = [each.data.materials[each.data.polygons[0].material_index] for each in pieces]
    assert shown == [paint.material() for paint in paints]


def test_body_is_not_split():
    arm = bar("Arm", (0, 0), (1, 0))
    api.add_body(arm)
    with pytest.raises(TrunnionError, match="'Arm' is already part of a mechanism"):
        api.split_loose_parts(arm)
