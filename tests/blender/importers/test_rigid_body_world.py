import bpy
import numpy as np
import pytest

from support.rigid_bodies import constraint, rigid_box
from support.scenes import G, key, seconds, snapshot, world
from trunnion import TrunnionError, api
from trunnion.scene.importers.bullet import converting

AXES = [f"{kind}_{axis}" for kind in ("lin", "ang") for axis in "xyz"]
TILT = (0.9, 0.4, 0.3)


def limits(*names, lower=-0.2, upper=0.5):
    rows = [(f"use_limit_{n}", f"limit_{n}_lower", f"limit_{n}_upper") for n in names]
    return {name: v for row in rows for name, v in zip(row, (True, lower, upper), strict=True)}


def only(*free):
    return limits(*(name for name in AXES if name not in free), lower=0.0, upper=0.0)


def spring(name, stiffness, damping):
    rates = {f"spring_stiffness_{name}": stiffness, f"spring_damping_{name}": damping}
    return {f"use_spring_{name}": True, **rates}


def pair():
    return rigid_box("Post", (0, 0, 3), kind="PASSIVE"), rigid_box(
        "Arm", (0.8, 0.5, 0.2), (1, 0.4, 0.6)
    )


def assert_moves_as_in_blender(body, last=19):
    """Bullet with small steps is within a centimetre or so. A wrong axis or sign is far outside."""
    scene = bpy.context.scene
    scene.frame_end = last
    scene.rigidbody_world.substeps_per_frame, scene.rigidbody_world.solver_iterations = 100, 50
    theirs = np.array([world(body, frame) for frame in range(1, last + 1)])
    assert np.ptp(theirs, axis=0).max() > 0.05
    api.convert_rigid_body_world()
    api.bake()
    ours = [world(body, frame) for frame in range(1, last + 1)]
    np.testing.assert_allclose(ours, theirs, atol=0.015)


@pytest.mark.parametrize(
    ("kind", "settings", "expected"),
    [
        ("POINT", {}, "SPHERICAL"),
        ("HINGE", {}, "REVOLUTE"),
        ("HINGE", limits("ang_z"), "REVOLUTE"),
        ("SLIDER", limits("lin_x"), "PRISMATIC"),
        ("PISTON", limits("ang_x"), "CYLINDRICAL"),
        ("GENERIC", only("ang_y") | limits("ang_y"), "REVOLUTE"),
        ("GENERIC", only("ang_x", "ang_z"), "UNIVERSAL"),
        ("GENERIC", only("lin_x", "lin_z", "ang_y") | limits("lin_z"), "PLANAR"),
        ("GENERIC", only("lin_y", "lin_z") | limits("lin_y"), "PLANAR"),
        ("GENERIC", only("lin_y", "ang_z"), "FREE"),
        ("GENERIC_SPRING", only("lin_y") | spring("y", 60, 3), "PRISMATIC"),
        ("GENERIC_SPRING", only("ang_z") | spring("ang_z", 30, 1), "REVOLUTE"),
    ],
)
def test_constraints_move_as_in_blender(kind, settings, expected):
    post, arm = pair()
    made = constraint(kind, post, arm, rotation=TILT, **settings)
    assert_moves_as_in_blender(arm, 13)
    assert bpy.data.objects[f"{made.name} Joint"].trunnion_joint.type == expected


@pytest.mark.parametrize(("kind", "swapped"), [("ang", False), ("ang", True), ("lin", False)])
def test_motors_run_the_same_way_and_as_strongly(scene, kind, swapped):
    scene.use_gravity = False
    post, arm = pair()
    constraint("PISTON", post, arm, rotation=TILT)
    motor = {f"use_motor_{kind}": True, f"motor_{kind}_max_impulse": 5.0}
    constraint("MOTOR", *((arm, post) if swapped else (post, arm)), rotation=TILT, **motor)
    assert_moves_as_in_blender(arm)
    assert len([each for each in scene.objects if each.trunnion_role == "JOINT"]) == 1


def test_a_motor_with_keys_and_no_joint_of_its_own(scene):
    scene.use_gravity = False
    post, arm = pair()
    motor = constraint("MOTOR", post, arm, arm.location, use_motor_ang=True)
    motor.rigid_body_constraint.motor_ang_max_impulse = 50
    key(motor, "rigid_body_constraint.motor_ang_target_velocity", {1: 1.0, 19: 1.3}, "LINEAR")
    assert_moves_as_in_blender(arm)


def test_a_welded_chain_on_an_animated_body(scene, backend):
    scene.trunnion.backend = backend.upper()
    post, arm = pair()
    post.rigid_body.kinematic = True
    key(post, "location", {1: (0, 0, 3), 40: (1, 0, 3)})
    weight = rigid_box("Weight", (2, 0, 0), mass=5)
    constraint("HINGE", post, arm, rotation=TILT)
    constraint("FIXED", arm, weight, (1.4, 0, 0))
    assert_moves_as_in_blender(weight, 13)


def test_springs_and_limits_keep_their_meaning_at_another_unit_scale(scene):
    scene.unit_settings.scale_length, scene.gravity = 0.1, (0, 0, -5)
    post, arm = pair()
    settings = only("ang_z", "lin_z") | spring("ang_z", 10, 1) | limits("lin_z")
    constraint("GENERIC_SPRING", post, arm, rotation=TILT, **settings)
    assert_moves_as_in_blender(arm, 13)


def test_blender_stops_simulating_and_keeps_its_settings(scene):
    post, arm = pair()
    hinge = constraint("HINGE", post, arm, rotation=TILT)
    start = world(arm, 1)
    for frame in range(2, 9):
        scene.frame_set(frame)
    assert bpy.ops.trunnion.convert_rigid_body_world() == {"FINISHED"}
    np.testing.assert_allclose([world(arm, frame) for frame in range(1, 9)], [start] * 8, atol=1e-6)
    assert arm.rigid_body.mass == arm.trunnion_body.mass == 2 and hinge.rigid_body_constraint
    with pytest.raises(TrunnionError, match="nothing to convert"):
        api.convert_rigid_body_world()


def touching(*objects, layer=0):
    for each in objects:
        each.rigid_body.collision_collections[layer] = True


def test_collisions_are_kept_with_their_friction_and_layers(scene):
    scene.gravity, scene.frame_end = (4, 0, -G), 25
    floor = rigid_box("Floor", (0, 0, -1), (40, 40, 1), "PASSIVE")
    crate, ghost = rigid_box("Crate"), rigid_box("Ghost", (0, 5, 0))
    floor.rigid_body.friction, crate.rigid_body.friction = 0.5, 0.4
    touching(floor, crate)
    touching(ghost, layer=1)
    assert not api.convert_rigid_body_world()
    api.bake()
    assert world(crate, 25)[:3, 3] == pytest.approx(((4 - 0.2 * G) / 2, 0, 0), abs=5e-3)
    assert world(ghost, 25)[2, 3] == pytest.approx(-G / 2, rel=1e-4)


@pytest.mark.parametrize("disabled", [False, True])
def test_a_constraint_may_disable_the_collisions_of_its_bodies(scene, disabled):
    scene.frame_end = 25
    post, block = rigid_box("Post", (0, 0, -2), kind="PASSIVE"), rigid_box("Block")
    touching(post, block)
    constraint("SLIDER", post, block, rotation=(0, np.pi / 2, 0), disable_collisions=disabled)
    api.convert_rigid_body_world()
    api.bake()
    assert world(block, 25)[2, 3] == pytest.approx(-G / 2 if disabled else -1, abs=2e-3)


@pytest.mark.parametrize("share", [0.9, 1.1])
def test_a_joint_breaks_under_the_weight_that_breaks_it_in_blender(scene, share):
    post, block = rigid_box("Post", (0, 0, 2), kind="PASSIVE"), rigid_box("Block")
    threshold = share * 2 * G / (24 * scene.rigidbody_world.substeps_per_frame)
    constraint("POINT", post, block, (0, 0, 1), use_breaking=True, breaking_threshold=threshold)
    scene.frame_end = 13
    theirs = [world(block, frame)[2, 3] for frame in range(1, 14)][-1]
    assert not api.convert_rigid_body_world()
    api.bake()
    fall = -G / 8 * (share < 1)
    assert world(block, 13)[2, 3] == pytest.approx(fall, abs=1e-3)
    assert theirs == pytest.approx(fall, abs=0.02)


def test_what_is_left_out_is_listed_and_debris_stays_with_blender(scene):
    post, arm = pair()
    floor = rigid_box("Floor", (20, 0, -1), (4, 4, 1), "PASSIVE")
    crate, stone = rigid_box("Crate", (20, 0, 1)), rigid_box("Stone", (40, 0, 0))
    heap = [rigid_box(f"Rubble {n}", (21.5, 0, n), (0.5, 0.5, 0.5)) for n in range(9)]
    for each in (arm, floor, crate, *heap):
        each.rigid_body.collision_collections[0] = True
    arm.rigid_body.linear_damping, scene.rigidbody_world.time_scale = 0.1, 2
    constraint("HINGE", post, arm)
    constraint("SLIDER", post, None)
    notes = "\n".join(api.convert_rigid_body_world())
    for words in (
        "air, for 'Arm'",
        "'Slider'",
        "'Crate'",
        "of 2",
    ):
        assert words in notes
    scene.frame_end = 25
    api.bake()
    assert [world(crate, frame)[2, 3] for frame in range(1, 26)][-1] == pytest.approx(0, abs=0.05)
    assert world(stone, 25)[2, 3] == pytest.approx(-G * seconds(25) ** 2 / 2, rel=1e-4)


def test_a_failed_conversion_changes_nothing(scene, monkeypatch):
    def refuse(*given):
        write(*given)
        raise TrunnionError("no")

    with pytest.raises(TrunnionError, match="no Rigid Body World"):
        api.convert_rigid_body_world()
    post, arm = pair()
    constraint("HINGE", post, arm)
    before, write = snapshot(), converting.write_joint
    monkeypatch.setattr(converting, "write_joint", refuse)
    with pytest.raises(TrunnionError):
        api.convert_rigid_body_world()
    assert snapshot() == before and scene.rigidbody_world.enabled and not arm.trunnion_role


def test_undo_gives_the_bodies_back_to_blender_and_redo_takes_them_again():
    def tip():
        return np.array([world(bpy.data.objects["Arm"], frame) for frame in range(1, 10)])

    post, arm = pair()
    constraint("HINGE", post, arm, rotation=TILT)
    bpy.context.scene.frame_end = 9
    before, theirs = snapshot(), tip()
    bpy.context.scene.frame_set(1)
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo_push()
    bpy.ops.trunnion.convert_rigid_body_world("EXEC_DEFAULT", True)

    bpy.ops.ed.undo()
    assert snapshot() == before and not bpy.data.objects["Arm"].trunnion_role
    np.testing.assert_allclose(tip(), theirs, atol=1e-6)

    bpy.ops.ed.redo()
    assert not bpy.context.scene.rigidbody_world.enabled
    api.bake()
    np.testing.assert_allclose(tip(), theirs, atol=0.015)
    assert np.ptp(theirs, axis=0).max() > 0.05
