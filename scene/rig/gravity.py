"""The scene's gravity, which may be keyed or driven."""

import math
from typing import Any

import numpy as np

from ...solver.spatial.values import Keyed, Table, largest
from ..animation.sampling import Animation
from ..animation.tables import key_table
from ..host import curves, units
from .reader import SAMPLES_PER_FRAME, Reader

JUMP = 4  # times the changes before and after it
CLOSER = 16  # times as many samples across a jump, twice over


def indirect_paths(animation: Animation) -> list[str]:
    """Those that a quick reading cannot follow."""
    return [p for p in units.GRAVITY_PATHS if animation.is_indirect_value(animation.scene, p)]


def read(reader: Reader) -> Keyed:
    scene, indirect = reader.scene, indirect_paths(reader.animation)
    if not (
        indirect or any(reader.animation.curves_at(scene, path) for path in units.GRAVITY_PATHS)
    ):
        return units.gravity(scene)

    def sampled(path: str, frames: np.ndarray) -> Any:
        if reader.quick and path in indirect:  # its present value would depend on the current frame
            return np.array([[0.0, 0.0, -units.EARTH_GRAVITY] if path == "gravity" else [1.0]])
        return reader.animation.values(scene, path, frames)

    frames = reader.frames(SAMPLES_PER_FRAME)
    for is_last in (False, False, True):
        given, is_on = sampled("gravity", frames), sampled("use_gravity", frames) != 0
        values = np.broadcast_to(given * is_on, (len(frames), 3))
        frames = frames if is_last else _closer_at_jumps(frames, values)
    strengths = np.linalg.norm(given, axis=1)
    values = values * units.gravity_scale(scene, [strengths[0], strengths.max()])
    x, y, z = (reader.table(*_without_holds(frames, each), linear=True) for each in values.T)
    return x, y, z


def _closer_at_jumps(frames: np.ndarray, values: np.ndarray) -> np.ndarray:
    changes = np.pad(np.abs(np.diff(values, axis=0)).max(axis=1), 1)
    jumps = np.flatnonzero(changes[1:-1] > JUMP * np.maximum(changes[:-2], changes[2:]))
    return np.union1d(frames, np.linspace(frames[jumps], frames[jumps + 1], CLOSER + 1))


def _without_holds(frames: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each sample ends a step of the solver, so none is kept where nothing changes."""
    changes = np.pad(np.diff(values) != 0, 1, constant_values=True)
    kept = changes[:-1] | changes[1:]
    return frames[kept], values[kept]


def write(scene: Any, gravity: Keyed) -> None:
    firsts = [each.y[0] if isinstance(each, Table) else each for each in gravity]
    scale = units.gravity_scale(scene, [math.hypot(*firsts), math.hypot(*map(largest, gravity))])
    scene.gravity, scene.use_gravity = [each / scale for each in firsts], True
    for curve in curves.active_curves(scene):
        curve.mute |= curve.data_path in units.GRAVITY_PATHS
    for index, each in enumerate(gravity):
        if isinstance(each, Table):
            if old := curves.find_curve(scene, "gravity", index):
                curves.remove_curve(curves.active_bag(scene), old)
            curve = curves.new_curve(curves.ensure_active_bag(scene), "gravity", index)
            key_table(scene, curve, each, 1.0 / scale)
