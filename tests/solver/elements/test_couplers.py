from dataclasses import replace

import numpy as np
import pytest

from support import figures
from support.cases import swapped
from support.mechanisms import ORIGIN, WEIGHTLESS, Y, Z, driven, hinge, lump, slider
from trunnion import TrunnionError
from trunnion.solver.analysis.simulation import simulate
from trunnion.solver.elements.coupler import Coupler
from trunnion.solver.mechanism.description import Mechanism
from trunnion.solver.spatial.values import GROUND

X = (1.0, 0.0, 0.0)


def pair(kind, sizes, second, reverse=False):
    """The first gear turns about Y at the origin, at 2 rad/s."""
    bodies = (lump("first"), lump("second", second.point))
    coupler = Coupler("mesh", ("in", "out"), type=kind, sizes=sizes, reverse=reverse)
    gears = Mechanism(
        WEIGHTLESS, 1.0, bodies, (hinge("in", GROUND, "first", ORIGIN), second), couplers=(coupler,)
    )
    return driven(gears, "in", 2.0)


def out(point, axis):
    return hinge("out", GROUND, "second", point, axis)


@pytest.mark.parametrize(
    ("kind", "sizes", "second", "contact"),
    [
        ("gear", (0.1, 0.3), out((0.4, 0, 0), Y), (0.1, 0, 0)),
        ("gear", (10.0, 30.0), out((0.4, 0, 0), (0, -1, 0)), (0.1, 0, 0)),
        ("internal_gear", (10.0, 30.0), out((-0.2, 0, 0), Y), (0.1, 0, 0)),
        ("bevel", (10.0, 30.0), out((0.1, 0.3, 0), X), (0.1, 0, 0)),
        ("bevel", (10.0, 30.0), out((-0.1, 0.3, 0), X), (-0.1, 0, 0)),
        ("rack", (0.1,), slider("out", GROUND, "second", (0.5, 0, 0.1), X), (0, 0, 0.1)),
        ("rack", (0.1,), slider("out", GROUND, "second", (0.5, 0, -0.1), X), (0, 0, -0.1)),
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_teeth_do_not_slip(kind, sizes, second, contact, seed):
    gears = swapped(pair(kind, sizes, second), np.random.default_rng(seed))

    start = simulate(gears).at(0.0)

    assert np.linalg.norm(start.velocity("first", contact)) == pytest.approx(0.2)
    assert start.velocity("second", contact) == pytest.approx(
        start.velocity("first", contact), abs=1e-9
    )


@pytest.mark.parametrize("crossed", [False, True])
def test_a_belt_turns_both_pulleys_one_way_unless_crossed(crossed, backend):
    end = simulate(pair("belt", (0.1, 0.4), out((1, 0, 0), Y), crossed), backend).at(1.0)

    assert end.coordinate("out") == pytest.approx(-0.5 if crossed else 0.5)


def test_a_right_handed_worm_pushes_the_teeth_as_a_screw_pushes_its_nut(backend):
    start = simulate(pair("worm", (2.0, 40.0), out((0, 0, 0.3), X)), backend).at(0.0)

    assert start.angular_velocity("second")[0] == pytest.approx([-0.1, 0, 0])
    assert start.velocity("second", (0.0, 0.0, 0.1))[0, 1] < 0


@pytest.mark.parametrize("seed", range(3))
def test_a_planetary_set_follows_willis(seed, backend):
    bodies = (lump("sun"), lump("carrier"), lump("planet", (0.3, 0, 0)))
    joints = (
        hinge("sun", GROUND, "sun", ORIGIN),
        hinge("carrier", GROUND, "carrier", (0, 0.1, 0)),
        hinge("planet", "carrier", "planet", (0.3, 0, 0)),
    )
    couplers = (
        Coupler("inner", ("sun", "planet"), type="gear", sizes=(20.0, 40.0)),
        Coupler("ring", ("planet", "carrier"), type="internal_gear", sizes=(40.0, 100.0)),
    )
    gears = driven(
        Mechanism(duration=1.0, bodies=bodies, joints=joints, couplers=couplers), "sun", 12.0
    )

    end = simulate(swapped(gears, np.random.default_rng(seed)), backend).at(1.0)

    assert end.angular_velocity("carrier")[0, 1] == pytest.approx(12.0 * 20 / (20 + 100))


def test_a_differential_splits_its_torque_evenly(backend):
    bodies = (lump("cage", inertia=1e-9), lump("left", inertia=1.0), lump("right", inertia=3.0))
    joints = [
        hinge(each.name, GROUND, each.name, ORIGIN, Z, effort=6.0 * (each.name == "cage"))
        for each in bodies
    ]
    differential = Coupler("differential", ("cage", "left", "right"), (-2.0, 1.0, 1.0))

    end = simulate(
        Mechanism(WEIGHTLESS, 1.0, bodies, tuple(joints), couplers=(differential,)), backend
    ).at(1.0)

    assert [end.speed("left")[0], end.speed("right")[0]] == pytest.approx([3.0, 1.0])


def test_gears_stay_in_phase_on_a_cut_joint(backend):
    assert figures.gear_phase_error(backend, 3) < 1e-8


def test_gears_that_cannot_mesh_are_named():
    with pytest.raises(TrunnionError, match=r"'mesh'.*bevel"):
        simulate(pair("gear", (1.0, 2.0), out((0.3, 0, 0), X)))
    with pytest.raises(TrunnionError, match=r"'mesh'.*'out' does not slide"):
        simulate(pair("rack", (1.0,), out((0.3, 0, 0), X)))


def test_a_ring_of_three_gears_is_locked():
    gears = pair("gear", (1.0, 1.0), out((1, 0, 0), Y))
    more = [Coupler(each, (each, "idler"), type="gear", sizes=(1.0, 1.0)) for each in ("in", "out")]
    joints = (*gears.joints, hinge("idler", GROUND, "idler", (0.5, 0, 0.87)))
    ring = replace(
        gears,
        bodies=(*gears.bodies, lump("idler")),
        joints=joints,
        couplers=(*gears.couplers, *more),
    )

    with pytest.raises(TrunnionError, match="'in' cannot move the mechanism, which is locked"):
        simulate(ring)
