"""Writes a state into a mechanism, as its start."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from ..dynamics.joints import ACCUMULATING
from ..elements.base import Element
from ..mechanism.description import Mechanism
from ..multibody.bodies import Body
from ..multibody.coordinates import COORDINATES, CoordinateName
from ..multibody.items import element_lists
from ..multibody.joints import Joint
from ..spatial.frames import as_vector, matrix_quaternion
from ..spatial.values import Pose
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
            body, start=Pose(as_vector(sample.position(body.name, body.com)[0]), (w, x, y, z))
        )
        if not moving:
            return body
        velocity, spin = sample.velocity(body.name, body.com), sample.angular_velocity(body.name)
        return replace(body, velocity=as_vector(velocity[0]), angular_velocity=as_vector(spin[0]))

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
    mechanism = _with_elements(mechanism, lambda each: [each.restarted(sample.state)])
    bodies = tuple(map(body_start, mechanism.bodies))
    return with_coordinates(replace(mechanism, bodies=bodies), changes)


def without_released(mechanism: Mechanism, sample: Sample) -> Mechanism:
    """Less the joints and paths that have let go by the sample's first row."""
    gone = sample.released()
    lost = {name for kind, name in gone if kind == "joints"}
    return replace(
        _with_elements(mechanism, lambda each: [each] if lost.isdisjoint(each.tied_joints) else []),
        bodies=tuple(
            replace(each, path=None) if ("paths", each.name) in gone else each
            for each in mechanism.bodies
        ),
        joints=tuple(each for each in mechanism.joints if each.name not in lost),
    )


def _with_elements(mechanism: Mechanism, change: Callable[[Element], list[Element]]) -> Mechanism:
    lists: dict[str, Any] = {
        key: tuple(changed for each in items for changed in change(each))
        for key, items in element_lists(mechanism).items()
        if items and isinstance(items[0], Element)
    }
    return replace(mechanism, **lists)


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
