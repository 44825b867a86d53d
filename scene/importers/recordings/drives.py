"""A recording's joint coordinates as keyed drives, from which a bake moves the bodies."""

import math
from collections.abc import Mapping

import bpy
import numpy as np

from ....formats.recordings.reading import MotionRecording
from ....formats.recordings.resampling import spline
from ....solver.analysis.posing import Poser
from ....solver.errors import TrunnionError, listed
from ....solver.mechanism.description import Mechanism
from ....solver.multibody.joints import Coordinate, Drive
from ....solver.multibody.targets import CoordinateTarget
from ....solver.results.restarting import with_coordinates
from ....solver.spatial.values import Table
from ...bake.choosing import chosen_rigs
from ...host.parts import Part
from ...host.timing import frame_grid, time_at
from ...keys.writer import check_can_be_keyed
from ...rig.builder import Builder
from ...rig.elements import coordinate
from ...tools.rigging.reposing import at_rest

Name = tuple[str, str]  # of a joint, and of its coordinate
MOST_KEYS_PER_FRAME = 16
NUDGE = 1e-5  # radians or metres


class Drives:
    """Making one checks and chooses the drives, and changes nothing."""

    def __init__(
        self,
        scene: bpy.types.Scene,
        recording: MotionRecording,
        joints: Mapping[str, Part],
        posed: set[Part],
    ) -> None:
        self.joints = list(dict.fromkeys(joints.values()))
        self.parts = {part.name: part for part in self.joints}
        self.followers: list[Name] = []
        given = {(joints[name].name, c): v for (name, c), v in recording.coordinates.items()}
        if len(given) < len(recording.coordinates):
            raise TrunnionError("The file names one joint in two ways: use one")
        for part in self.joints:
            check_can_be_keyed(part)
        for rig in chosen_rigs(scene, self.joints) if given else ():
            if both := [part.name for part in rig.bodies.values() if part in posed]:
                raise TrunnionError(
                    f"The file has both poses and joint coordinates for the mechanism of"
                    f" {listed(both)}: keep one kind",
                    both,
                )
            self.parts |= rig.elements
            self.followers += _followers(rig.mechanism, given)

        usual_step = float(np.median(np.diff(recording.times)))
        per_frame = math.ceil(float(time_at(scene, scene.frame_start + 1)) / usual_step - 1e-3)
        times = time_at(scene, frame_grid(scene, min(max(per_frame, 1), MOST_KEYS_PER_FRAME)))
        self.tables = {
            name: Table(
                tuple(times.tolist()),
                tuple(spline(recording.times, values[:, None])(times)[:, 0].tolist()),
            )
            for name, values in given.items()
            if name not in self.followers
        }

    @property
    def written(self) -> list[Part]:
        """The joints that `write` changes."""
        return [self.parts[joint] for joint, _ in (*self.tables, *self.followers)]

    def write(self, builder: Builder) -> list[str]:
        for joint, name in (*self.tables, *self.followers):
            table = self.tables.get((joint, name))
            setting = Coordinate(name, drive=Drive(position=table) if table else None)
            coordinate.write(self.parts[joint], setting, builder, ("drive", "position", "speed"))
        names = listed(joint for joint, _ in self.followers)
        return [f"Joints that follow from the others get no drive: {names}"] if names else []


def _followers(mechanism: Mechanism, given: Mapping[Name, np.ndarray]) -> list[Name]:
    """The given or driven coordinates that loops and couplers tie to others, which lead."""
    joints = {joint.name for joint in mechanism.joints}
    driven = [(j.name, c.name) for j in mechanism.joints for c in j.coordinates if c.drive]
    # What moves furthest is likeliest to be the crank, which has no dead points.
    names = sorted(
        (name for name in given if name[0] in joints),
        key=lambda name: (name not in driven, -np.ptp(given[name])),
    )
    names += [name for name in driven if name not in given]
    if len(names) < 2:
        return []
    # No limit may get in the way. The drives make rams of rods, and posing ignores them.
    limited = [(j.name, c.name) for j in mechanism.joints for c in j.coordinates if c.limit]
    changes = {name: {"limit": None, "drive": Drive(speed=0.0)} for name in (*names, *limited)}
    targets = [CoordinateTarget(*name) for name in names]
    poser = Poser(at_rest(with_coordinates(mechanism, changes)), targets)
    posed = poser.trace(np.vstack([np.zeros(len(names)), NUDGE * np.eye(len(names))]))
    found = np.array([posed.coordinate(*name) for name in names])
    responses = (found[:, 1:] - found[:, :1]) / NUDGE
    leaders, followers = np.zeros((0, len(names))), []
    for name, response in zip(names, responses, strict=True):
        own = response - response @ leaders.T @ leaders
        if np.linalg.norm(own) > 0.01 * np.linalg.norm(response) + 10 * NUDGE:
            leaders = np.vstack([leaders, own / np.linalg.norm(own)])
        else:
            followers.append(name)
    return followers
