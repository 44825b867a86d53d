"""Contact, against theory and conservation laws."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from support import touching
from support.mechanisms import ORIGIN, WEIGHTLESS, G, Y, Z, hinge, lump, slider, vector
from support.touching import FLOOR, GRID, SLAB, ball, on_floor, prism, sheet, slope
from trunnion.formats.mechanism_file import read_mechanism, write_mechanism
from trunnion.solver.analysis.simulation import simulate
from trunnion.solver.elements.contact.element import Contact
from trunnion.solver.elements.contact.fitting import fitted, model_of
from trunnion.solver.elements.contact.shapes import Shape
from trunnion.solver.elements.force import Force
from trunnion.solver.elements.terrain.element import Terrain
from trunnion.solver.errors import TrunnionError
from trunnion.solver.mechanism.description import Mechanism
from trunnion.solver.multibody.joints import Drive
from trunnion.solver.runtime import evaluate
from trunnion.solver.simulator.assembly import Assembly
from trunnion.solver.simulator.running import Run
from trunnion.solver.spatial.values import GROUND, Mesh

WASM = "wasm"
DISC = Shape("floor", "cylinder", point=(0.0, 0.0, -0.5), radius=5.0, length=1.0)
TILT = Rotation.random(random_state=1).as_matrix()
KINDS = ("sphere", "capsule", "cylinder", "box", "mesh")
floors = pytest.mark.parametrize("floor", [FLOOR, SLAB, GRID], ids=["plane", "box", "grid"])


def solid(kind, point, R=TILT):
    """Each lies at rest with its centre 0.05 m up."""
    turns = 2 * np.pi * np.arange(10) / 10
    star = prism(np.c_[np.cos(turns), np.sin(turns)] * np.tile([[0.2], [0.1]], (5, 1)), -0.05, 0.05)
    sizes = {
        "sphere": {"radius": 0.05},
        "capsule": {"radius": 0.05, "length": 0.2},
        "cylinder": {"radius": 0.05, "length": 0.1},
        "box": {"size": (0.1, 0.1, 0.1)},
        "mesh": {"mesh": Mesh(star.vertices @ R.T + point, star.triangles)},
    }
    return Shape("solid", kind, "part", point, vector(R[:, 2]), vector(R[:, 0]), **sizes[kind])


def at_end(mechanism, backend=WASM):
    return simulate(mechanism, backend).at(mechanism.duration)


@floors
@pytest.mark.parametrize(("bounce", "mass"), [(0.9, 1.0), (0.6, 1e-3), (0.6, 1e4)])
def test_each_bounce_is_lower_by_the_square_of_the_restitution(floor, bounce, mass):
    heights = touching.bounce_heights(bounce, WASM, floor, mass)
    assert heights == pytest.approx(bounce ** np.array([2, 4, 6]), rel=0.01)


def test_a_ball_bounces_on_a_mesh_on_either_back_end(backend):
    assert touching.bounce_heights(0.7, backend, GRID, count=1) == pytest.approx([0.49], rel=0.01)


@floors
def test_a_block_sticks_just_below_its_static_friction_and_never_creeps(floor):
    mechanism = touching.block_on_slope(0.594, floor, 100.0, friction=0.4, static_friction=0.6)
    early, late = simulate(mechanism, WASM).at([1.0, 100.0]).position("part", ORIGIN)[:, 0]
    assert abs(early) < 1e-3
    assert late == pytest.approx(early, abs=1e-9)


@floors
def test_a_block_slides_just_above_it_against_its_sliding_friction(floor):
    mechanism = touching.block_on_slope(0.606, floor, friction=0.4, static_friction=0.6)
    expected = G * (0.606 - 0.4) / np.hypot(0.606, 1)
    assert touching.acceleration_along_x(mechanism, WASM) == pytest.approx(expected, rel=1e-4)


def test_a_pushed_block_reports_its_weight_and_its_friction(backend):
    mechanism = touching.block_on_slope(0.0, duration=0.02, friction=0.3)
    end = at_end(replace(mechanism, bodies=(replace(mechanism.bodies[0], velocity=Y),)), backend)
    found = [end.report("touch", each)[0] for each in ("normal_force", "force_z", "force_y")]
    assert found == pytest.approx([G, G, -0.3 * G], rel=0.01)
    assert end.report("touch", "friction_force") == pytest.approx(0.3 * G, rel=0.01)


@floors
@pytest.mark.parametrize(("friction", "share"), [(0.5, 2 / 3), (0.05, 1 - 0.05 / 0.3)])
def test_a_cylinder_rolls_if_friction_allows_and_else_slips(floor, friction, share):
    mechanism = touching.roller_on_slope(0.3, floor, friction=friction)
    found = touching.acceleration_along_x(mechanism, WASM)
    assert found == pytest.approx(share * slope(0.3)[0], rel=1e-4)


def test_a_ball_rolls_down_a_groove_on_both_walls():
    groove = Shape("floor", "mesh", mesh=sheet(np.tile([[20.0], [0.0], [20.0]], (1, 81))))
    shape = ball(0.1 * np.sqrt(2) - 0.1)
    body = lump("part", shape.point, inertia=0.004)
    mechanism = on_floor(shape, groove, 2.0, slope(0.2), body, friction=1.0)
    # It rolls on a radius of r / sqrt 2, so its inertia counts double.
    expected = slope(0.2)[0] / (1 + 2 * 0.4)
    assert touching.acceleration_along_x(mechanism, WASM) == pytest.approx(expected, rel=0.01)


def test_a_follower_tracks_its_cam_until_the_predicted_speed():
    gap, least_force = touching.follower_gap(0.99 * touching.LIFT_OFF, WASM)
    spare = touching.FOLLOWER_MASS * touching.THROW * touching.LIFT_OFF**2 * (1 - 0.99**2)
    assert abs(gap) < 1e-5
    assert least_force == pytest.approx(spare, rel=0.02)
    gap, least_force = touching.follower_gap(1.01 * touching.LIFT_OFF, WASM)
    assert gap > 1e-5
    assert least_force == 0


@pytest.mark.parametrize(
    ("kind", "floor"), [*((kind, GRID) for kind in KINDS), *((kind, DISC) for kind in KINDS[:3])]
)
def test_a_tumbling_shape_comes_to_lie_flat(kind, floor):
    shape = solid(kind, (0.03, 0.02, 0.3))
    body = lump("part", shape.point, inertia=0.005)
    end = at_end(on_floor(shape, floor, 1.5, body=body, bounce=0.0))
    assert end.position("part", shape.point)[0, 2] == pytest.approx(0.05, abs=1e-4)


def test_a_wild_trial_step_does_not_shorten_the_steps_after_it():
    shape = solid("box", (0.03, 0.02, 0.05), np.eye(3))
    mechanism = on_floor(shape, GRID, 0.002, body=lump("part", shape.point, inertia=0.005))
    linkage = Assembly(mechanism, WASM).linkage
    Run(linkage, mechanism.duration).advance(np.inf)
    work, allowed = linkage.work, []
    for speed in (0.0, 1e7, 0.0):
        work.point[linkage.layout.speeds + 2] = -speed
        work.call(evaluate)
        allowed.append(work.longest_step[0])
    assert allowed[1] < 1e-4 * allowed[0]
    assert allowed[2] > 0.5 * allowed[0]


@pytest.mark.parametrize(("first", "second"), [*zip(KINDS, KINDS[::-1], strict=True), ("box",) * 2])
def test_a_perfect_bounce_keeps_momentum_and_energy(first, second):
    start = (-0.5, 0.02, 0.01)
    thrown = replace(solid(first, start, TILT.T), name="thrown", body="thrown")
    bodies = (lump("part", mass=2.0), lump("thrown", start, velocity=(2.0, 0.0, 0.0)))
    contact = Contact("touch", ("solid", "thrown"), friction=0.0, bounce=1.0)
    shapes = (solid(second, ORIGIN), thrown)

    end = at_end(Mechanism(WEIGHTLESS, 0.4, bodies, shapes=shapes, contacts=(contact,)))

    struck = end.velocity("part", ORIGIN)[0]
    assert struck[0] > 0.1
    assert 2 * struck + end.velocity("thrown", start)[0] == pytest.approx([2, 0, 0], abs=1e-6)
    assert end.kinetic_energy() == pytest.approx(2.0, rel=0.01)


@pytest.mark.parametrize("turn", [0.0, 45.0])
def test_a_box_rests_on_its_twin_whether_corners_or_edges_meet(turn):
    R = Rotation.from_euler("z", turn, degrees=True).as_matrix()
    below = Shape("floor", "box", point=(0.0, 0.0, -0.05), size=(0.1, 0.1, 0.1))
    end = at_end(on_floor(solid("box", (0.0, 0.0, 0.051), R), below, 0.2))
    assert end.position("part", (0, 0, 0.051))[0] == pytest.approx([0, 0, 0.05], abs=1e-5)


@pytest.mark.parametrize("kind", KINDS)
def test_a_bullet_does_not_pass_through_a_sheet(kind):
    shape = solid(kind, (0.0, 0.0, 5.0))
    body = lump("part", shape.point, velocity=(0.0, 0.0, -500.0))
    end = at_end(on_floor(shape, GRID, 0.02, body=body, bounce=0.9))
    assert end.position("part", shape.point)[0, 2] > 0


def test_a_rocket_does_not_pass_through_a_sheet():
    shape = ball(5.0)
    thrust = Force("thrust", "part", shape.point, (0.0, 0.0, -3000.0))
    end = at_end(replace(on_floor(shape, GRID, 0.3), forces=(thrust,)))
    assert end.position("part", shape.point)[0, 2] == pytest.approx(0.1, abs=1e-3)


@pytest.mark.parametrize("floor", [FLOOR, GRID], ids=["plane", "grid"])
@pytest.mark.parametrize("kind", ["sphere", "cylinder", "box"])
def test_an_overlap_at_the_start_is_reported_and_harmless(kind, floor):
    shape = solid(kind, (0.0, 0.0, 0.04), np.eye(3))
    motion = simulate(on_floor(shape, floor), WASM)
    heights = motion.at(np.linspace(0, 1, 50)).position("part", shape.point)[:, 2]
    assert heights == pytest.approx(0.04, abs=2e-3)
    (note,) = motion.notes
    assert "'solid' and 'floor' overlap at the start" in note


def test_an_overlap_is_forgotten_once_the_parts_have_parted():
    shape = ball(-0.02)
    body = lump("part", shape.point, velocity=Z)
    end = at_end(on_floor(shape, GRID, body=body, bounce=0.0))
    assert end.position("part", shape.point)[0, 2] == pytest.approx(0.1, abs=1e-4)


def test_parts_that_start_as_one_pass_through_each_other_and_say_so():
    other = Shape("floor", "sphere", radius=0.1)
    motion = simulate(on_floor(ball(-0.1), other), WASM)
    assert motion.at(1.0).position("part", ORIGIN)[0] == pytest.approx([0, 0, -G / 2], abs=1e-2)
    assert "start deep inside each other" in motion.notes[0]


def test_a_body_grounds_on_a_terrain_crest_between_its_corners():
    hull = Shape("hull", "box", "part", (0.0, 0.0, 1.0), size=(4.0, 2.0, 1.0))
    ridge = Terrain("floor", sheet(np.tile([0.0, 0.3, 0.3, 0.0], (2, 1)), 6.0))
    mechanism = on_floor(hull, body=lump("part", hull.point, 1000.0, 800.0), duration=2.0)
    end = at_end(replace(mechanism, shapes=(hull,), terrains=(ridge,)))
    assert end.position("part", hull.point)[0, 2] == pytest.approx(0.8, abs=1e-3)


def test_settling_puts_a_ball_on_the_floor():
    mechanism = replace(on_floor(ball(0.3), GRID, 0.01), settle=True)
    assert at_end(mechanism).position("part", (0, 0, 0.4))[0, 2] == pytest.approx(0.1, abs=1e-5)


def test_a_drive_that_crushes_parts_together_is_stopped_by_name():
    ram = slider("ram", GROUND, "part", ORIGIN, drive=Drive(speed=-1.0))
    with pytest.raises(TrunnionError, match=r"At 0\.5.*'ball' and 'floor' are forced into"):
        simulate(replace(on_floor(ball(0.5)), joints=(ram,)), WASM)


def test_parts_of_one_set_do_not_touch_those_they_are_jointed_to():
    shapes = tuple(Shape(name, "sphere", name, radius=1.0) for name in "abc")
    joints = (hinge("pin", "a", "b", ORIGIN),)
    mechanism = Mechanism(bodies=tuple(map(lump, "abc")), joints=joints, shapes=shapes)
    pairs = Contact("all", tuple("abc")).pairs(mechanism)
    assert [first.name + second.name for first, second in pairs] == ["ac", "bc"]


@pytest.mark.parametrize(
    ("shape", "settings", "message"),
    [
        (ball(1.0), {"bounce": 1.5}, "Contact 'touch': bounce is 1.5"),
        (ball(1.0), {"friction": -1.0}, "Contact 'touch': friction is negative"),
        (ball(1.0), {"static_friction": 0.1}, "static friction is below"),
        (ball(1.0), {"give": 0.0}, "give must be above zero"),
        (ball(1.0, 0.0), {}, "Shape 'ball': it needs a radius"),
        (Shape("wall", "plane"), {}, "both endless"),
        (Shape("wire", "mesh", mesh=Mesh(np.zeros((3, 3)), [0, 1, 2])), {}, "'wire'.*no area"),
    ],
)
def test_bad_contacts_are_refused_by_name(shape, settings, message):
    with pytest.raises(TrunnionError, match=message):
        simulate(on_floor(shape, **settings))


def test_shapes_and_contacts_survive_the_file(tmp_path):
    mechanism = on_floor(solid("mesh", Z), SLAB, static_friction=0.9, give=0.002)
    write_mechanism(mechanism, tmp_path / "star.json")
    assert read_mechanism(tmp_path / "star.json") == mechanism


@pytest.mark.parametrize("kind", KINDS)
def test_a_model_of_a_shape_is_known_for_it_however_it_is_turned(kind):
    shape = replace(
        solid(kind, ORIGIN, np.eye(3)), size=(0.1, 0.2, 0.3) if kind == "box" else ORIGIN
    )
    model = model_of(shape, 1.0)
    found = fitted(Mesh(model.vertices @ TILT.T + 1.0, model.triangles), "auto", Z, (1.0, 0.0, 0.0))
    assert found.type == kind
    assert (found.radius, found.length, *sorted(found.size)) == pytest.approx(
        (shape.radius, shape.length, *shape.size)
    )


def test_a_sphere_that_faces_inwards_stays_a_hollow_mesh():
    model = model_of(ball(0.0), 1.0)
    hollow = Mesh(model.vertices, model.triangles[:, ::-1])
    assert fitted(hollow, "auto", Z, (1.0, 0.0, 0.0)).type == "mesh"
