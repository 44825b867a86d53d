from dataclasses import replace

import numpy as np
import pytest

from support.mechanisms import ORIGIN, WEIGHTLESS, block, chain, driven, hinge, lump, slider, vector
from trunnion import TrunnionError
from trunnion.formats.motion_file import motion_from_bytes, motion_to_bytes
from trunnion.solver.analysis.simulation import simulate
from trunnion.solver.elements.bushing import Bushing
from trunnion.solver.mechanism.description import Mechanism
from trunnion.solver.multibody.joints import Drive, JointSpring
from trunnion.solver.spatial.values import GROUND, Path, Table

MASS, UNBALANCE, ARM, STIFFNESS, DAMPING, SPIN = 20.0, 0.5, 0.02, 2e4, 100.0, 60.0
TIMES = np.linspace(0.0, 0.2, 41)


def shaker(drive, **more):
    """A block on a spring, which carries an unbalanced rotor."""
    spring = JointSpring(STIFFNESS, DAMPING)
    joints = (
        slider("mount", GROUND, "block", ORIGIN, spring=spring),
        hinge("shaft", "block", "rotor", ORIGIN, drive=drive),
    )
    bodies = (lump("block", mass=MASS), lump("rotor", (0, 0, ARM), UNBALANCE))
    return Mechanism(WEIGHTLESS, 0.2, bodies, joints, **more)


def steady_shake(angles):
    response = STIFFNESS - (MASS + UNBALANCE) * SPIN**2 + 1j * DAMPING * SPIN
    return (UNBALANCE * ARM * SPIN**2 * np.exp(1j * angles) / response).real


@pytest.mark.parametrize("block_mass", [100.0, 0.5])
@pytest.mark.parametrize("mounted", [True, False])
def test_a_driven_flywheel_does_not_kick_its_block(backend, block_mass, mounted):
    mount = Bushing("mount", GROUND, "block", ORIGIN, stiffness=(1e5,) * 3)
    bodies = (lump("block", mass=block_mass), lump("wheel", (0, 0.2, 0), 5.0, 0.1))
    shaft = hinge("shaft", "block", "wheel", (0, 0.2, 0), drive=Drive(speed=50.0))
    machine = Mechanism(WEIGHTLESS, 0.02, bodies, (shaft,), bushings=(mount,) * mounted)

    sample = simulate(machine, backend).at([0.0, 0.02])

    assert sample.angular_velocity("block") == pytest.approx(0.0, abs=1e-8)
    assert sample.angular_velocity("wheel")[:, 1] == pytest.approx(50.0)


def test_links_that_the_joints_let_rest_start_at_rest():
    start = simulate(driven(chain(4, duration=0.01), "P0:link0", 2.0)).at(0.0)

    speeds = [start.angular_velocity(f"link{n}")[0, 1] for n in range(4)]

    assert speeds == pytest.approx([2.0, -2.0, 0.0, 0.0], abs=1e-9)


@pytest.mark.parametrize(
    "drive",
    [
        Drive(speed=SPIN),
        Drive(speed=Table((0.0, 1.0, 2.0), (SPIN, SPIN, 0.0), "linear", "extrapolate")),
        Drive(position=Table((0.0, 0.2), (0.0, 0.2 * SPIN), "linear")),
        Drive(position=f"{SPIN} * time"),
    ],
)
@pytest.mark.parametrize("run_up", [{"run_up": 4.0}, {"until_steady": True}])
def test_after_a_run_up_the_shake_is_the_steady_one(drive, run_up):
    motion = motion_from_bytes(motion_to_bytes(simulate(shaker(drive, **run_up))))

    sample = motion.at(TIMES)

    angles = sample.coordinate("shaft")
    assert angles - angles[0] == pytest.approx(SPIN * TIMES, abs=1e-6)
    expected = steady_shake(angles)
    assert sample.coordinate("mount") == pytest.approx(expected, abs=2e-3 * expected.max())


def test_a_run_up_of_a_given_time_is_that_much_of_a_longer_run(backend):
    falling = block(spring=JointSpring(50.0, 1.0), effort="3 * sin(5 * time)", duration=0.5)
    earlier = block(spring=JointSpring(50.0, 1.0), effort="3 * sin(5 * (time - 0.7))", duration=1.2)

    found = simulate(replace(falling, run_up=0.7), backend).at(TIMES).coordinate("slide")

    assert found == pytest.approx(simulate(earlier).at(TIMES + 0.7).coordinate("slide"), abs=1e-7)


def test_a_force_that_is_keyed_from_zero_waits_for_the_shot():
    pushed = block(gravity=WEIGHTLESS, effort=Table((0.0, 1.0), (0.0, 6.0), outside="extrapolate"))

    travel = simulate(replace(pushed, run_up=2.0)).at([0.0, 1.0]).coordinate("slide")

    assert travel == pytest.approx([0.0, 0.5])


def test_a_keyed_crank_runs_up_too():
    times = np.linspace(0.0, 0.2, 201)
    angles = SPIN * times
    places = [vector((0.01 * np.sin(a), 0.0, 0.01 * np.cos(a))) for a in angles]
    turns = [vector((np.cos(a / 2), 0.0, np.sin(a / 2), 0.0)) for a in angles]
    crank = lump("crank", places[0], path=Path(vector(times), tuple(places), tuple(turns)))
    tie = Bushing("tie", "crank", "block", places[0], stiffness=(STIFFNESS,) * 3)
    guide = slider("mount", GROUND, "block", ORIGIN, spring=JointSpring(0.0, DAMPING))
    bodies = (crank, lump("block", mass=MASS))
    machine = Mechanism(WEIGHTLESS, 0.2, bodies, (guide,), bushings=(tie,), until_steady=True)

    found = simulate(machine).at(TIMES).coordinate("mount")

    response = STIFFNESS / (STIFFNESS - MASS * SPIN**2 + 1j * DAMPING * SPIN)
    expected = 0.01 * ((response * np.exp(1j * SPIN * TIMES)).real - 1.0)
    assert found == pytest.approx(expected, abs=2e-5)


def test_motion_that_is_never_steady_is_refused_by_name():
    with pytest.raises(TrunnionError, match="'block' is not steady after a run-up of 64 s"):
        simulate(replace(block(), until_steady=True))
