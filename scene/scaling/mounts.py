"""The Empties that carry a vehicle's cameras. They are keyed from its true motion."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ...solver.spatial.poses import Array, PoseFunction
from ...solver.vehicle import filming
from ..host.parts import Part
from ..host.timing import time_at
from ..keys.shot import Shot, moved, shift_of
from . import extras
from .study import Study

KIND = "MOUNT"
MOVING = {"chase": filming.chase, "wheel_arch": filming.wheel_arch, "aim": filming.aim}


def with_mounts(study: Study, shot: Shot) -> Shot:
    """A mount whose vehicle has no bake has no keys."""
    tracks, versions = dict(shot.tracks), dict(shot.versions)
    for part in filter(lambda each: each.is_editable, map(Part, extras.find(study.scene, KIND))):
        mount = part.owner.trunnion_mount
        if (body := Part.referred(mount.body)) and is_vehicle(study, body):
            orders, shift = (body, mount.job, _framing(mount), mount.time), shift_of(body)
            track = study.keep(("mount", part), orders, partial(_track, study, *orders))
            tracks[part] = moved(shift, track, np.eye(4))
            versions[part] = study.version, orders, shift.tobytes()
    return replace(shot, tracks=tracks, versions=versions)


def is_vehicle(study: Study, body: Part) -> bool:
    if body not in study.bodies:
        return False
    simulated, name = study.bodies[body]
    return any(each.chassis == name for each in simulated.mechanism.tyres)


def _framing(mount: Any) -> filming.Framing:
    size, side = (mount.length, mount.width, mount.height), -1.0 if mount.is_right else 1.0
    return filming.Framing(size, mount.tail, mount.distance, side, mount.is_rear)


def _track(
    study: Study, body: Part, job: str, framing: filming.Framing, time: float
) -> PoseFunction:
    simulated, name = study.bodies[body]
    subject = filming.Subject(simulated.motion, name, framing)
    poses = MOVING[job](subject) if job in MOVING else filming.stand(subject, time)

    def track(frames: Array) -> Array:
        X = simulated.in_units(poses(time_at(study.scene, study.true_frames(frames))))
        if job == "aim":  # its scale is a length too
            X[:, :3, :3] /= simulated.unit
        return X

    return track
