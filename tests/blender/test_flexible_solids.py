"""Meshes that flex, from the button to the evaluated vertices."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from support.flexing import EI, PER_METRE, SIZE, G
from support.scenes import box, go_to, key, linked, select, snapshot, world
from support.sidebar import draw_sidebar
from trunnion import TrunnionError, api
from trunnion.examples import add_example
from trunnion.scene.bake.changes import is_outdated
from trunnion.scene.bake.pipeline import bake_in_slices
from trunnion.scene.host.slices import Job
from trunnion.scene.properties.solid import is_solid
from trunnion.solver.solids import library

SAG = PER_METRE * G / 8 / EI
FREE = 22.373 / (2 * np.pi) * np.sqrt(EI / PER_METRE)
ROOT_STRESS = PER_METRE * G / 2 / (SIZE[1] * SIZE[2] ** 2 / 6)


def evaluated(each):
    return each.evaluated_get(bpy.context.evaluated_depsgraph_get())


def levels(each):
    go_to(4)
    return np.array([own.value for own in evaluated(each).data.attributes["trunnion_level"].data])


def points(each):
    X, mesh = np.array(each.matrix_world), evaluated(each).data
    return np.array([vertex.co for vertex in mesh.vertices]) @ X[:3, :3].T + X[:3, 3]


def at(each, x):
    """The middle of the section that was this far along."""
    along = np.array([vertex.co.x for vertex in each.data.vertices]) * each.scale.x + 0.5
    return points(each)[np.abs(along - x) < 1e-4].mean(axis=0)


def scaled_cube():
    """As users make a bar."""
    made = box("Bar", location=(0.5, 0, 0))
    made.scale = SIZE
    return made


@pytest.fixture
def cantilever(scene):
    bar = scaled_cube()
    api.add_body(bar)
    api.add_joint("fixed", None, bar, point=(0, 0, 0))
    api.make_flexible(bar, material="steel")
    scene.frame_end, scene.trunnion.settle = 6, True
    return bar


@pytest.fixture
def no_new_modes(monkeypatch):
    return lambda: monkeypatch.setattr(library, "reduce_solid", None)


def test_a_new_material_or_place_needs_no_new_modes(cantilever, no_new_modes):
    settings = cantilever.trunnion_solid
    no_new_modes()
    assert len(settings.frequencies) == 10 and settings.frequencies == sorted(settings.frequencies)
    assert settings.frequencies[0] == pytest.approx(FREE, rel=0.01)
    settings.modulus, settings.density = 4 * 210, 7850 / 4
    cantilever.matrix_world = Matrix.Rotation(0.7, 4, (1, 2, 3)) @ cantilever.matrix_world
    assert settings.frequencies[0] == pytest.approx(4 * FREE, rel=0.01)
    api.bake()
    select(cantilever)
    draw_sidebar()


def test_the_sag_is_enlarged_from_the_clamp_and_the_stress_stays_true(scene, cantilever):
    assert not api.bake()
    go_to(3)
    assert at(cantilever, 1.0) == pytest.approx((1, 0, -SAG), abs=0.01 * SAG)
    entry = api.add_scaling(cantilever, deformation=50)
    assert not api.apply_scaling()
    assert at(cantilever, 0.0) == pytest.approx((0, 0, 0), abs=1e-5)
    assert at(cantilever, 1.0)[2] == pytest.approx(-50 * SAG, rel=0.01)
    assert api.measure("DEFLECTION", cantilever)[2, 2] == pytest.approx(-SAG, rel=0.01)
    marker = linked("Marker")
    marker.parent, marker.location = cantilever, (0, 0, 0.5)
    assert api.measure("STRESS", marker)[2] == pytest.approx(ROOT_STRESS / 4, rel=0.05)
    assert api.measure("POSITION", marker)[2, 2] - 0.01 == pytest.approx(-SAG * 17 / 48, rel=0.02)
    assert api.measure("MODAL", cantilever).shape == (6, 16)
    assert not is_outdated(scene)

    first = cantilever.data.shape_keys.key_blocks["Mode 1"]
    entry.mode_factors[0] = 0
    go_to(2)
    assert first.value == 0 and at(cantilever, 0.0) == pytest.approx((0, 0, 0), abs=1e-5)
    entry.mode_factors[0] = 1
    api.auto_factor(cantilever)
    assert entry.deformation == pytest.approx(0.1 / SAG, rel=0.05)

    tip = [vertex.index for vertex in cantilever.data.vertices if vertex.co.x > 0.499]
    cantilever.vertex_groups.new(name="Tip").add(tip, 1.0, "REPLACE")
    entry.deformation, entry.reference_node = 50, "Tip"
    go_to(3)
    assert at(cantilever, 1.0)[2] == pytest.approx(-SAG, rel=0.02)
    assert at(cantilever, 0.0)[2] == pytest.approx(
        -49 * SAG / 3, rel=0.02
    )  # from the tip's tangent


def test_it_plays_in_colour_without_the_add_on_and_reopens(
    scene, cantilever, tmp_path, no_new_modes
):
    scene.camera = linked("Camera", bpy.data.cameras.new("Camera"))
    cantilever.trunnion_solid.colour, cantilever.trunnion_solid.colour_limit = "STRESS", 20
    assert not api.bake()
    found = levels(cantilever)
    x, _, z = np.array([vertex.co for vertex in cantilever.data.vertices]).T
    assert found[(np.abs(x) < 1e-4) & (z > 0.49)] * 20e6 == pytest.approx(ROOT_STRESS / 4, rel=0.05)
    assert {"Stress\nMPa", "20\n15\n10\n5\n0"} <= {each.body for each in bpy.data.curves}
    assert not any(each.animation_data.drivers for each in (cantilever, cantilever.data.shape_keys))

    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "bar.blend"))
    kept = library.known(())
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "bar.blend"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(library, "_kept", kept)
        no_new_modes()
        bar = bpy.data.objects["Bar"]
        assert not is_outdated(bpy.context.scene)
        bar.trunnion_solid.modulus /= 2
        assert is_outdated(bpy.context.scene)
        api.bake()
    assert at(bar, 1.0)[2] == pytest.approx(-2 * SAG, rel=0.01)
    api.clear_bake()
    assert not (
        bar.data.shape_keys or bar.modifiers or bar.data.color_attributes or bpy.data.actions
    )
    assert not any("Legend" in each.name for each in bpy.data.objects)


@pytest.mark.parametrize("edit", ["gravity", "limit", "kind", "undo", "lost store"])
def test_the_colours_follow_an_edit(scene, cantilever, edit):
    settings = cantilever.trunnion_solid
    settings.colour, settings.colour_limit = "STRESS", 20
    api.bake()
    first = levels(bpy.data.objects["Bar"])
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo_push()
    if edit == "limit":
        settings.colour_limit = 10
    elif edit == "kind":
        settings.colour = "DISPLACEMENT"
    else:
        scene.gravity.z *= 2
    if edit == "lost store":
        bpy.data.objects.remove(bpy.data.objects["Bar Colours"])
    api.bake()
    if edit == "undo":
        bpy.ops.ed.undo_push()
        bpy.ops.ed.undo()

    if edit == "kind":
        assert levels(bpy.data.objects["Bar"]).max() == pytest.approx(SAG / 0.02, rel=0.02)
    else:
        wanted = first if edit == "undo" else 2 * first
        assert levels(bpy.data.objects["Bar"]) == pytest.approx(wanted, abs=0.01 * first.max())
    assert len(bpy.data.objects["Bar"].modifiers) == len(bpy.data.node_groups) == 1


def test_baking_a_copy_of_the_scene_leaves_the_first_ones_colours(scene, cantilever):
    cantilever.trunnion_solid.colour, cantilever.trunnion_solid.colour_limit = "STRESS", 20
    api.bake()
    first = levels(cantilever)
    bpy.ops.scene.new(type="FULL_COPY")
    (copy,) = (each for each in bpy.context.scene.objects if is_solid(each))
    for modifier in copy.modifiers:
        modifier.node_group = modifier.node_group.copy()  # as a click on its count of users does
    copy.trunnion_solid.colour_limit = 10

    api.bake()

    assert levels(copy) == pytest.approx(2 * first, abs=0.01 * first.max())
    bpy.context.window.scene = scene
    assert levels(cantilever) == pytest.approx(first)


@pytest.mark.parametrize("is_keyed", [False, True])
def test_a_bake_in_short_slices_bends_the_rod_as_one_in_one_go(scene, is_keyed):
    scene.frame_end = 6
    add_example("flexible_rod")
    (rod,) = (each for each in scene.objects if is_solid(each))
    if is_keyed:
        key(rod, "trunnion_scaling.deformation", {1: 5.0, 6: 20.0})
    bodies = [each for each in scene.objects if each.trunnion_role == "BODY"]
    api.clear_bake()
    job = Job(bake_in_slices(scene))
    while not job.advance(0.001):
        pass
    sliced = np.array([world(each, 3.4) for each in bodies]), points(rod)

    api.clear_bake()
    api.bake()

    assert sliced[0] == pytest.approx(np.array([world(each, 3.4) for each in bodies]), abs=1e-6)
    assert sliced[1] == pytest.approx(points(rod), abs=1e-6)


def test_neighbours_stay_on_the_enlarged_rod(scene):
    rod, crank, slider = (
        scaled_cube(),
        box("Crank", (0.1,) * 3, (-0.3, 0, 0)),
        box("Slider", (0.1,) * 3, (1, 0, 0)),
    )
    for each in (rod, crank, slider):
        api.add_body(each)
    api.set_drive(api.add_joint("revolute", None, crank, point=(-0.3, 0, 0)), speed=10.0)
    api.add_joint("revolute", crank, rod, point=(0, 0, 0))
    api.add_joint("revolute", rod, slider, point=(1, 0, 0))
    api.add_joint("prismatic", None, slider, point=(1, 0, 0), axis=(1, 0, 0))
    select(rod)
    assert bpy.ops.trunnion.make_flexible() == {"FINISHED"}
    scene.frame_end, scene.trunnion.run_up = 12, 1.0
    api.bake()
    true = [world(crank, frame) for frame in (3, 7.5, 11)]
    api.add_scaling(rod, deformation=300)
    assert not api.apply_scaling()
    bends = []
    for frame, X_crank in zip((3, 7.5, 11), true, strict=True):
        assert world(crank, frame) == pytest.approx(X_crank, abs=1e-4)
        assert at(rod, 0.0) == pytest.approx((X_crank @ (0.3, 0, 0, 1))[:3], abs=1e-3)
        assert at(rod, 1.0) == pytest.approx(world(slider)[:3, 3], abs=1e-3)
        bends.append(np.linalg.norm(at(rod, 0.5) - (at(rod, 0.0) + at(rod, 1.0)) / 2))
    assert max(bends) > 0.02


def test_its_own_mesh_and_modifiers_come_back(scene):
    half = box("Bar", location=(0.25, 0, 0))
    half.scale = (0.5, *SIZE[1:])
    half.modifiers.new("Array", "ARRAY")
    twin, mesh = linked("Twin", half.data), half.data
    assert api.make_flexible(half, modes=2).frequencies[0] == pytest.approx(FREE, rel=0.01)
    assert twin.data == mesh != half.data and len(mesh.vertices) == 8
    half.modifiers.new("Thicken", "SOLIDIFY")
    with pytest.raises(TrunnionError, match=r"'Bar'.*'Thicken'.*press Update"):
        api.bake()
    assert not api.make_rigid(half)
    assert half.data == mesh and half.modifiers["Array"].show_render
    assert list(bpy.data.meshes) == [mesh] and not bpy.data.texts


def test_an_edit_after_the_bake_is_noticed_and_kept(scene, cantilever):
    api.bake()
    select(cantilever)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.mesh.subdivide()
    bpy.ops.object.mode_set(mode="OBJECT")
    assert is_outdated(scene)
    assert "its mesh has changed" in api.apply_scaling()[0]
    count = len(cantilever.data.vertices)
    assert "keeps the edits" in api.make_rigid(cantilever)[0]
    assert len(cantilever.data.vertices) == count and not cantilever.data.shape_keys


def test_a_mechanism_file_brings_it_back(scene, cantilever, tmp_path):
    api.export_mechanism(tmp_path / "bar.json")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    api.import_mechanism(tmp_path / "bar.json")
    api.bake()
    go_to(3)
    assert at(bpy.data.objects["Bar"], 1.0)[2] == pytest.approx(-SAG, rel=0.01)


def test_what_cannot_flex_is_named_and_left_as_it_was(scene):
    bpy.ops.mesh.primitive_plane_add()
    sheet, keyed = bpy.context.object, box("Keyed")
    keyed.shape_key_add()
    before = snapshot()
    for each, options, words in (
        (sheet, {}, "'Plane' cannot flex.*Solidify"),
        (keyed, {}, "'Keyed' has shape keys"),
        (sheet, {"poisson": 0.7}, "poisson of 'Plane' must be from"),
        (sheet, {"width": 0.1}, "its own section"),
    ):
        with pytest.raises(TrunnionError, match=words):
            api.make_flexible(each, **options)
    assert snapshot() == before and not sheet.trunnion_role and len(bpy.data.meshes) == 2


def test_a_mesh_flexes_for_the_empty_that_it_rides_on(scene, tmp_path):
    root, bar = linked("Root", location=(0.2, 0.1, 0)), scaled_cube()
    root.rotation_euler, root.scale = (np.pi / 2, 0, 0.4), (0.01,) * 3
    bpy.context.view_layer.update()
    bar.parent, bar.matrix_parent_inverse = root, root.matrix_world.inverted()
    api.add_body(root, mass=2 * PER_METRE)
    api.add_joint("fixed", None, root, point=(0, 0, 0))
    scene.frame_end, scene.trunnion.settle = 6, True
    before = snapshot()
    assert api.make_flexible(bar).frequencies[0] == pytest.approx(FREE / 2**0.5, rel=0.01)
    assert not bar.trunnion_role
    api.add_scaling(bar, deformation=20)
    assert not api.bake()
    go_to(3)
    assert at(bar, 0.0) == pytest.approx((0, 0, 0), abs=1e-5)
    assert at(bar, 1.0)[1:] == pytest.approx((0, -40 * SAG), abs=0.4 * SAG)
    for each in (bar, root):
        assert api.measure("DEFLECTION", each)[2, 2] == pytest.approx(-2 * SAG, rel=0.01)
        select(each)
        draw_sidebar()
    api.auto_factor(bar)
    assert bar.trunnion_scaling.deformation == pytest.approx(0.05 / SAG, rel=0.05)
    api.export_mechanism(tmp_path / "bar.json")
    api.remove_scaling(bar)
    api.make_rigid(bar)
    go_to(1)
    assert snapshot() == before

    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    api.import_mechanism(tmp_path / "bar.json")
    api.bake()
    deflection = api.measure("DEFLECTION", bpy.data.objects["Root"])
    assert deflection[2, 2] == pytest.approx(-2 * SAG, rel=0.01)
