"""A recording's poses as the keys of objects and bones."""

from collections.abc import Mapping

import bpy
import numpy as np

from ....formats.recordings.reading import MotionRecording, RecordedPoses
from ....formats.recordings.resampling import rotation_spline, spline
from ....solver.errors import TrunnionError, listed
from ....solver.spatial.poses import compose, remembered, rigid
from ....solver.spatial.values import Table
from ...animation.sampling import Animation, Track, rest_matrix, true_matrices
from ...host import units
from ...host.parts import Part
from ...host.timing import time_at
from ...keys.fitting import fit_keys
from ...keys.writer import check_can_be_keyed
from ...rig.builder import Builder
from ...rig.elements.body import is_simulated


class PoseKeys:
    """Making one checks and fits the keys, and changes nothing."""

    def __init__(
        self,
        scene: bpy.types.Scene,
        recording: MotionRecording,
        parts: Mapping[str, Part],
        axes: np.ndarray,
    ) -> None:
        self.scene, animation = scene, Animation(scene)
        posed = list(parts.values())
        for part in posed:
            check_can_be_keyed(part)
            for above in (each for each in part.lineage() if each not in posed):
                if is_simulated(above):
                    raise TrunnionError(
                        f"{part.name!r} rides on the simulated body {above.name!r}: give that"
                        " one's poses too, or name another object",
                        [part.name, above.name],
                    )
        tracks = {
            part: _track(scene, part, recording.times, recording.poses[name], axes)
            for name, part in parts.items()
        }
        self.keys = fit_keys(animation, tracks, posed)
        self.replaced = [
            part
            for part, keys in self.keys.items()
            if any(animation.curves_at(part.object, part.path(name)) for name in keys.channels)
        ]
        self.overruled = list(filter(animation.is_indirect, posed))

    def write(self, builder: Builder) -> list[str]:
        for part, keys in self.keys.items():
            part.owner.rotation_mode = keys.mode
            times = time_at(self.scene, keys.frames)
            for name, channel in keys.channels.items():
                for index, values in enumerate(channel.values):
                    kept = slice(None) if np.ptp(values) > 1e-12 else [0, -1]
                    table = Table(tuple(times[kept].tolist()), tuple(values[kept].tolist()))
                    builder.set_signal(part, name, table, index=index)
        notes = {
            "The file's motion replaces the keys of": self.replaced,
            "Constraints, drivers, NLA strips or physics may override the keys of": self.overruled,
        }
        return [f"{text} {listed(p.name for p in parts)}" for text, parts in notes.items() if parts]


def _track(
    scene: bpy.types.Scene, part: Part, times: np.ndarray, poses: RecordedPoses, axes: np.ndarray
) -> Track:
    """What the file does not give stays as the part has it."""
    rest, metres = rest_matrix(scene, part), units.metres_per_unit(scene)
    stretch = rigid(rest[None])[0, :3, :3].T @ rest[:3, :3]
    given = list(poses.positions)
    shift = spline(times, np.column_stack(list(poses.positions.values()))) if given else None
    turn = rotation_spline(times, poses.turns, poses.convention) if poses.convention else None

    def track(frames: np.ndarray) -> np.ndarray:
        at, own = time_at(scene, frames), np.broadcast_to(rest, (len(frames), 4, 4))
        if len(given) < 3 or not turn:
            own = true_matrices(scene, [part], frames)[part]
        position = own[:, :3, 3] @ axes
        if shift:
            position[:, given] = shift(at) / metres
        M = axes @ turn(at) @ axes.T @ stretch if turn else own[:, :3, :3]
        return compose(M, position @ axes.T)

    return remembered(track, 2)
