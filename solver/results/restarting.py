"""Writes a state into a mechanism, as its start."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from ..dynamics.joints import ACCUMULATING
from ..elements.base import Element
from ..mechanism.description import Mechanism
from ..multibody.bodies import Body, pose_of
from ..multibody.coordinates import COORDINATES, CoordinateName
from ..multibody.items import element_lists
from ..multibody.joints import Joint
from ..spatial.frames import as_vector
from .sampling import Sample


def starting_from(mechanism: Mechanism, sample: Sample) -> Mechanism:
    """From the sample's first row. The rest pose stays, so springs keep their meaning."""

    def body_start(body: Body) -> Body:
        if body.path:
            return body
        start = pose_of(body, sample.displacement(body.name)[0])
        velocity = as_vector(sample.velocity(body.name, body.com)[0])
        spin = as_vector(sample.angular_velocity(body.name)[0])
        return replace(body, start=start, velocity=velocity, angular_velocity=spin)

    changes: dict[CoordinateName, dict[str, Any]] = {}
    for joint in mechanism.joints:
        described = [each.name for each in joint.coordinates]
        for name in COORDINATES[joint.type]:
            # Poses do not tell how many turns a joint has made.
            if joint.type == "curve" or (
                name in ACCUMULATING and (name != "twist" or name in described)
            ):
                position = float(sample.coordinate(joint.name, name)[0])
                changes[joint.name, name] = {"position": position, "speed": None}
            elif name in described:
                changes[joint.name, name] = {"position": None, "speed": None}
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
