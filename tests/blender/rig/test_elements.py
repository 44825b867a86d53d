"""Each element, rigged through `api` or its button and baked, against a closed form."""

import bpy
import numpy as np
import pytest

from support.scenes import (
    ARM,
    G,
    box,
    key,
    linked,
    path_of,
    pendulum,
    select,
    snapshot,
    swinging_tip,
    world,
)
from trunnion import TrunnionError, api
from trunnion.scene.session import status

FRAMES = np.array([1, 4.5, 11, 18.25, 25])
TIMES = (FRAMES - 1) / 24
X, Y, Z, ORIGIN = (1, 0, 0), (0, 1, 0), (0, 0, 1), (0, 0, 0)


@pytest.fixture(autouse=True)
def short(scene):
    scene.frame_end = 25


def block(axis=Z, mass=2.0):
    made = box("Block", (0.2, 0.2, 0.2))
    api.add_body(made, mass=mass)
    return made, api.add_joint("prismatic", None, made, point=ORIGIN, axis=axis)


def baked_travel(owner, axis=2):
    api.bake()
    return path_of(owner, FRAMES)[:, axis]


def turned(owner, frames=FRAMES):
    """The direction of the owner's X axis in the XY plane, as complex numbers."""
    return np.array([complex(*world(owner, frame)[:2, 0]) for frame in frames])


def wheel(name, x):
    made = box(name, location=(x, 0, 0))
    api.add_body(made)
    return made, api.add_joint("revolute", None, made, point=(x, 0, 0))


def test_a_thrown_body_flies_a_parabola_and_spins(scene, backend):
    scene.trunnion.backend = backend.upper()
    made = box()
    api.add_body(made, velocity=(1, 0, 5), angular_velocity=(0, 0, 7))
    assert baked_travel(made) == pytest.approx(5 * TIMES - G / 2 * TIMES**2, abs=1e-4)
    assert turned(made) == pytest.approx(np.exp(7j * TIMES), abs=1e-4)


@pytest.mark.parametrize("kind", ["spring", "curve", "bushing", "joint"])
def test_a_mass_on_a_spring_bounces_about_its_sag(kind):
    made, slide = block()
    ends = {"point_a": (0, 0, 1), "point_b": ORIGIN}
    if kind == "spring":
        api.add_spring(None, made, **ends, stiffness=200)
    elif kind == "curve":
        api.add_spring(None, made, **ends, stiffness=0, curve=[(0, 0), (0.01, 2)])
    elif kind == "bushing":
        api.add_bushing(None, made, point=ORIGIN, axis=X, axis2=Z, stiffness=(200, 0, 0))
    else:
        api.set_joint_spring(slide, stiffness=200)
    assert baked_travel(made) == pytest.approx(G / 100 * (np.cos(10 * TIMES) - 1), abs=2e-5)


def test_settle_starts_at_the_sag(scene):
    made, _ = block()
    api.add_spring(
        None, made, point_a=Z, point_b=ORIGIN, stiffness=200, rest_length=0.5, preload=-100
    )
    scene.trunnion.settle = True
    assert baked_travel(made) == pytest.approx(-G / 100, abs=1e-5)


def test_friction_a_start_speed_and_an_effort_add_up():
    made, slide = block(X)
    api.set_start(slide, position=0.5, speed=3)
    api.set_friction(slide, 6)
    api.set_effort(slide, 2)
    assert baked_travel(made, 0) == pytest.approx(0.5 + 3 * TIMES - TIMES**2, abs=1e-3)


def test_a_limit_stops_a_fall():
    made, slide = block()
    api.set_limit(slide, lower=-0.3)
    assert baked_travel(made)[2:] == pytest.approx(-0.3, abs=2e-3)


def test_a_servo_at_its_limit_gives_a_constant_force():
    made, slide = block(X)
    api.set_drive(slide, speed=100, max_effort=4)
    api.set_start(slide, speed=0)
    assert baked_travel(made, 0) == pytest.approx(TIMES**2, abs=1e-3)


@pytest.mark.parametrize("source", ["keys", "driver"])
def test_a_keyed_speed_is_integrated(source):
    made, hinge = wheel("Wheel", 0)
    api.set_drive(hinge, speed=0)
    if source == "keys":
        key(hinge, "trunnion_joint.angle.speed", {1: 0, 25: 48}, "LINEAR")
    else:
        hinge.driver_add("trunnion_joint.angle.speed").driver.expression = "2 * (frame - 1)"
    api.bake()
    assert turned(made) == pytest.approx(np.exp(24j * TIMES**2), abs=1e-4)
    assert not api.is_outdated()


def test_a_ram_follows_its_eased_keys_between_frames():
    made, _ = block()
    ram = api.add_joint("distance", None, made, point=(0, 0, -1), point2=ORIGIN)
    api.set_drive(ram, position=[(0, 0), (1, 0.5)])
    assert baked_travel(made) == pytest.approx(0.5 * (3 * TIMES**2 - 2 * TIMES**3), abs=2e-5)


def test_a_keyed_force_acts_along_its_empty():
    made, _ = block(X)
    force = api.add_force(made, point=ORIGIN)
    key(force, "trunnion_force.force", {1: 0, 25: 12}, "LINEAR", index=2)
    force.rotation_euler.y = np.pi / 2
    assert baked_travel(made, 0) == pytest.approx(TIMES**3, abs=1e-4)


def test_a_particle_on_a_massless_link_is_a_simple_pendulum():
    link, bob = linked("Link"), linked("Bob", None, X)
    api.add_body(link, mass=0)
    api.add_body(bob, mass=3, inertia=np.zeros((3, 3)))
    api.add_joint("revolute", None, link, point=ORIGIN, axis=Y)
    api.add_joint("fixed", link, bob, point=X)
    api.bake()
    wanted = swinging_tip(FRAMES, pivot_to_centre=1, gyration_squared=0)
    assert path_of(bob, FRAMES) == pytest.approx(wanted, abs=2e-4)


def test_mated_features_are_pulled_together():
    made = box(location=(3, 0, 0))
    api.add_body(made)
    api.add_joint("revolute", None, made, point=ORIGIN, point_b=(3, 0, 0.5))
    assert "moved" in " ".join(api.bake())
    assert path_of(made, FRAMES, (0, 0, 0.5)) == pytest.approx(0, abs=1e-5)


@pytest.mark.parametrize("turns", [0.3, 48, 1000])
def test_a_keyed_gear_drives_its_mate_through_any_number_of_turns(scene, turns):
    scene.frame_end = 25 if turns < 100 else 1001
    (driver, _), (mate, _) = wheel("Driver", 0), wheel("Mate", 1)
    key(driver, "rotation_euler", {1: 0, scene.frame_end: turns * 2 * np.pi}, "LINEAR", index=2)
    driver.trunnion_body.animated = True
    select(driver, mate)
    bpy.ops.trunnion.add_coupler()
    first, second = bpy.context.object.trunnion_coupler.joints
    first.size, second.size = 10, 35
    keys = driver.animation_data.action

    api.bake()

    frames = np.append(FRAMES, scene.frame_end)
    angles = turns * 2 * np.pi * (frames - 1) / (scene.frame_end - 1)
    assert turned(mate, frames) == pytest.approx(np.exp(-1j * angles * 10 / 35), abs=1e-3)
    assert driver.animation_data.action == keys


@pytest.mark.parametrize("cause", ["keys", "constraint", "path"])
def test_an_animated_body_carries_a_pendulum_with_inertial_forces(scene, cause):
    cart, arm = box("Cart"), box("Arm", ARM, (0.5, 0, 0))
    leader = cart if cause == "keys" else linked("Leader")
    if cause == "path":
        spline = (curve := bpy.data.curves.new("Road", "CURVE")).splines.new("POLY")
        spline.points.add(1)
        spline.points[0].co, spline.points[1].co = (0, 0, 0, 1), (2, 0, 0, 1)
        follow = cart.constraints.new("FOLLOW_PATH")
        follow.target, follow.use_fixed_location, curve.use_path = linked("Road", curve), True, True
        key(cart, follow.path_from_id("offset_factor"), {1: 0, 25: 1}, "QUAD")
    else:
        key(leader, "location", {1: 0, 25: 2}, "QUAD", index=0)
    if cause == "constraint":
        cart.constraints.new("COPY_LOCATION").target = leader
    api.add_body(cart, animated=True)
    api.add_body(arm)
    api.add_joint("revolute", cart, arm, point=ORIGIN, axis=Y)

    api.bake()

    wanted = swinging_tip(FRAMES, push=4) + np.outer(2 * TIMES**2, X)
    assert path_of(arm, FRAMES, (0.5, 0, 0)) == pytest.approx(wanted, abs=5e-4)
    assert not api.is_outdated()
    key(leader, "location", {25: 3}, index=0)
    assert api.is_outdated() == (cause != "path")


def test_a_goal_follows_its_target_as_closely_as_the_joints_allow(scene):
    arm, _ = pendulum()
    scene.cursor.location = X
    select(arm)
    bpy.ops.trunnion.add_goal()
    target = bpy.context.object
    key(target, "location", {1: X, 25: (1, 0.5, 3)})
    api.bake()
    aims = path_of(target, FRAMES) * (1, 0, 1)
    wanted = aims / np.linalg.norm(aims, axis=1, keepdims=True)
    assert path_of(arm, FRAMES, (0.5, 0, 0)) == pytest.approx(wanted, abs=1e-3)


def test_a_baked_state_becomes_the_next_start_and_can_be_reset(scene):
    arm, _ = pendulum()
    api.bake()
    scene.frame_set(10)
    bpy.ops.trunnion.start_from_frame()
    api.bake()
    assert path_of(arm, FRAMES, (0.5, 0, 0)) == pytest.approx(swinging_tip(FRAMES + 9), abs=3e-4)
    bpy.ops.trunnion.reset_start()
    api.bake()
    assert path_of(arm, FRAMES, (0.5, 0, 0)) == pytest.approx(swinging_tip(FRAMES), abs=3e-4)


def test_a_run_that_fails_changes_nothing_but_can_be_baked_up_to_there():
    """The slider pulls the arm straight, which takes half a second."""
    arm, _ = pendulum()
    made = box("Block", (0.1, 0.1, 0.1), (1, 0, -1))
    api.add_body(made)
    api.add_joint("distance", arm, made, point=X, point2=made.location)
    slide = api.add_joint("prismatic", None, made, point=made.location, axis=Z)
    api.set_drive(slide, speed=-2 * (np.sqrt(3) - 1))
    before = snapshot()

    with pytest.raises(TrunnionError, match="'Slider'") as failure:
        api.bake()

    assert snapshot() == before
    assert failure.value.motion.end == pytest.approx(0.5, abs=0.01)
    assert status.Surveying.of(bpy.context.scene).failure.frame == pytest.approx(13, abs=0.3)
    assert "stops on frame 13" in " ".join(api.bake(until_failure=True))
    assert path_of(made, [7, 25])[:, 2] == pytest.approx([-1.366, -np.sqrt(3)], abs=0.01)
    assert status.Surveying.of(bpy.context.scene).failure is None


def test_inverse_dynamics_and_the_mass_matrix_of_a_pendulum():
    _, hinge = pendulum()
    mass = 1000 * np.prod(ARM)
    inertia = mass * ((ARM[0] ** 2 + ARM[2] ** 2) / 12 + 0.25)
    loads = api.inverse_dynamics({hinge: 0.5}, accelerations={hinge: 2})
    assert loads.efforts["Hinge"] == pytest.approx(
        2 * inertia - mass * G * 0.5 * np.cos(0.5), rel=1e-5
    )
    assert api.mass_matrix(coordinates=[hinge]).matrix[0, 0] == pytest.approx(inertia, rel=1e-5)


def test_the_status_counts_freedoms_and_a_click_selects_the_culprit(scene):
    arm, _ = pendulum()
    api.add_joint("revolute", None, arm, point=(0, 1, 0), axis=Y)
    found, diagnosis = status.refresh(scene), api.diagnose()
    assert (found.freedoms, found.loops, found.redundant, found.problems) == (1, 1, 5, [])
    assert (diagnosis.freedoms, diagnosis.loops) == (1, 1)
    assert found.masses == pytest.approx({"Arm": 20})

    loose = box("Loose")
    api.add_joint("revolute", None, loose, point=ORIGIN)
    ((message, names),) = status.refresh(scene).problems
    assert "make 'Loose' a body" in message and str(api.diagnose().problems[0]) == message
    bpy.ops.trunnion.select_parts(names=str(names).replace("'", '"'))
    assert bpy.context.object == loose


@pytest.mark.parametrize("button", ["spring", "bushing"])
def test_a_new_spring_or_bushing_holds_its_body_up_whatever_its_mass(scene, button):
    made = box(size=(3, 3, 3))
    select(made)
    bpy.ops.trunnion.add_body()
    scene.cursor.location = Z if button == "spring" else ORIGIN
    getattr(bpy.ops.trunnion, f"add_{button}")()
    assert bpy.context.object.trunnion_role == button.upper()
    assert -0.2 < baked_travel(made).min() < -0.005


def test_removing_a_body_puts_it_back():
    arm, _ = pendulum()
    api.bake()
    select(arm)
    bpy.ops.trunnion.remove_body()
    assert path_of(arm, [12])[0] == pytest.approx((0.5, 0, 0)) and not arm.trunnion_role


def test_an_animated_body_that_jumps_is_named():
    cart, (made, slide) = box("Cart"), block()
    key(cart, "location", {1: 0, 9: 0.1}, "CONSTANT", index=0)
    slide.trunnion_joint.a.object = cart
    assert "'Cart' jumps on frame 9" in " ".join(api.bake())
    assert path_of(made, [12])[0, 0] == pytest.approx(0.1, abs=1e-4)


def test_a_body_with_no_shape_says_what_it_weighs():
    api.add_body(linked("Empty"))
    assert api.bake() == ["'Empty' has no shape to weigh, so it counts as 1 kg: give it a mass"]


def test_a_joint_given_another_body_rides_on_it_from_where_it_was(scene):
    (arm, _), (_, hinge) = pendulum(), pendulum("Other", y=1)
    rest = world(hinge)
    api.bake()
    scene.frame_set(9)

    hinge.trunnion_joint.a.object = arm

    assert world(hinge, 1) == pytest.approx(rest, abs=1e-6)
    carried = world(arm, 9) @ np.linalg.inv(world(arm, 1)) @ rest
    assert world(hinge, 9) == pytest.approx(carried, abs=1e-6)


def test_a_force_element_is_added_by_the_name_of_its_kind(scene):
    scene.frame_end = 13
    weight = box("Weight")
    api.add_body(weight, mass=2)
    api.add_element("bushing", a=None, b=weight, point=(0, 0, 0), stiffness=(50, 50, 50))
    api.bake()
    assert world(weight, 13)[2, 3] == pytest.approx(G / 25 * (np.cos(2.5) - 1), abs=1e-4)
    with pytest.raises(TrunnionError, match=r"'stifness'.*'stiffness'"):
        api.add_element("bushing", a=None, b=weight, point=(0, 0, 0), stifness=(1, 1, 1))
    with pytest.raises(TrunnionError, match="Spring needs 'point_a' and 'point_b'"):
        api.add_element("spring", a=None, b=weight)
