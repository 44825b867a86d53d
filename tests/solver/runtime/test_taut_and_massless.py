"""Loops that are pulled straight, and freedoms that move no mass."""

from dataclasses import replace

import numpy as np
import pytest

from support.mechanisms import ORIGIN, G, hinge, lump, slider, taut_chain, vector
from trunnion.solver.analysis.simulation import simulate
from trunnion.solver.elements.force import Force
from trunnion.solver.mechanism.description import Mechanism
from trunnion.solver.multibody.bodies import Path
from trunnion.solver.multibody.joints import Drive, Joint, JointSpring
from trunnion.solver.spatial.values import GROUND

WASM, MIDDLE = "wasm", (0.5, 0.0, 0.0)


def widest_gap(motion):
    sample = motion.at(np.linspace(0.0, motion.end, 50))
    return max(sample.gap(joint.name).max() for joint in motion.mechanism.joints)


@pytest.mark.parametrize("load", [0.0, 1e5, -1e3])
def test_two_straight_links_hold_a_load_with_the_tension_of_their_sag(load):
    weight = Force("load", "link 0", MIDDLE, (0.0, 0.0, -load))
    motion = simulate(taut_chain(forces=(weight,)), WASM)
    end = motion.at(1.0)
    sag = -end.position("link 0", MIDDLE)[0, 2]
    assert widest_gap(motion) < 1e-3
    assert 0.0 < sag * np.sign(load + G) < 0.02
    tension, _, lift = end.reaction("pin 0")[0, :3] * (-1, 1, 1)
    assert (tension, lift) == pytest.approx(((load + G / 2) / (4 * sag), (load + G) / 2), rel=2e-3)


def test_a_taut_loop_holds_on_either_back_end(backend):
    assert widest_gap(simulate(taut_chain(duration=0.1), backend)) < 1e-5


@pytest.mark.parametrize(("count", "kind"), [(10, "revolute"), (4, "spherical")])
@pytest.mark.parametrize("sag", [0.0, 1e-4, -1e-3])
def test_a_chain_that_is_straight_or_nearly_so_holds(count, kind, sag):
    motion = simulate(taut_chain(count, kind, sag, duration=0.3), WASM)
    assert widest_gap(motion) < 1e-4
    assert -3e-3 < motion.at(0.3).position(f"link {count // 2}", MIDDLE)[0, 2] < 0.0


def test_a_taut_chain_settles_and_restarts():
    motion = simulate(taut_chain(3, settle=True, duration=0.3), WASM)
    heights = motion.at([0.0, 0.3]).position("link 1", MIDDLE)[:, 2]
    again = simulate(motion.restarted(), WASM).at(0.3).position("link 1", MIDDLE)[0, 2]
    assert heights[0] < -1e-4
    assert [heights[1], again] == pytest.approx([heights[0]] * 2, rel=1e-3)


@pytest.mark.parametrize("sag", [0.0, 1e-4])
def test_a_chain_that_a_drive_holds_straight_sags_as_the_drive_gives_way(sag):
    chain, end = taut_chain(sag=sag), (1.0, 0.0, 0.0)
    drive = Drive(position="STEP(time, 0.5, 0, 0.9, -0.2)")
    track = slider("track", GROUND, "car", end, (1, 0, 0), drive=drive)
    joints = (*chain.joints[:-1], replace(chain.joints[-1], b="car"), track)
    motion = simulate(replace(chain, bodies=(*chain.bodies, lump("car", end)), joints=joints), WASM)
    sample = motion.at([0.45, 1.0])
    held, slack = -sample.position("link 0", MIDDLE)[:, 2]
    assert 0.0 < held < 3e-3
    assert sample.effort("track")[0] == pytest.approx(G / (8 * (held + sag)), rel=0.01)
    assert slack + sag == pytest.approx(0.3, abs=1e-4)


def test_a_chain_that_an_animated_body_holds_straight_hangs_from_it():
    chain, end = taut_chain(3), (1.0, 0.0, 0.0)
    hand = lump("hand", end, path=Path((0.0,), (end,), ((1.0, 0.0, 0.0, 0.0),)))
    joints = (*chain.joints[:-1], replace(chain.joints[-1], b="hand"))
    held = simulate(replace(chain, bodies=(*chain.bodies, hand), joints=joints), WASM).at(1.0)
    assert held.position("hand", end)[0] == pytest.approx(end, abs=1e-4)
    assert -3e-3 < held.position("link 1", MIDDLE)[0, 2] < 0.0


def test_a_weight_hangs_between_two_rods_in_line():
    rods = (Joint(f"{x}", "distance", GROUND, "bob", (x, 0.0, 0.0), point2=ORIGIN) for x in (-1, 2))
    end = simulate(Mechanism(bodies=(lump("bob"),), joints=tuple(rods)), WASM).at(1.0)
    assert -0.01 < end.position("bob", ORIGIN)[0, 2] < 0.0
    assert (end.reaction("-1") + end.reaction("2"))[0, :3] == pytest.approx([0, 0, G], abs=1e-2)


def energy_drift(mechanism):
    return np.ptp(simulate(mechanism, WASM).at(np.linspace(0, mechanism.duration, 200)).energy())


@pytest.mark.parametrize("beside", [(-0.1, 0.0, 0.0), (0.0, 0.0, -0.1), (0.05, 0.05, 0.05)])
def test_a_particle_beside_its_curve_joint_keeps_its_energy(beside):
    angles = np.linspace(0, 2 * np.pi, 64, endpoint=False)
    ring = tuple(vector((np.cos(each), 0, np.sin(each))) for each in angles)
    rail = Joint("rail", "curve", GROUND, "bead", ring[0], curve=ring, closed=True)
    bead = lump("bead", np.add(ring[0], beside), inertia=0.0)
    assert energy_drift(Mechanism(duration=2.0, bodies=(bead,), joints=(rail,))) < 2e-5 * G


def test_a_particle_on_two_massless_links_keeps_its_energy_as_they_snap_straight():
    bodies = (lump("arm", MIDDLE, 0.0, 0.0), lump("bob", (1, 0, -1), inertia=0.0))
    joints = (hinge("top", GROUND, "arm", ORIGIN), hinge("knee", "arm", "bob", (1, 0, 0)))
    assert energy_drift(Mechanism(duration=3.0, bodies=bodies, joints=joints)) < 1e-6 * G


def test_a_massless_flap_goes_to_its_springs_rest_but_coasts_without_one():
    def flap(**settings):
        bodies = (lump("bob", (1, 0, 0)), lump("flap", (1, 0, 0), 0.0, 0.0))
        pin = hinge("pin", "bob", "flap", (1, 0, 0), **settings)
        return Mechanism(bodies=bodies, joints=(hinge("top", GROUND, "bob", ORIGIN), pin))

    sprung = simulate(flap(spring=JointSpring(5.0, rest=0.3)), WASM).at(np.arange(1, 25) / 24)
    assert sprung.coordinate("pin") == pytest.approx(0.3, abs=1e-4)
    loose = simulate(replace(flap(speed=2.0), gravity=ORIGIN), WASM).at([0.0, 1.0])
    assert loose.speed("pin") == pytest.approx(2.0)
