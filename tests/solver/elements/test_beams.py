from dataclasses import replace

import numpy as np
import pytest

from trunnion.solver.analysis.simulation import simulate
from trunnion.solver.elements import beams
from trunnion.solver.elements.force import Force
from trunnion.solver.errors import TrunnionError
from trunnion.solver.mechanism.description import Mechanism
from trunnion.solver.multibody.bodies import Body
from trunnion.solver.multibody.joints import Joint
from trunnion.solver.spatial.values import GROUND, ZERO

LENGTH, WIDTH, HEIGHT, E, DENSITY = 1.0, 0.03, 0.01, 210e9, 7850.0
EI = E * WIDTH * HEIGHT**3 / 12
TIP = (LENGTH, 0.0, 0.0)


def cantilever(segments=20, section=None, **settings):
    """Along X, with its width along Y."""
    names = tuple(f"s{n:02}" for n in range(segments))
    beam = beams.Beam(
        names,
        tuple((x, 0.0, 0.0) for x in np.linspace(0, LENGTH, segments + 1).tolist()),
        ((0.0, 1.0, 0.0),) * segments,
        section or beams.rectangle(WIDTH, HEIGHT),
        E,
        DENSITY,
    )
    bodies = tuple(Body(name, 1.0, ZERO) for name in names)
    clamp = Joint("clamp", "fixed", GROUND, names[0], ZERO)
    return beams.with_beam(Mechanism(bodies=bodies, joints=(clamp,), **settings), beam), names[-1]


@pytest.mark.parametrize(("axis", "stiffer"), [(2, 1.0), (1, (WIDTH / HEIGHT) ** 2)])
def test_a_tip_load_bends_it_as_beam_theory_says(axis, stiffer):
    mechanism, tip = cantilever(gravity=ZERO, duration=1e-4, settle=True)
    load = Force("load", tip, TIP, force=tuple(10.0 * np.eye(3)[axis]))

    moved = simulate(replace(mechanism, forces=(load,))).at([0.0]).position(tip, TIP)

    assert moved[0, axis] == pytest.approx(10 * LENGTH**3 / (3 * EI * stiffer), rel=0.01)


def test_a_torque_twists_a_tube_as_theory_says():
    mechanism, tip = cantilever(4, beams.circle(0.02, 0.002), gravity=ZERO, duration=1e-4)
    load = Force("load", tip, TIP, torque=(5.0, 0.0, 0.0))

    motion = simulate(replace(mechanism, forces=(load,), settle=True))

    polar = np.pi * (0.02**4 - 0.016**4) / 32
    # The last segment turns as its middle does.
    expected = 5.0 * LENGTH * 7 / 8 / (E / 2.6 * polar)
    assert np.arcsin(motion.at([0.0]).displacement(tip)[0, 2, 1]) == pytest.approx(expected, 1e-4)


def test_released_under_its_weight_it_rings_at_the_first_frequency():
    frequency = 1.8751**2 / (2 * np.pi) * np.sqrt(EI / (DENSITY * WIDTH * HEIGHT * LENGTH**4))
    sag = DENSITY * WIDTH * HEIGHT * 9.81 * LENGTH**4 / (8 * EI)
    mechanism, tip = cantilever(duration=3 / frequency)
    times = np.linspace(0, mechanism.duration, 3001)

    z = simulate(mechanism).at(times).position(tip, TIP)[:, 2] + sag

    falling = times[1:][(z[:-1] > 0) & (z[1:] <= 0)]
    assert 1 / (falling[2] - falling[1]) == pytest.approx(frequency, rel=0.01)


def test_a_section_of_no_size_is_refused_by_name():
    with pytest.raises(TrunnionError, match="'s00' needs"):
        cantilever(section=beams.rectangle(0.0, 0.01))
