"""From a URDF file to a Mechanism, and the frames that its links are drawn in."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...solver.elements.coupler import Coupler
from ...solver.errors import TrunnionError, listed
from ...solver.mechanism.description import Mechanism
from ...solver.mechanism.validation import validate
from ...solver.multibody.bodies import Body
from ...solver.multibody.coordinates import COORDINATES
from ...solver.multibody.joints import Coordinate, Joint, JointSpring, Limit
from ...solver.spatial.frames import frame, quaternion_matrix
from ...solver.spatial.values import GROUND, ZERO
from .description import Connection, Inertial, Mimic, UrdfLink
from .masses import completed
from .reading import ONE_COORDINATE, read_description

UNLIMITED = 1e6  # limits this far out are an exporter's way of saying that there are none


@dataclass(frozen=True, eq=False)
class Robot:
    """The mechanism has a body for each link, in their order."""

    mechanism: Mechanism
    links: tuple[UrdfLink, ...]
    frames: dict[str, np.ndarray]  # each link's, in the world in the rest pose
    middles: dict[str, np.ndarray]  # roughly where each link lies, in its own frame
    size: float
    notes: tuple[str, ...]


def read_robot(
    path: str | os.PathLike[str], fixed_root: bool = True, packages: Path | None = None
) -> Robot:
    """The rest pose has every joint at zero, but for mimic joints, which are at their offsets."""
    description = read_description(path, packages)
    links, root = description.links, description.links[0].name
    joints = {link.joint.name: link.joint for link in links if link.joint}
    try:
        mimics, notes = _mimics(joints)
        frames = _frames(links, mimics)
        middles = _middles(links)
        points = [X @ [*at, 1] for name, X in frames.items() for at in (ZERO, 2 * middles[name])]
        size = float(np.linalg.norm(np.ptp(points, axis=0))) or 1.0
        inertials, mass_notes = completed(links, middles, size, not fixed_root)
        starts = _starts(joints, mimics)
        anchor = Joint(_unused("root", joints), "fixed", GROUND, _body_name(root), ZERO)
        mechanism = Mechanism(
            name=description.name,
            bodies=tuple(_body(name, each, frames[name]) for name, each in inertials.items()),
            joints=(anchor,) * fixed_root
            + tuple(_joint(k.joint, k.name, frames, mimics, starts) for k in links if k.joint),
            couplers=tuple(
                Coupler(f"{name} Mimic", (name, each.joint), (1.0, -each.multiplier))
                for name, each in mimics.items()
            ),
        )
        validate(mechanism)
    except TrunnionError as error:
        raise TrunnionError(f"{Path(path).name}: {error}", error.items) from None
    if starts:
        notes.append(f"Joints whose limits leave out zero start at the nearest: {listed(starts)}")
    return Robot(mechanism, links, frames, middles, size, (*description.notes, *notes, *mass_notes))


def _unused(name: str, taken: Mapping[str, Any]) -> str:
    while name in taken:
        name += "_"
    return name


def _body_name(link: str) -> str:
    return f"{link} (link)" if link == GROUND else link


def _mimics(joints: Mapping[str, Connection]) -> tuple[dict[str, Mimic], list[str]]:
    """Each in terms of a joint that mimics no other."""
    found, idle = {}, []
    for name, joint in joints.items():
        mimic, seen = joint.mimic, [name]
        while mimic and mimic.joint in joints and (further := joints[mimic.joint].mimic):
            if mimic.joint in seen:
                raise TrunnionError(f"the joints {listed(seen)} mimic each other in a circle", seen)
            seen.append(mimic.joint)
            offset = mimic.multiplier * further.offset + mimic.offset
            mimic = Mimic(further.joint, mimic.multiplier * further.multiplier, offset)
        if mimic and mimic.joint in joints and joints[mimic.joint].type in ONE_COORDINATE:
            found[name] = mimic
        elif mimic:
            idle.append(name)
    note = f"Joints that mimic no hinge or slider of the robot move freely: {listed(idle)}"
    return found, [note] if idle else []


def _frames(links: Sequence[UrdfLink], mimics: Mapping[str, Mimic]) -> dict[str, np.ndarray]:
    frames = {links[0].name: np.eye(4)}
    for link in links:
        if joint := link.joint:
            offset = mimics[joint.name].offset if joint.name in mimics else 0.0
            angle, travel = (offset, 0.0) if joint.type == "revolute" else (0.0, offset)
            turn = np.array([math.cos(angle / 2), *(math.sin(angle / 2) * joint.axis)])
            moved = frame(quaternion_matrix(turn), travel * joint.axis)
            frames[link.name] = frames[joint.parent] @ joint.origin @ moved
    return frames


def _middles(links: Sequence[UrdfLink]) -> dict[str, np.ndarray]:
    """Halfway to the next joints, or else at the centre of mass or among the visuals."""
    onward: dict[str, list[np.ndarray]] = {link.name: [] for link in links}
    for link in links:
        if link.joint and link.joint.origin[:3, 3].any():
            onward[link.joint.parent].append(link.joint.origin[:3, 3] / 2)
    middles = {}
    for link in links:
        centre = [link.inertial.centre] if link.inertial.centre.any() else []
        shown = [visual.origin[:3, 3] for visual in link.visuals]
        middles[link.name] = np.mean(onward[link.name] or centre or shown or [np.zeros(3)], axis=0)
    return middles


def _starts(joints: Mapping[str, Connection], mimics: Mapping[str, Mimic]) -> dict[str, float]:
    nearest = {
        name: min(max(0.0, joint.limits[0]), joint.limits[1])
        for name, joint in joints.items()
        if joint.limits and name not in mimics
    }
    return {name: position for name, position in nearest.items() if position}


def _body(name: str, inertial: Inertial, X: np.ndarray) -> Body:
    R = X[:3, :3]
    inertia = R @ inertial.inertia @ R.T
    x, y, z = map(tuple, ((inertia + inertia.T) / 2).tolist())
    centre = tuple((R @ inertial.centre + X[:3, 3]).tolist())
    return Body(_body_name(name), inertial.mass, centre, (x, y, z))


def _joint(
    joint: Connection,
    child: str,
    frames: Mapping[str, np.ndarray],
    mimics: Mapping[str, Mimic],
    starts: Mapping[str, float],
) -> Joint:
    # A mimic joint goes where it is led. Limits of its own could only fight its leader's.
    limits = () if joint.name in mimics else joint.limits or ()
    ends = [each if abs(each) < UNLIMITED else None for each in limits]
    limit = Limit(ends[0], ends[1]) if set(ends) - {None} else None
    spring = JointSpring(damping=joint.damping) if joint.damping else None
    coordinates = [
        Coordinate(
            name,
            starts.get(joint.name),
            spring=spring,
            limit=limit,
            friction=joint.friction or None,
        )
        for name in COORDINATES[joint.type]
    ]
    X = frames[child]
    return Joint(
        joint.name,
        joint.type,
        _body_name(joint.parent),
        _body_name(child),
        point=tuple(X[:3, 3].tolist()),
        axis=tuple((X[:3, :3] @ joint.axis).tolist()),
        coordinates=tuple(each for each in coordinates if each != Coordinate(each.name)),
    )
