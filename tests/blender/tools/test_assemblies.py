"""Detect Joints on whole assemblies, its review, and Find Clashes."""

import bpy
import numpy as np
import pytest
from mathutils import Euler, Matrix

from support import assemblies as made
from support.assemblies import built, detected, moving
from support.modelling import select_objects
from support.scenes import linked, path_of, snapshot, world
from support.windows import Modal
from trunnion import api
from trunnion.examples import add_example, assembly
from trunnion.operators.detecting import TRUNNION_OT_detect_joints
from trunnion.scene.host import memory
from trunnion.scene.overlay.review import group_colors
from trunnion.scene.shapes.modelling.paints import STEEL
from trunnion.scene.shapes.modelling.solids import box

ASKEW = Matrix.Translation((1, 2, 3)) @ Euler((0.3, 0.2, 1.0)).to_matrix().to_4x4()


def turn_of(each, frame, axis=(0, 1, 0)):
    turn = Matrix((world(each, frame) @ np.linalg.inv(world(each, 1))).tolist()).to_quaternion()
    return float(np.dot(turn.to_exponential_map(), axis))


def joint_of(name):
    joints = (each for each in bpy.data.objects if each.trunnion_role == "JOINT")
    return next(j for j in joints if j.trunnion_joint.type != "FIXED" and name in j.name)


@pytest.mark.parametrize("matrix", [None, ASKEW], ids=["square", "askew"])
@pytest.mark.parametrize(
    ("solids", "expected"),
    [
        (made.bolted_bracket, []),
        (made.holes_with_no_pin, ["revolute"]),
        (made.arm_of_round_ends, ["revolute"] * 2),
        (made.knee_with_bosses, ["revolute"]),
        (made.split_bearing, ["revolute"]),
        (made.carriage_on_rails, ["prismatic"]),
        (made.block_in_a_slot, ["prismatic"]),
        (made.ball_in_a_socket, ["spherical"]),
    ],
)
def test_only_what_can_move_gets_a_freedom(solids, expected, matrix):
    proposals = detected(solids(), matrix)

    api.add_detected_joints(proposals)

    assert [each[0] for each in moving(proposals)] == expected
    found = api.diagnose()
    assert (found.freedoms, found.problems) == (
        sum(3 if e == "spherical" else 1 for e in expected),
        (),
    )


@pytest.mark.parametrize(
    ("solids", "first", "second", "ratio", "axes"),
    [
        (made.spur_gears, "Small", "Large", -0.5, "yy"),
        (lambda: made.spur_gears(twist=2.0), "Small", "Large", -0.5, "yy"),
        (made.ring_gear, "Pinion", "Ring", 1 / 3, "yy"),
        (made.bevel_gears, "Small", "Large", -2 / 3, "yx"),
        (made.worm_and_wheel, "Worm", "Wheel", 1 / 30, "xy"),
        (lambda: made.worm_and_wheel(hand=-1), "Worm", "Wheel", -1 / 30, "xy"),
    ],
    ids=["spur", "helical", "internal", "bevel", "worm", "left-handed worm"],
)
def test_gears_turn_together_by_their_teeth(scene, solids, first, second, ratio, axes):
    scene.frame_end, parts = 25, built(solids())
    api.add_detected_joints(api.detect_joints(parts.values()))
    api.set_drive(joint_of(first), speed=1.0)

    api.bake()

    driven, follows = (
        turn_of(parts[n], 25, np.eye(3)["xyz".index(a)])
        for n, a in zip((first, second), axes, strict=True)
    )
    assert abs(driven) == pytest.approx(1, abs=1e-3)
    assert follows / driven == pytest.approx(ratio, rel=1e-3)


def test_a_rack_moves_by_its_pinions_pitch_circle(scene):
    scene.frame_end, parts = 25, built(made.rack_and_pinion())
    api.add_detected_joints(api.detect_joints(parts.values()))
    api.set_drive(joint_of("Pinion"), speed=1.0)

    api.bake()

    moved = np.diff(path_of(parts["Rack"], [1, 25]), axis=0)[0]
    assert moved == pytest.approx([-0.2 * turn_of(parts["Pinion"], 25), 0, 0], abs=1e-3)


def test_a_cam_lifts_its_stem_and_the_coil_is_seen_to_compress(scene):
    scene.frame_end, parts = 13, built(made.cam_and_valve())
    api.add_detected_joints(api.detect_joints(parts.values()))
    api.set_drive(joint_of("Cam"), speed=2 * np.pi)

    api.bake()

    assert np.diff(path_of(parts["Collar"], [1, 13])[:, 2]) == pytest.approx(0.06, abs=0.004)
    ends = [np.diff(path_of(parts["Coil"], [1, 13], (0, -0.07, z))[:, 2])[0] for z in (0.24, 0.48)]
    assert ends == pytest.approx([0.06, 0], abs=0.005)
    assert parts["Coil"].parent is None


def test_a_rocker_opens_its_valve(scene):
    scene.frame_end, parts = 25, built(made.rocker_and_valve())
    bpy.ops.object.select_all(action="SELECT")
    bpy.ops.trunnion.detect_joints()
    api.set_drive(joint_of("Hinge"), speed=0.1)

    assert api.bake() == []

    tip = np.diff(path_of(parts["Rocker"], [1, 25], (0.6, -0.07, 0))[:, 2])
    assert abs(tip) == pytest.approx(0.06, abs=0.001)
    assert np.diff(path_of(parts["Stem"], [1, 25])[:, 2]) == pytest.approx(tip, abs=0.001)


def pump_runs(scene, objects):
    """Its input turns five times, so the piston makes two strokes."""
    scene.frame_end = 49
    hinges = [
        each
        for each in objects
        if each.trunnion_role == "JOINT" and each.trunnion_joint.type == "REVOLUTE"
    ]
    shaft = min(hinges, key=lambda each: world(each)[0, 3])
    api.set_drive(shaft, speed=5 * np.pi)
    assert api.bake() == []
    meshes = [each for each in scene.objects if each.type == "MESH" and each.visible_get()]
    frames = np.arange(1, 25, 0.25)
    spans = [
        np.ptp(path_of(each, frames, np.mean(each.bound_box, axis=0))[:, 2]) for each in meshes
    ]
    assert sorted(spans)[-3:] == pytest.approx([2 * assembly.THROW] * 3, rel=0.02)
    assert sorted(spans)[-5] < 0.1
    assert api.diagnose().freedoms == 1
    return shaft


def test_a_pump_in_millimetres_runs_with_its_real_masses_and_keeps_its_hierarchy(scene):
    parts = add_example("cad_assembly").objects
    parents = {each: each.parent for each in parts}
    select_objects(parts["Pump"])

    bpy.ops.trunnion.detect_joints()

    shaft = pump_runs(scene, scene.objects)
    assert 1e-4 < np.abs(api.measure("EFFORT", shaft)).max() < 1e-2
    assert all(each.parent == parent for each, parent in parents.items())
    assert not parts["Frame"].trunnion_role
    assert api.detect_joints([parts["Pump"]]) == []


def test_a_pump_that_is_one_instance_is_taken_apart(scene):
    collection = add_example("cad_assembly")
    scene.collection.children.unlink(collection)
    whole = linked("Pump")
    whole.instance_type, whole.instance_collection = "COLLECTION", collection
    bpy.context.view_layer.update()
    before = snapshot()

    proposals = api.detect_joints([whole])

    assert snapshot() == before
    api.add_detected_joints(proposals)
    pump_runs(scene, scene.objects)


def test_gears_in_one_mesh_are_taken_apart(scene):
    (whole,) = built(
        {"All": [each for solid in made.spur_gears().values() for each in solid]}
    ).values()

    added = api.add_detected_joints(api.detect_joints([whole]), ground=whole)

    assert sorted(each.trunnion_role for each in added) == ["COUPLER", *["JOINT"] * 4]
    (ground,) = (each for each in scene.objects if not each.trunnion_role)
    assert (max(ground.dimensions), api.diagnose().freedoms) == (pytest.approx(3), 1)


def test_the_real_size_can_be_given_and_changed(scene):
    parts = built(made.holes_with_no_pin())
    scene.frame_end = 2
    (hinge,) = api.add_detected_joints(api.detect_joints(parts.values()), size=0.3)
    api.set_drive(hinge, speed=0.0)
    api.bake()
    small = api.measure("EFFORT", hinge)[0]

    parts["Arm"].trunnion_body.scale = 1.0

    api.bake()
    assert api.measure("EFFORT", hinge)[0] == pytest.approx(1e4 * small, rel=1e-3)


def reviewed(scene, parts):
    select_objects(*parts)
    button = Modal(TRUNNION_OT_detect_joints)
    while button.send("TIMER") == "PASS_THROUGH":
        pass
    assert button.outcome == "FINISHED"
    return scene.trunnion_review


def test_esc_leaves_nothing_behind(scene):
    select_objects(*built(made.spur_gears()).values())
    before = snapshot()

    assert Modal(TRUNNION_OT_detect_joints).send("ESC") == "CANCELLED"

    assert snapshot() == before and not scene.trunnion_review.rows


def test_the_review_counts_colours_and_rocks_what_the_user_corrects(scene):
    parts = add_example("cad_assembly").objects
    review = reviewed(scene, [parts["Pump"]])
    assert (review.freedoms, review.groups, review.ground) == (1, 5, parts["Frame"])
    assert review.size == pytest.approx(0.243, rel=0.01)
    colors = group_colors(review)
    assert colors[parts["Pulley"]] == colors[parts["Pinion"]] != colors[parts["Wheel"]]

    review.active = next(n for n, row in enumerate(review.rows) if row.is_input)
    moves = memory.rocking["moves"]
    assert np.ptp(moves["Piston"][:, 2, 3]) > 15 and "Pulley" in moves and "Bolt" not in moves

    select_objects(parts["Pulley"])
    bpy.ops.trunnion.split_group()
    assert (review.freedoms, review.groups) == (2, 6)
    review.rows[0].type = "CYLINDRICAL"
    assert review.freedoms == 3
    select_objects(parts["Pulley"], parts["Pinion"])
    bpy.ops.trunnion.merge_groups()
    assert (review.freedoms, review.groups) == (1, 5)

    bpy.ops.trunnion.add_proposals()
    assert not review.rows and api.diagnose().freedoms == 1


def test_a_clash_is_found_with_its_frames_and_depth(scene):
    scene.frame_end = 25
    solids = made.holes_with_no_pin()
    solids["Wall"] += box((-0.05, -0.3, 0.3), (0.05, 0.0, 0.6), STEEL)
    parts = built(solids)
    (hinge,) = api.add_detected_joints(api.detect_joints(parts.values()))
    api.set_drive(hinge, position=[(0, 0.0), (1, -0.5)])
    api.bake()
    assert api.find_clashes() == []
    api.set_drive(hinge, speed=-np.pi)
    api.bake()

    (clash,) = api.find_clashes()

    assert {clash.a, clash.b} == set(parts.values())
    # The arm is 0.2 m wide, so it meets the post's nearest corner 28° before it stands upright.
    assert set(range(11, 16)) <= set(clash.frames) <= set(range(10, 17))
    assert clash.depth == pytest.approx(0.05, abs=0.005)
    assert np.abs(np.subtract(clash.point, (0, -0.025, 0.45))).max() < 0.2
    bpy.ops.trunnion.find_clashes()
    scene.trunnion_review.clash = 0
    assert (scene.frame_current, scene.trunnion_review.clashes[0].frames) == (
        clash.frame,
        f"{clash.frames[0]}–{clash.frames[-1]}",
    )
