"""Measures of simulated and animated scenes, against closed forms."""

import math
from pathlib import Path

import bpy
import numpy as np
import pytest

from support.frames import ACTION, BASE, REFERENCE, expected
from support.scenes import (
    G,
    armature,
    box,
    key,
    linked,
    path_of,
    pendulum,
    seconds,
    snapshot,
    world,
)
from trunnion import TrunnionError, api
from trunnion.scene.host import curves
from trunnion.solver.measures.quantities import QUANTITIES

CASES = Path(__file__).parents[2] / "cases"
OF_MARKERS = [name for name, each in QUANTITIES.items() if each.of == "MARKERS"]


def times_of(scene):
    return seconds(range(scene.frame_start, scene.frame_end + 1))


def by_polynomial(owner, path, index, start, speed, acceleration):
    """A channel that is a quadratic in time, at 24 frames a second from frame 0."""
    owner.keyframe_insert(path, index=index)
    modifier = curves.find_curve(owner, path, index).modifiers.new("GENERATOR")
    modifier.poly_order = 2
    modifier.coefficients = (start, speed / 24, acceleration / 24**2 / 2)


def animated(name, flier):
    made = linked(name)
    for index, terms in enumerate(
        zip(flier.start, flier.velocity, flier.acceleration, strict=True)
    ):
        by_polynomial(made, "location", index, *terms)
    by_polynomial(made, "rotation_euler", "xyz".index(flier.axis), *flier.angle)
    return made


def simulated(name, flier):
    """A cube of 1 kg, whose moment of inertia is 1/6, under a steady force and torque."""
    made, axis = box(name, location=flier.start), np.eye(3)["xyz".index(flier.axis)]
    made.rotation_euler = axis * flier.angle[0]
    api.add_body(made, mass=1, velocity=flier.velocity, angular_velocity=axis * flier.angle[1])
    api.add_force(
        made, point=flier.start, force=flier.acceleration, torque=axis * flier.angle[2] / 6
    )
    return made


def check_every_measure(scene, markers, tolerance):
    for quantity in OF_MARKERS:
        for moving_frame in (False, True):
            values = api.measure(quantity, *markers, moving_frame=moving_frame)
            true = expected(quantity, times_of(scene), moving_frame)
            assert values.reshape(true.shape) == pytest.approx(true, abs=tolerance), quantity


def test_every_measure_of_simulated_bodies(scene, backend):
    scene.frame_start, scene.frame_end, scene.use_gravity = 0, 48, False
    scene.trunnion.backend, scene.trunnion.accuracy = backend.upper(), 1e-7
    markers = [simulated(*each) for each in zip("ABC", (ACTION, BASE, REFERENCE), strict=True)]
    api.bake()
    check_every_measure(scene, markers, 1e-5)


def test_every_measure_of_plain_animation(scene):
    scene.frame_start, scene.frame_end = 0, 48
    markers = [animated(*each) for each in zip("ABC", (ACTION, BASE, REFERENCE), strict=True)]
    markers[0].scale = 1, 2, 3
    check_every_measure(scene, markers, 1e-3)


@pytest.mark.parametrize("first", [1, 1001])
def test_eased_keys_accelerate_as_their_cubic_does(scene, first):
    scene.frame_start, scene.frame_end = first, first + 72
    slide = linked("Slide")
    key(slide, "location", {first + 24: 0.0, first + 48: 2.0}, index=0)
    s = times_of(scene) - 1.0
    moving, clear_of_keys = (s > 0) & (s < 1), np.abs(np.abs(s - 0.5) - 0.5) > 0.06
    found = api.measure("ACCELERATION", slide)[:, 0]
    assert api.measure("VELOCITY", slide)[:, 0] == pytest.approx(
        moving * 12 * s * (1 - s), abs=0.03
    )
    assert found[clear_of_keys] == pytest.approx((moving * (12 - 24 * s))[clear_of_keys], abs=0.06)


def test_a_keyed_child_of_a_simulated_body_has_coriolis_acceleration(scene):
    scene.frame_start, scene.frame_end = 0, 24
    table, bead = box("Table"), linked("Bead")
    api.add_body(table)
    api.set_drive(api.add_joint("revolute", None, table, point=(0, 0, 0)), speed=3.0)
    bead.parent = table
    by_polynomial(bead, "location", 0, 0.5, 2.0, 0.0)
    api.bake()
    radius = 0.5 + 2.0 * times_of(scene)
    found = api.measure("ACCELERATION", bead, None, table)
    assert found[:, 0] == pytest.approx(-9.0 * radius, abs=1e-3)
    assert found[:, 1] == pytest.approx(2 * 3.0 * 2.0, abs=1e-3)


def test_bones_constraints_and_the_unit_scale(scene):
    scene.frame_end, scene.unit_settings.scale_length = 12, 0.01
    rig = armature("Rig", {"a": ((0, 0, 0), (0, 2, 0), None), "b": ((0, 2, 0), (0, 3, 0), "a")})
    rig.pose.bones["a"].rotation_mode = "XYZ"
    key(rig, 'pose.bones["a"].rotation_euler', {1: 0.0, 25: 3.0}, "LINEAR", index=2)
    follower = linked("Follower")
    copy = follower.constraints.new("COPY_LOCATION")
    copy.target, copy.subtarget = rig, "b"
    for marker in (rig.pose.bones["b"], follower):
        shown = path_of(marker, range(1, 13))
        assert api.measure("POSITION", marker)[:, :3] == pytest.approx(0.01 * shown, abs=1e-7)
        assert api.measure("VELOCITY", marker)[:, 3] == pytest.approx(0.02 * 3.0, rel=1e-3)
        assert api.measure("ACCELERATION", marker)[:, 3] == pytest.approx(0.02 * 9.0, rel=1e-2)


def test_piston_acceleration_follows_the_slider_crank_formula(scene, backend):
    bodies = api.import_mechanism(CASES / "slider_crank.json")
    scene.trunnion.backend = backend.upper()
    api.bake()
    found = api.measure("ACCELERATION", bodies["piston"], rate=5000)[:, 0]
    r, rod, w = 0.045, 0.15, 100 * math.pi
    angle = math.pi / 6 + w * np.arange(len(found)) / 5000
    root = np.sqrt(rod**2 - (r * np.sin(angle)) ** 2)
    obliquity = r * np.cos(2 * angle) / root + r**3 * np.sin(2 * angle) ** 2 / (4 * root**3)
    assert found == pytest.approx(-r * w**2 * (np.cos(angle) + obliquity), abs=1e-4 * r * w**2)

    main = bpy.data.objects["main"]
    energy = api.measure("ENERGY", None, rate=50_000)[:, 2]
    power = api.measure("POWER", main, rate=50_000)
    assert np.gradient(energy, 2e-5)[1:-1] == pytest.approx(power[1:-1], abs=1e-3 * power.max())
    gaps = api.measure("GAP", None, rate=5000)
    assert gaps.shape == (len(found), 1) and gaps.max() < 1e-6


def test_a_cardan_shaft_ripples_twice_a_turn_and_its_output_does_not(scene, backend):
    bodies = api.import_mechanism(CASES / "cardan_shaft.json")
    scene.trunnion.backend = backend.upper()
    api.bake()
    middle = api.measure("ANGULAR_VELOCITY", bodies["middle"], rate=1000)[:, 3]
    w, bend = 20 * math.pi, math.radians(30)
    angle = w * np.arange(len(middle)) / 1000
    ripple = math.cos(bend) / (1 - (math.sin(bend) * np.cos(angle)) ** 2)
    assert middle == pytest.approx(w * ripple, rel=1e-4)
    assert api.measure("SPEED", bpy.data.objects["brake"], rate=1000) == pytest.approx(w, rel=1e-4)


def test_a_mass_on_a_spring(scene):
    scene.frame_end = 25
    mass = box("Mass", location=(0, 0, -1))
    api.add_body(mass, mass=2.0)
    rail = api.add_joint("prismatic", None, mass, point=(0.5, 0, -1))
    spring = api.add_spring(None, mass, point_a=(0, 0, 0), point_b=(0, 0, -1), stiffness=50.0)
    api.bake()
    t = times_of(scene)
    drop, speed = 2 * G / 50 * (1 - np.cos(5 * t)), 2 * G / 10 * np.sin(5 * t)
    near = lambda values: pytest.approx(values, abs=2e-3)  # noqa: E731
    assert api.measure("COORDINATE", rail) == near(-drop)
    assert api.measure("SPEED", rail) == near(-speed)
    assert api.measure("SPRING_LENGTH", spring) == near(1 + drop)
    assert api.measure("SPRING_FORCE", spring) == near(50 * drop)
    assert api.measure("REPORT", spring, report="force") == near(50 * drop)
    assert api.measure("ENERGY", mass)[:, 0] == near(speed**2)
    assert api.measure("ENERGY", mass)[:, 2] == near(-2 * G)


def test_a_held_arm_loads_its_hinge_with_its_weight(scene):
    arm, hinge = pendulum()
    api.add_body(arm, mass=3.0)
    api.set_drive(hinge, speed=0.0)
    api.bake()
    assert api.measure("EFFORT", hinge) == pytest.approx(-1.5 * G)
    assert api.measure("REACTION_FORCE", hinge)[5] == pytest.approx([0, 0, 3 * G, 3 * G], abs=1e-5)
    in_joint_axes = api.measure("REACTION_TORQUE", hinge, reference=hinge)[5]
    assert in_joint_axes == pytest.approx([0, 0, -1.5 * G, 1.5 * G], abs=1e-5)


def test_measures_are_true_whatever_the_scaling(scene):
    arm, _ = pendulum()
    api.bake()
    true, shown = api.measure("VELOCITY", arm), world(arm, 6)
    api.add_scaling(arm, rotation=3)
    scene.trunnion_scaling.time_scale = 0.5
    api.apply_scaling()
    assert np.abs(world(arm, 6) - shown).max() > 0.02
    assert api.measure("VELOCITY", arm) == pytest.approx(true, abs=1e-12)


def test_what_a_constraint_or_a_driver_ties_to_a_body_has_its_true_motion(scene):
    arm, _ = pendulum()
    follower, shadow = linked("Follower"), linked("Shadow")
    follower.constraints.new("COPY_LOCATION").target = arm
    driver = shadow.driver_add("location", 0).driver
    driver.type, variable = "SUM", driver.variables.new()
    variable.type, variable.targets[0].id = "TRANSFORMS", follower
    api.add_scaling(arm, rotation=2)
    api.bake()
    before, true = snapshot(), api.measure("VELOCITY", arm)
    assert api.measure("VELOCITY", follower) == pytest.approx(true, abs=2e-3)
    assert api.measure("VELOCITY", shadow)[:, 0] == pytest.approx(true[:, 0], abs=2e-3)
    assert snapshot() == before


def test_coarse_samples_warn_and_still_count_the_turns(scene):
    scene.frame_start, scene.frame_end = 0, 6
    fan = linked("Fan")
    by_polynomial(fan, "rotation_euler", 2, 0.0, 0.0, 600.0)
    with pytest.warns(UserWarning, match=r"'Fan' turns more than half a turn .* at 0\.125 s"):
        angles = api.measure("PROJECTED_ANGLES", fan)
    assert angles[:, 2] == pytest.approx(300 * times_of(scene) ** 2, abs=1e-4)


def test_what_cannot_be_measured_says_why(scene):
    arm, hinge = pendulum()
    with pytest.raises(TrunnionError, match="'Arm' has not been simulated: bake first"):
        api.measure("VELOCITY", arm)
    api.bake()
    for message, quantity, action, options in [
        ("Did you mean 'velocity'", "VELOCTY", arm, {}),
        ("'Arm' is not a joint", "EFFORT", arm, {}),
        ("'Hinge' is not a spring", "SPRING_FORCE", hinge, {}),
        ("'Hinge' has no travel", "SPEED", hinge, {"coordinate": "travel"}),
        ("'Hinge' has no 'load'", "REPORT", hinge, {"report": "load"}),
        ("There is no loop", "GAP", arm, {}),
        ("Choose the object", "POSITION", None, {}),
        ("The rate must be above 0", "POSITION", arm, {"rate": -1}),
    ]:
        with pytest.raises(TrunnionError, match=message):
            api.measure(quantity, action, **options)


def test_the_middle_of_an_ik_chain_that_follows_a_body_is_measured(scene):
    arm, _ = pendulum()
    pins = [(-1, 0, -1), (-0.9, 0, -0.3), (-0.3, 0, 0.2), (0.5, 0, 0)]
    rig = armature(
        "Rig", {f"b{i}": (pins[i], pins[i + 1], f"b{i - 1}" * bool(i)) for i in range(3)}
    )
    rig.pose.bones["b2"].constraints.new("IK").target = arm
    api.bake()
    heads = path_of(rig.pose.bones["b1"], range(1, 26))
    assert np.ptp(heads, axis=0).max() > 0.1
    assert np.asarray(api.measure("POSITION", rig.pose.bones["b1"]))[:, :3] == pytest.approx(
        heads, abs=1e-3
    )
