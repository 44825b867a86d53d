"""Stored motion does not depend on the order of the state."""

from dataclasses import replace

import numpy as np
import pytest

from support import cars
from support.shuffling import shuffle_states
from trunnion.formats.motion_file import motion_from_bytes, motion_to_bytes
from trunnion.solver.analysis.simulation import simulate
from trunnion.solver.multibody.joints import Coordinate, Limit


def observed(motion):
    sample, mechanism = motion.at(np.linspace(0.0, 0.5, 6)), motion.mechanism
    poses = [sample.displacement(body.name).ravel() for body in mechanism.bodies]
    efforts = [sample.effort(each.name) for each in mechanism.joints]
    return np.concatenate([*poses, *efforts, *(sample.report(*name) for name in sample.reported)])


def test_a_stored_motion_reads_the_same_after_the_state_is_shuffled(monkeypatch):
    car = cars.driven(cars.car(), 0.5, 10.0, steer=0.1, brake=0.3, speed=None)
    stops = Coordinate("travel", limit=Limit(-0.005, 0.005), friction=20.0)
    joints = [replace(j, coordinates=(stops,)) if j.type == "prismatic" else j for j in car.joints]
    stored = motion_to_bytes(simulate(replace(car, joints=tuple(joints), settle=False)))
    expected = observed(motion_from_bytes(stored))

    moved = shuffle_states(monkeypatch)
    found = observed(motion_from_bytes(stored))

    assert set(moved) == {"links", "auxiliary", "discrete"}
    assert found == pytest.approx(expected, rel=1e-9, abs=1e-9)
