"""Measurements that the tests make briefly, and `benchmarks/validate.py` at full length."""

from dataclasses import replace

import numpy as np
from scipy.integrate import solve_ivp

from support import machines
from support.mechanisms import ORIGIN, G, chain, changed, coupled_cranks, driven, hinge, widest_gap
from trunnion.solver.analysis.simulation import simulate
from trunnion.solver.mechanism.description import Mechanism
from trunnion.solver.multibody.bodies import Body
from trunnion.solver.spatial.values import GROUND


def sampled(mechanism, backend, count=201):
    return simulate(mechanism, backend).at(np.linspace(0, mechanism.duration, count))


def energy_drift(sample):
    return np.ptp(sample.energy()) / sample.kinetic_energy().max()


def crank_lag(backend, crossings, count, one_rod, noise, angle, coasting, as_drawn=True):
    """The most that the cranks disagree (rad). A flip makes it grow by turns."""
    duration = (crossings + 0.5) * np.pi / 20
    cranks = coupled_cranks(
        count, angle, one_rod=one_rod, noise=noise * count, as_drawn=as_drawn, duration=duration
    )
    cranks = (
        changed(cranks, "A0:crank0", speed=22.0) if coasting else driven(cranks, "A0:crank0", 20.0)
    )
    sample = sampled(cranks, backend, 8 * crossings + 1)
    angles = np.array([sample.coordinate(f"A{n}:crank{n}") for n in range(count)])
    return np.ptp(angles, axis=0).max() if angles[0, -1] > crossings * np.pi else np.inf


def jansen_foot_error(backend, turns):
    leg = machines.jansen_leg(turns)
    sample = sampled(leg, backend)
    x, z = machines.jansen_pins(0.0)["F"]
    foot = sample.position("foot", (x, 0.0, z))[:, ::2]
    expected = machines.jansen_pins(2 * np.pi * sample.times)["F"]
    return np.abs(foot - expected).max(), widest_gap(sample, leg)


def gear_phase_error(backend, turns):
    sample = sampled(machines.gear_pair(turns), backend)
    R = sample.displacement("wheel")
    turned = np.arctan2(R[:, 0, 2], R[:, 0, 0]) + 100 * sample.times * 17 / 43
    return np.abs(np.angle(np.exp(1j * turned))).max()


def pendulum_energy_drift(backend, swings):
    """Released level. A swing is there and back."""
    return energy_drift(sampled(chain(1, duration=1.94 * swings), backend, 2001))


def mass_ratio_error(backend, duration, ratio=1e6):
    """A heavy particle hangs from a light one, against Lagrange's equations (m)."""
    start = 0.5
    tip = np.array([np.sin(start), 0, -np.cos(start)])
    bodies = (Body("light", 1.0, tuple(tip)), Body("heavy", ratio, tuple(2 * tip)))
    joints = (hinge("top", GROUND, "light", ORIGIN), hinge("middle", "light", "heavy", tip))
    sample = sampled(Mechanism(duration=duration, bodies=bodies, joints=joints), backend, 21)

    def rates(_, y):
        a, b, da, db = y
        c, s = np.cos(a - b), np.sin(a - b)
        mass = [[1 + ratio, ratio * c], [c, 1]]
        force = [-ratio * db * db * s - (1 + ratio) * G * np.sin(a), da * da * s - G * np.sin(b)]
        return [da, db, *np.linalg.solve(mass, force)]

    span = (0, duration)
    a, b = solve_ivp(
        rates, span, [start, start, 0, 0], "DOP853", sample.times, rtol=1e-9, atol=1e-10
    ).y[:2]
    return np.abs(sample.position("heavy", tuple(2 * tip))[:, 0] - np.sin(a) - np.sin(b)).max()


def bushing_step_ratio(backend, duration):
    stiff, soft = (simulate(machines.pendulum_on_bushing(k, duration), backend) for k in (1e9, 1e4))
    return len(stiff.knots) / len(soft.knots)


def gap_and_drift(mechanism, backend, duration=None):
    mechanism = replace(mechanism, duration=duration or mechanism.duration)
    sample = sampled(mechanism, backend, 41)
    return widest_gap(sample, mechanism), energy_drift(sample)
