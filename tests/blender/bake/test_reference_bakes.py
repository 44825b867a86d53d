"""The reference cases, imported and baked, and mechanisms that go out and come back."""

import json
import math
from dataclasses import fields, is_dataclass, replace
from fractions import Fraction

import bpy
import numpy as np
import pytest

from support.cases import FOLDER as CASES
from support.mechanisms import lump
from support.scenes import path_of, seconds, snapshot
from trunnion import TrunnionError, api
from trunnion.formats.mechanism_file import read_mechanism, write_mechanism
from trunnion.scene.rig.elements.joint import LABELS
from trunnion.solver.elements.bushing import Bushing
from trunnion.solver.elements.coupler import Coupler
from trunnion.solver.elements.force import Force
from trunnion.solver.elements.spring import Spring
from trunnion.solver.mechanism.description import Mechanism
from trunnion.solver.multibody.bodies import Body, Goal, Probe
from trunnion.solver.multibody.joints import Coordinate, Drive, Joint, JointSpring, Limit
from trunnion.solver.spatial.splines import path_pieces, table_pieces, values_at
from trunnion.solver.spatial.values import GROUND, ZERO, Path, Pose, Table


def probe_error(scene, name):
    """As a share of the tolerance, with one frame for each reference time."""
    reference = json.loads((CASES / f"{name}.json").read_text())["reference"]
    api.import_mechanism(CASES / f"{name}.json")
    times = reference["times"]
    rate = Fraction((len(times) - 1) / times[-1]).limit_denominator(1000)
    scene.render.fps = math.ceil(rate)
    scene.render.fps_base = scene.render.fps / rate
    scene.frame_end = len(times)
    api.bake()
    frames = range(1, len(times) + 1)
    errors = [
        np.linalg.norm(path_of(scene.objects[probe], frames) - path, axis=1).max()
        for probe, path in reference["probes"].items()
    ]
    return max(errors) / reference["tolerance_float32"]


@pytest.mark.parametrize("name", sorted(path.stem for path in CASES.glob("*.json")))
def test_a_baked_case_meets_its_tolerance(scene, name):
    assert probe_error(scene, name) < 1


@pytest.mark.parametrize("name", ["double_pendulum", "four_bar_spatial"])
def test_the_numpy_back_end_bakes_the_same(scene, name):
    scene.trunnion.backend = "NUMPY"
    assert probe_error(scene, name) < 1


def test_fast_pins_are_right_at_any_sub_frame_of_a_long_shot(scene):
    """3,000 rpm at 24 fps, against the slider-crank formula."""
    radius, length, speed = 0.05, 0.2, 100 * np.pi
    crank, rod, piston = (bpy.data.objects.new(name, None) for name in ("Crank", "Rod", "Piston"))
    for each, x in ((crank, 0), (rod, radius + length / 2), (piston, radius + length)):
        scene.collection.objects.link(each)
        each.location.x, each.empty_display_size = x, length
        api.add_body(each, mass=1)
    api.set_drive(api.add_joint("revolute", None, crank, point=(0, 0, 0)), speed=speed)
    api.add_joint("revolute", crank, rod, point=(radius, 0, 0))
    api.add_joint("revolute", rod, piston, point=piston.location)
    api.add_joint("prismatic", None, piston, point=piston.location, axis=(1, 0, 0))

    notes = api.bake()

    frames = np.random.default_rng(0).uniform(1, 250, 150).astype(np.float32).tolist()
    angles = speed * seconds(frames)
    pin = radius * np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
    wrist = np.outer(pin[:, 0] + np.sqrt(length**2 - pin[:, 1] ** 2), (1, 0, 0))
    for owner, x, wanted in (
        (crank, radius, pin),
        (rod, -length / 2, pin),
        (rod, length / 2, wrist),
        (piston, 0, wrist),
    ):
        assert np.abs(path_of(owner, frames, (x, 0, 0)) - wanted).max() < 1e-3 * (radius + length)
    assert notes == [] and api.export_options("fbx")["bake_anim_step"] == 0.125


def everything():
    """Every field of every element is set somewhere. It need not run."""
    ramp = Table((0.0, 0.4, 1.0), (0.0, 2.0, 1.0), "linear")
    wave = Table((0.0, 0.3, 0.5, 0.8, 1.0), (0.0, 0.1, -0.1, 0.2, 0.0))
    turned = (0.8, 0.0, 0.6, 0.0)
    path = Path((0.0, 0.5, 1.0), ((0, 0, 3), (1, 0, 3), (1, 1, 3)), ((1, 0, 0, 0), turned, turned))
    bodies = (
        Body("a", 2.0, (1, 0, 0), ((2, 0.1, 0), (0.1, 3, 0.2), (0, 0.2, 4)), (1, 2, 3), (0, 0, 4)),
        lump("b", (0, 2, 0), start=Pose((0, 2, 1), turned)),
        Body("particle", 0.5, (3, 0, 0)),
        Body("link", 0.0, (4, 0, 0)),
        lump("carrier", (0, 0, 3), path=path),
    )
    loaded = Coordinate("angle", 0.1, 2.0, JointSpring(3, 4, 0.5), ramp, None, Limit(-1, 2, 0.5), 6)
    servo = Coordinate("travel", drive=Drive(position=wave, max_effort=7.0))
    spun = Coordinate("twist", drive=Drive(speed=ramp), limit=Limit(upper=1.0), friction=ramp)
    tilted = {"axis": (0.0, 0.6, 0.8), "axis2": (0.0, 0.8, -0.6)}
    options = {
        "revolute": {"coordinates": (loaded,), "point_b": (1, 1, 2), "axis_b": (0.6, 0.0, 0.8)},
        "cylindrical": {"coordinates": (loaded, servo)},
        "screw": {"pitch": -0.02, "release_time": 0.5, "break_force": 9.0, "break_torque": 8.0},
        "curve": {"curve": ((1, 1, 1), (2, 1, 0), (0, 3, 1)), "closed": True},
        "universal": tilted,
        "free": {"coordinates": (spun,), **tilted},
        "distance": {"point2": (0, 0, 2), "length": 1.5, "coordinates": (servo,)},
    }
    joints = [Joint(k, k, "a", "b", (1, 1, 1), **options.get(k, {})) for k in sorted(LABELS)]
    couplers = (
        Coupler(
            "belt",
            ("revolute", "screw"),
            type="belt",
            sizes=(1, 3),
            reverse=True,
            stiffness=8,
            damping=9,
        ),
        Coupler("sum", ("planar", "free", "screw"), (1, -2, 3), coordinates=("y", "z", "angle")),
    )
    curve = Table((-1.0, 0.0, 2.0), (-5.0, 0.0, 30.0), "smooth", "extrapolate", 0.25)
    rates = ((1, 2, 3), (4, 5, 6), (7, 8, 9), (10, 11, 12))
    return Mechanism(
        (0.0, -1.5, 0.5),
        1.0,
        bodies,
        tuple(joints),
        couplers=couplers,
        springs=(
            Spring("coil", GROUND, "particle", (0, 0, 1), (3, 0, 0), 5, 6, 2.5, 7, curve, ramp),
        ),
        bushings=(Bushing("mount", "carrier", "link", (4, 0, 1), *tilted.values(), *rates),),
        forces=(Force("push", "a", (1, 0, 1), (1.0, ramp, 0.0), (0.0, 2.0, wave), "b", "link"),),
        goals=(Goal("aim", "b", (0, 2, 1), (wave, 2.0, 1.0)),),
        probes=(Probe("tip", "b", (0, 3, 0)),),
        settle=True,
        accuracy=1e-6,
        clearance=2e-3,
        name="All",
        about="Of everything",
        source="Made up",
    )


def assert_same(found, wanted, where="mechanism"):
    if isinstance(wanted, Table | Path) and "curve" not in where:
        pieces = table_pieces if isinstance(wanted, Table) else path_pieces
        found, wanted = (values_at(pieces(each), np.linspace(0, 1, 37)) for each in (found, wanted))
        wanted[:, 3:] /= np.linalg.norm(wanted[:, 3:], axis=1, keepdims=True)  # a path's rotations
        assert found == pytest.approx(wanted, abs=1e-5), where
    elif is_dataclass(wanted):
        for field in fields(wanted):
            assert_same(
                getattr(found, field.name), getattr(wanted, field.name), f"{where}.{field.name}"
            )
    elif isinstance(wanted, tuple):
        assert len(found) == len(wanted), where
        if wanted and isinstance(wanted[0], Body):
            wanted = sorted(wanted, key=lambda body: body.name)
        for index, pair in enumerate(zip(found, wanted, strict=True)):
            assert_same(*pair, f"{where}[{index}]")
    elif isinstance(wanted, str | None):
        assert found == wanted, where
    else:
        assert found == pytest.approx(wanted, rel=1e-6, abs=1e-6), where


@pytest.mark.parametrize("scale", [1.0, 0.001])
def test_every_element_and_option_survives_import_and_export(scene, tmp_path, scale):
    scene.unit_settings.scale_length = scale
    write_mechanism(everything(), tmp_path / "in.json")
    assert bpy.ops.trunnion.import_mechanism(filepath=str(tmp_path / "in.json")) == {"FINISHED"}
    assert bpy.ops.trunnion.export_mechanism(filepath=str(tmp_path / "out.json")) == {"FINISHED"}
    assert_same(read_mechanism(tmp_path / "out.json"), everything())


def test_a_baked_rig_exports_its_rest_pose(scene, tmp_path):
    api.import_mechanism(CASES / "double_pendulum.json")
    api.export_mechanism(tmp_path / "before.json")
    api.bake()
    scene.frame_set(17)
    api.export_mechanism(tmp_path / "after.json")
    assert read_mechanism(tmp_path / "after.json") == read_mechanism(tmp_path / "before.json")


def test_where_names_clash_bodies_keep_theirs_and_then_probes(scene, tmp_path):
    joints = (Joint("tip", "revolute", GROUND, "arm", ZERO),)
    probes = (Probe("arm", "arm", ZERO), Probe("tip", "arm", ZERO))
    write_mechanism(
        Mechanism(bodies=(lump("arm"),), joints=joints, probes=probes), tmp_path / "m.json"
    )
    api.import_mechanism(tmp_path / "m.json")
    assert [scene.objects[name].trunnion_role for name in ("arm", "tip")] == ["BODY", "PROBE"]


def test_a_bad_file_is_named_and_leaves_the_scene_as_it_was(scene, tmp_path):
    path = tmp_path / "bad.json"
    write_mechanism(replace(everything(), gravity=(0.0, 0.0, -1.0)), path)
    path.write_text(path.read_text().replace('"carrier"', '"carier"', 1))
    before = snapshot()
    with pytest.raises(TrunnionError, match="Did you mean 'carier'"):
        api.import_mechanism(path)
    assert snapshot() == before and scene.gravity.z == pytest.approx(-9.81)
