"""The run-up: motion before time zero, so that a machine is already going when the shot begins."""

from dataclasses import replace

import numpy as np

from ..errors import TrunnionError
from ..mechanism.description import Mechanism
from ..multibody.bodies import Body
from ..multibody.coordinates import LENGTH_COORDINATES
from ..multibody.joints import Coordinate
from ..spatial.frames import as_vector, matrix_quaternion, quaternion_matrix
from ..spatial.values import Table
from .running import Run

SHORTEST, LONGEST = 0.5, 64.0  # seconds, of a run-up that goes on until the motion is steady
MOST_EVALUATIONS = 2e6
STEADY = 2e-3  # of a speed's range: how much its extremes may still change
SLIGHT, STILL = 1e-2, 1e-6  # ranges that count as none: beside the widest, and in itself
CHECKS = np.linspace(0.0, 1.0, 16, endpoint=False)  # in each step
EVEN = 1e-3  # keys that keep their speed to this are taken to have had it before
STRIDE = 0.2  # radians between the poses of a keyed body's run-up


def with_lead_in(mechanism: Mechanism, length: float) -> tuple[Mechanism, float]:
    """Keys hold still before time zero, unless they go round, or along, at one speed throughout.

    Those first wind back from the rest pose, which keeps a linkage on its branch and doubles the
    time. Returns that time too.
    """
    joints = tuple(
        replace(joint, coordinates=tuple(_turning(each, length) for each in joint.coordinates))
        for joint in mechanism.joints
    )
    bodies = tuple(_moving(body, length) for body in mechanism.bodies)
    longer = replace(mechanism, joints=joints, bodies=bodies)
    return longer, length if longer == mechanism else 2.0 * length


def _there_and_back(length: float, speed: float) -> tuple[np.ndarray, np.ndarray]:
    """Times before zero, and for each the time at which the steady motion has its pose."""
    times = np.linspace(-2.0 * length, 0.0, int(4.0 * length * speed / STRIDE) + 64, endpoint=False)
    x = np.minimum(times / length + 2.0, 1.0)
    winding = -length * x**3 * (14.0 - 22.0 * x + 9.0 * x * x)
    return times, np.where(times < -length, winding, times)


def _even_speed(times: np.ndarray, steps: np.ndarray) -> np.ndarray | None:
    speeds = steps / np.diff(times)[:, None]
    mean = steps.sum(axis=0) / np.ptp(times)
    return mean if np.abs(speeds - mean).max() <= EVEN * np.abs(mean).max() + 1e-5 else None


def _turning(coordinate: Coordinate, length: float) -> Coordinate:
    table = coordinate.driven_position
    if not isinstance(table, Table) or coordinate.name in LENGTH_COORDINATES or table.x[0] != 0.0:
        return coordinate
    if (
        np.ptp(table.y) < 6.28
        or (found := _even_speed(np.array(table.x), np.diff([table.y]).T)) is None
    ):
        return coordinate
    times, earlier = _there_and_back(length, abs(found[0]))
    x, y = (*times.tolist(), *table.x), (*(table.y[0] + found[0] * earlier).tolist(), *table.y)
    assert coordinate.drive
    return replace(coordinate, drive=replace(coordinate.drive, position=replace(table, x=x, y=y)))


def _moving(body: Body, length: float) -> Body:
    if not (path := body.path) or len(path.times) < 2 or path.times[0] != 0.0:
        return body
    R = np.moveaxis(quaternion_matrix(np.array(path.rotations).T), -1, 0)
    positions, times = np.array(path.positions), np.array(path.times)
    turns = matrix_quaternion(R[1:] @ R[:-1].swapaxes(1, 2))
    turns = 2.0 * turns[:, 1:] / np.sinc(np.arccos(np.minimum(turns[:, :1], 1.0)) / np.pi)
    spin = _even_speed(times, turns)
    if spin is None:
        return body
    speed = float(np.linalg.norm(spin))
    before, earlier = _there_and_back(length, speed)
    if speed * times[-1] >= 6.28:
        halves = 0.5 * speed * earlier[:, None]
        back = np.hstack([np.cos(halves), np.sin(halves) * spin / speed])
        turned = np.moveaxis(quaternion_matrix(back.T), -1, 0)
        changes = R @ R[0].T - np.eye(3)
        shifts = positions - positions[0]
        arm = np.linalg.lstsq(changes.reshape(-1, 3), shifts.ravel(), rcond=0.1)[0]
        if np.abs(changes @ arm - shifts).max() > EVEN * np.abs(shifts).max() + path.position_noise:
            return body
        places, rotations = positions[0] + turned @ arm - arm, matrix_quaternion(turned @ R[0])
    else:
        velocity = _even_speed(times, np.diff(positions, axis=0))
        if speed > 1e-5 or velocity is None or not velocity.any():
            return body
        places = positions[0] + np.outer(earlier, velocity)
        rotations = np.tile(path.rotations[0], (len(before), 1))
    longer = replace(
        path,
        times=(*before.tolist(), *path.times),
        positions=(*map(as_vector, places), *path.positions),
        rotations=(*map(tuple, rotations.tolist()), *path.rotations),
    )
    return replace(body, path=longer)


def is_steady(run: Run, length: float) -> bool:
    """Whether each speed has the same extremes in the last two quarters of a finished run-up.

    Raises an error if not, and a longer one is out of the question.
    """
    track, linkage = run.track(run.end - 0.5 * length), run.linkage
    times = (track.starts[:, None] + track.lengths[:, None] * CHECKS).ravel()
    extremes = []
    for end in (run.end - 0.25 * length, run.end):
        start = end - 0.25 * length
        inside = np.array([start, *times[(start < times) & (times < end)], end])
        speeds = track.states_at(inside)[:, linkage.layout.speeds :] / linkage.work.units
        extremes.append([speeds.min(axis=0), speeds.max(axis=0)])
    first, second = np.array(extremes)
    ranges = second[1] - second[0]
    # A shaft's ripple says nothing of how small the shake of its block is.
    shakes = ranges[second[0] * second[1] <= 0.0]
    allowed = STEADY * (ranges + SLIGHT * min(shakes.max(initial=0.0), 1.0)) + STILL
    excess = np.abs(second - first).max(axis=0) / (allowed + STILL * np.abs(second[1]))
    if excess.max(initial=0.0) <= 1.0:
        return True
    if length >= LONGEST or linkage.work.cost > MOST_EVALUATIONS:
        name = linkage.body_that_leads(excess * linkage.work.units)
        raise TrunnionError(
            f"The motion of {name!r} is not steady after a run-up of {length:g} s. Damp it, or"
            " switch Until Steady off and give the run-up a time",
            [name],
        )
    return False
