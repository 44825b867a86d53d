"""Expressions, variables, tables and custom forces, set in a scene and seen in its poses."""

import json
from pathlib import Path

import bpy
import numpy as np
import pytest

from support.scenes import G, armature, box, key, linked, path_of, seconds, select, snapshot
from trunnion import TrunnionError, api
from trunnion.scene.host.parts import Part
from trunnion.scene.properties.signals import expression_of

CASES = Path(__file__).parents[2] / "cases"
FRAMES = range(1, 26)
EFFORT = "trunnion_joint.travel.effort"


@pytest.fixture
def t(scene):
    scene.frame_end, scene.use_gravity = FRAMES[-1], False
    return seconds(FRAMES)


def cart(name="Cart", y=0.0):
    """1 kg, on a rail along X."""
    body = box(name, location=(0, y, 0))
    api.add_body(body, mass=1.0)
    rail = api.add_joint("prismatic", None, body, point=(0, y, 0), axis=(1, 0, 0), name="Rail")
    return body, rail


def travel(body):
    return pytest.approx(path_of(body, FRAMES)[:, 0], abs=1e-4)


def test_the_stanford_arm_under_gravity_repeats_the_classic_run(scene, backend):
    case = json.loads((CASES / "classic_stanford_arm.json").read_text())
    api.import_mechanism(CASES / "classic_stanford_arm.json")
    scene.use_gravity, scene.gravity, scene.trunnion.backend = True, (0, 0, -G), backend.upper()
    scene.render.fps, scene.frame_start, scene.frame_end = 10, 0, 100
    for index, each in enumerate(case["joints"]):
        # Each controller holds the weight of the links beyond its joint.
        name, spring, joint = each["name"], each["spring"], bpy.data.objects[each["name"]]
        beyond = case["bodies"][index:]
        linked(f"{name}_tip", location=(0, 0, 1)).parent = joint
        api.set_variable(f"{name}_x", f"DX({name}_tip, {name})")
        api.set_variable(f"{name}_y", f"DY({name}_tip, {name})")
        if each["type"] == "prismatic":
            weight = f"{sum(b['mass'] for b in beyond)} * DZ({name}_tip, {name})"
        else:
            weight = " + ".join(
                f"{b['mass']} * ({name}_x * DY({b['name']}, {name})"
                f" - {name}_y * DX({b['name']}, {name}))"
                for b in beyond
            )
        control = "{stiffness} * ({rest} - Q({0})) - {damping} * QD({0})".format(name, **spring)
        api.set_joint_spring(joint)
        api.set_effort(joint, f"{control} + {G} * ({weight})")
    api.bake()
    frames = np.multiply(case["reference"]["times"], 10)
    for probe, path in case["reference"]["probes"].items():
        assert path_of(bpy.data.objects[probe], frames) == pytest.approx(np.array(path), abs=1e-4)


def test_drives_take_expressions_in_metres_whatever_the_unit_scale(scene, t):
    scene.unit_settings.scale_length = 0.5
    body, rail = cart()
    api.set_drive(rail, position="0.25 * sin(3 * TIME)")
    api.bake()
    assert 0.5 * np.sin(3 * t) == travel(body)
    api.set_drive(rail, speed="time")
    api.bake()
    assert t**2 == travel(body)
    api.set_drive(rail, speed=1.0)
    api.bake()
    assert 2 * t == travel(body)


def test_variables_are_numbers_keys_tables_or_other_expressions(t):
    body, rail = cart()
    gain = api.set_variable("gain", 0.0)
    key(gain, "trunnion_variable.value", {1: 0.0, 25: 2.0}, "LINEAR")
    api.set_variable("cam", [(1, 3), (0, 0)])
    api.set_variable("shaped", "cam(gain)")
    api.set_drive(rail, position="shaped")
    api.bake()
    assert np.minimum(6 * t, 3) == travel(body)
    assert not api.is_outdated()
    api.set_variable("cam", [(0, 0), (1, 3)], extrapolate=True)
    assert api.is_outdated()
    api.bake()
    assert 6 * t == travel(body)


def test_a_table_loads_from_a_spreadsheet(t, tmp_path):
    body, rail = cart()
    file = tmp_path / "push.csv"
    file.write_text("Run 4\nTime [s];Noise;Push (N)\n0;9;0\n\n2;9;12,0\n", encoding="utf-8-sig")
    assert bpy.ops.trunnion.load_table(filepath=str(file), y="push") == {"FINISHED"}
    api.set_effort(rail, "push")
    api.bake()
    assert t**3 == travel(body)
    before = snapshot()
    with pytest.raises(TrunnionError, match=r"push\.csv: there is no column .*'pull'"):
        api.load_table("push", file, y="pull")
    with pytest.raises(TrunnionError, match="Two rows have the input 9"):
        api.load_table("push", file, x="noise")
    with pytest.raises(TrunnionError, match="An object is already named 'Cart'"):
        api.load_table("Cart", file)
    assert snapshot() == before and not api.is_outdated()


def test_an_animated_bone_is_a_marker_and_renaming_changes_nothing(t):
    body, rail = cart()
    rig = armature("Rig", {"lure": ((0, 0, 0), (0, 1, 0), None)})
    key(rig, 'pose.bones["lure"].location', {-23: -1.0, 49: 2.0}, "LINEAR", index=0)
    stiffness = api.set_variable("k", 25.0)
    api.set_effort(rail, "k * dx(lure, Cart) + 0 * Q(Rail)")
    api.bake()
    body.name, rail.name, stiffness.name, rig.data.bones["lure"].name = "My Cart", "R", "time", "z"
    shown = expression_of(Part(rail), EFFORT).text
    assert shown == '"time" * dx("Rig/z", "My Cart") + 0 * Q(R)'
    assert not api.is_outdated()
    api.bake()
    assert t - np.sin(5 * t) / 5 == travel(body)
    api.set_effort(rail, shown.replace('"Rig/z", "My Cart"', '"My Cart", "Rig/z"'))
    assert api.is_outdated()


def test_a_bone_s_bare_name_stands_for_its_joint(t):
    shin = armature("Leg", {"Shin": ((0, 5, 0), (1, 5, 0), "")}).pose.bones[0]
    shin.lock_rotation = (False, True, True)
    api.mechanism_from_armature(shin.id_data)
    api.set_drive(shin, speed=0.5)
    block = box("Follower")
    api.add_body(block)
    rail = api.add_joint("prismatic", None, block, point=(0, 0, 0), axis=(1, 0, 0))
    api.set_drive(rail, position="2 * Q(Shin)")
    api.bake()
    assert path_of(block, FRAMES)[:, 0] == pytest.approx(t, abs=1e-4)
    assert not api.is_outdated()


def test_a_copy_of_a_machine_controls_itself(t):
    body, rail = cart()
    api.set_effort(rail, "9 * (1 - Q(Rail))")
    select(body, rail)
    bpy.ops.object.duplicate()
    api.add_body(bpy.data.objects["Cart.001"], mass=9.0)
    api.bake()
    assert 1 - np.cos(3 * t) == travel(body)
    assert 1 - np.cos(t) == travel(bpy.data.objects["Cart.001"])


def test_a_turned_force_mixes_expressions_and_numbers(t):
    body = box()
    api.add_body(body, mass=1.0)
    force = api.add_force(body, point=(0, 0, 0), force=("6 * time", 2.0, 0.0))
    force.rotation_euler.z = 0.5
    api.bake()
    assert t**3 * np.cos(0.5) - t**2 * np.sin(0.5) == travel(body)


def test_a_goal_follows_expressions(t):
    body, _ = cart()
    api.add_goal(body, point=(0, 0, 0), target=("time ^ 2", 0.0, 0.0))
    api.bake()
    assert t**2 == travel(body)


def test_the_button_swaps_a_number_for_an_expression_and_back(t):
    body, rail = cart()
    api.set_effort(rail, 2.0)
    for expected in (t**3, t**2):
        bpy.ops.trunnion.toggle_expression(object=rail.name, path=EFFORT, text="6 * time")
        api.bake()
        assert expected == travel(body)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2 * gian", r"'Rail': in its effort, at character 5 .* Did you mean 'gain'"),
        ("DX(Crat)", "at character 4 .* there is no marker 'Crat'"),
        ("1 + ACCX(Cart)", "at character 5 .* cannot use an acceleration"),
        ("gain * (", "'Rail': in its effort, at the end"),
        ("sqrt(0.5 - time)", r"At 0\.5 s, the signal .* of 'Rail'"),
    ],
)
def test_a_faulty_expression_names_its_owner_and_its_place(t, text, message):
    _, rail = cart()
    api.set_variable("gain", 1.0)
    api.set_effort(rail, "0")
    expression_of(Part(rail), EFFORT).text = text
    before = snapshot()
    with pytest.raises(TrunnionError, match=message) as caught:
        api.bake()
    assert "Rail" in caught.value.items and snapshot() == before


def test_a_cycle_and_a_deleted_variable_are_problems(t):
    _, rail = cart()
    api.set_variable("a", "1 + b")
    other = api.set_variable("b", "a")
    api.set_effort(rail, "a")
    assert "depends on itself" in str(api.diagnose().problems[0])
    bpy.data.objects.remove(other)
    assert "the name 'b' is unknown" in str(api.diagnose().problems[0])


def spring_law(time, point, reaction, stiffness):
    return api.traced.clip(-stiffness * (point.position[0] - 1.0), -50.0, 50.0), 0.0, 0.0


def test_a_custom_force_needs_its_law_to_bake(scene, t, backend):
    scene.trunnion.backend, law = backend.upper(), f"pull on {backend}"
    body, _ = cart()
    api.add_custom_force(law, body, point=(0, 0, 0), parameters=[16.0])
    with pytest.raises(TrunnionError, match=f"its law '{law}' is not registered"):
        api.bake()
    api.register_force(law, spring_law)
    api.bake()
    assert 1 - np.cos(4 * t) == travel(body)


def test_expressions_survive_a_file_and_an_import_beside_the_original(t, tmp_path):
    body, rail = cart()
    linked("Post", location=(2, 0, 0))
    api.set_variable("law", [(0, 0), (1, 4)], extrapolate=True)
    api.set_effort(rail, "law(DX(Post, Cart)) + 0 * QD(Rail)")
    api.export_mechanism(tmp_path / "cart.json")
    twin = api.import_mechanism(tmp_path / "cart.json")["Cart"]
    api.set_variable("law", [(0, 0), (1, 1)], extrapolate=True)
    api.bake()
    assert 2 - 2 * np.cos(t) == travel(body)
    assert 2 - 2 * np.cos(2 * t) == travel(twin)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "cart.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "cart.blend"))
    assert not api.is_outdated()


def test_a_joints_frame_on_the_ground_is_measured_from_another_mechanism(scene, t):
    api.add_body(door := box("Door", location=(5, 0, 3)), mass=1)
    api.add_joint("revolute", door, None, point=(5, 0, 3), axis=(0, 0, 1), name="H")
    api.add_body(stone := box("Stone"), mass=2)
    api.add_force(stone, point=(0, 0, 0), force=("DZ(H)", 0.0, 0.0))
    api.bake()
    assert path_of(stone, FRAMES)[:, 0] == pytest.approx(0.75 * t**2, abs=1e-5)
