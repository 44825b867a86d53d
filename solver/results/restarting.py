"""Writes a state into a mechanism, as its start."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..dynamics.joints import ACCUMULATING
from ..mechanism.description import COORDINATES, Body, Joint, Mechanism, Pose
from ..model.builder import CoordinateName
from ..spatial.frames import matrix_quaternion
from ..spatial.values import Vector
from ..vehicle.strains import with_strains
from .sampling import Sample


def starting_from(mechanism: Mechanism, sample: Sample, moving: bool) -> Mechanism:
    """From the sample's first row. The rest pose stays, so springs and limits keep their meaning.

    If not `moving`, the mechanism keeps the starting speeds that it has.
    """

    def body_start(body: Body) -> Body:
        if body.path:
            return body
        w, x, y, z = matrix_quaternion(sample.displacement(body.name)[0, :3, :3]).tolist()
        body = replace(
            body, start=Pose(_vector(sample.position(body.name, body.com)), (w, x, y, z))
        )
        if not moving:
            return body
        velocity, spin = sample.velocity(body.name, body.com), sample.angular_velocity(body.name)
        return replace(body, velocity=_vector(velocity), angular_velocity=_vector(spin))

    changes: dict[CoordinateName, dict[str, Any]] = {}
    for joint in mechanism.joints:
        described = [each.name for each in joint.coordinates]
        for name in COORDINATES[joint.type]:
            # Poses do not tell how many turns a joint has made.
            if joint.type == "curve" or (
                name in ACCUMULATING and (name != "twist" or name in described)
            ):
                changes[joint.name, name] = {
                    "position": float(sample.coordinate(joint.name, name)[0])
                }
            elif name in described:
                changes[joint.name, name] = {"position": None}
            if moving and name in described:
                changes[joint.name, name]["speed"] = None
    mechanism = with_strains(mechanism, sample)
    bodies = tuple(map(body_start, mechanism.bodies))
    return with_coordinates(replace(mechanism, bodies=bodies), changes)


def without_released(mechanism: Mechanism, sample: Sample) -> Mechanism:
    """Less the joints and paths that have let go by the sample's first row."""
    gone = sample.released()
    joints = tuple(each for each in mechanism.joints if ("joints", each.name) not in gone)
    return replace(
        mechanism,
        bodies=tuple(
            replace(each, path=None) if ("paths", each.name) in gone else each
            for each in mechanism.bodies
        ),
        joints=joints,
        couplers=tuple(
            each
            for each in mechanism.couplers
            if not any(("joints", name) in gone for name in each.joints)
        ),
    )


def with_coordinates(
    mechanism: Mechanism, changes: Mapping[CoordinateName, Mapping[str, Any]]
) -> Mechanism:
    """With fields of some coordinates replaced."""

    def changed(joint: Joint) -> Joint:
        coordinates = {each.name: each for each in joint.coordinates}
        for name in COORDINATES[joint.type]:
            if (joint.name, name) in changes:
                coordinates[name] = replace(joint.coordinate(name), **changes[joint.name, name])
        return replace(joint, coordinates=tuple(coordinates.values()))

    return replace(mechanism, joints=tuple(map(changed, mechanism.joints)))


def _vector(rows: np.ndarray) -> Vector:
    x, y, z = rows[0].tolist()
    return x, y, z
