"""The exact shapes that one loop is near to, within what placing by hand leaves."""

from collections.abc import Iterator, Mapping
from itertools import combinations
from math import cos, dist, hypot, radians, sin, sqrt
from operator import mul, sub

import numpy as np

from ...multibody.bodies import Body
from ...multibody.joints import Joint
from ...spatial.frames import cross, unit
from .loops import HINGES, Loop
from .relations import Drawing, Relations, Slot

SLOP = 0.03  # of a loop's size: how far two points that should agree may be apart
LEAST_TILT, MOST_TILT = radians(4.0), radians(12.0)  # an axis may be off by more on a short link
# How much a parallelogram's opposite sides may differ: beside its size, and its shortest side.
UNEVEN, LOPSIDED = 0.02, 0.15


def size_of(joints: list[Joint], bodies: Mapping[str, Body]) -> float:
    """Of a loop. Where its joints are close together, its bodies tell how well one can aim."""
    members = [bodies[end] for each in joints for end in (each.a, each.b) if end in bodies]
    points = [*(each.point for each in joints), *(each.com for each in members)]
    middle = [sum(each) / len(points) for each in zip(*points, strict=True)]
    traces = [(b.inertia[0][0] + b.inertia[1][1] + b.inertia[2][2], b.mass) for b in members]
    gyrations = (sqrt(abs(trace) / (2.0 * mass)) for trace, mass in traces if mass)
    return 2.0 * max([*(dist(each, middle) for each in points), *gyrations])


def tilts_of(joints: list[Joint], bodies: Mapping[str, Body], size: float) -> dict[str, float]:
    """A bone's axes come from its two ends, so those of a short one are the least certain."""
    tilts = {}
    for index, joint in enumerate(joints):
        neighbours = (joints[index - 1], joints[(index + 1) % len(joints)])
        levers = [dist(each.point, joint.point) for each in neighbours]
        if joint.b in bodies:
            levers.append(2.0 * dist(bodies[joint.b].com, joint.point))
        tilts[joint.name] = min(max(SLOP * size / (min(levers) + 1e-300), LEAST_TILT), MOST_TILT)
    return tilts


def is_drawn_apart(joint: Joint, size: float) -> bool:
    """The rest pose then says nothing of the shape that its loop will have."""
    is_tilted = joint.axis_b and unit(joint.axis_b) @ unit(joint.axis) < cos(MOST_TILT)
    return bool(is_tilted or dist(joint.point_b or joint.point, joint.point) > SLOP * size)


def planar(drawing: Drawing, size: float) -> Relations:
    """Axes that are nearly parallel, and slides and curves that lie nearly across hinges."""
    joints = drawing.joints
    slots = [(name, which) for name, joint in joints.items() for which in _axes(joint)]
    groups = list(_near_parallel(drawing, slots))
    slides = [
        g for g in groups if all(joints[n].type in ("prismatic", "cylindrical") for n, _ in g)
    ]
    curves = [each for each in joints.values() if each.type == "curve"]
    parallel = tuple(g for g in groups if len(g) > 1)
    if not (slides or curves):
        return Relations(parallel)
    square, flat = [], []
    for hinges in (each for each in groups if each not in slides):
        normal = drawing.common_axis(hinges)
        square += [
            (each[0], hinges[0])
            for each in slides
            if abs(drawing.common_axis(each) @ normal) < np.sin(drawing.tilts[each[0][0]])
        ]
        flat += [
            (each.name, hinges[0]) for each in curves if np.ptp(each.curve @ normal) < SLOP * size
        ]
    return Relations(parallel, tuple(square), tuple(flat))


def coaxial(drawing: Drawing, size: float) -> Relations:
    """Hinges and balls that are nearly on another hinge's line, as those of a door are."""
    joints, found = drawing.joints, []
    axes = {name: unit(joint.axis).tolist() for name, joint in joints.items()}
    for pair in combinations(joints.values(), 2) if len(joints) <= 8 else ():
        hinge, other = pair if pair[0].type in HINGES else pair[::-1]
        if hinge.type not in HINGES or other.type not in (*HINGES, "spherical"):
            continue
        axis = axes[hinge.name]
        along = abs(sum(map(mul, axis, map(sub, other.point, hinge.point))))
        tilt = drawing.tilts[hinge.name] + drawing.tilts[other.name]
        alignment = abs(sum(map(mul, axis, axes[other.name])))
        is_parallel = other.type == "spherical" or alignment > cos(tilt)
        reach = SLOP * size + sin(LEAST_TILT) * along
        if is_parallel and dist(other.point, hinge.point) < hypot(along, reach):
            found.append((hinge.name, other.name))
    return Relations(coaxial=tuple(found))


def spherical(drawing: Drawing, size: float) -> Relations:
    joints = {name: joint for name, joint in drawing.joints.items() if joint.type != "fixed"}
    if len(joints) < 3 or any(
        each.type not in ("revolute", "spherical", "universal") for each in joints.values()
    ):
        return Relations()
    hinges = [(name, "axis") for name, each in joints.items() if each.type == "revolute"]
    if len(hinges) == len(joints) and drawing.has_alike(hinges):  # parallel lines meet nowhere
        return Relations()
    centre = drawing.centre(list(joints))
    for name, joint in joints.items():
        arm = joint.point - centre
        if joint.type == "revolute":
            miss = np.linalg.norm(cross(unit(joint.axis), arm))
            reach = max(SLOP * size, np.sin(drawing.tilts[name]) * np.linalg.norm(arm))
        else:
            miss, reach = np.linalg.norm(arm), SLOP * size
        if miss > reach or np.linalg.norm(arm) > 3.0 * size:
            return Relations()
    return Relations(concentric=(tuple(joints),))


def parallelogram(drawing: Drawing, loop: Loop, size: float) -> Relations:
    """For a loop whose hinges are already parallel."""
    corners: list[Slot] = []
    for name, sense in loop:
        kind = drawing.joints[name].type
        if kind == "distance":
            corners += [(name, "point"), (name, "point2")][::sense]
        elif kind in ("revolute", "cylindrical", "spherical", "universal"):
            corners.append((name, "point"))
        elif kind != "fixed":
            return Relations()
    hinges = [(name, "axis") for name, _ in loop if drawing.joints[name].type in HINGES]
    if len(corners) != 4 or len(hinges) < 2:
        return Relations()
    normal = drawing.at(hinges[0])
    if any(hypot(*cross(normal, drawing.at(each))) > 1e-5 for each in hinges):
        return Relations()
    sides = sides_of(np.array([drawing.at(each) for each in corners]), normal)
    lengths = np.linalg.norm(sides, axis=1)
    allowed = min(UNEVEN * size, LOPSIDED * lengths.min())
    is_crossed = np.linalg.norm(sides[0] + sides[2]) > 2.0 * allowed
    if is_crossed or np.abs(lengths[:2] - lengths[2:]).max() > allowed:
        return Relations()
    return Relations(parallelograms=((hinges[0], tuple(corners)),))


def sides_of(corners: np.ndarray, normal: np.ndarray) -> np.ndarray:
    """As seen along the normal, and turned by a right angle."""
    return np.cross(corners - np.roll(corners, 1, axis=0), normal)


def _axes(joint: Joint) -> tuple[str, ...]:
    if joint.type == "universal":
        return "axis", "axis2"
    return ("axis",) if joint.type in (*HINGES, "prismatic", "planar") else ()


def _near_parallel(drawing: Drawing, slots: list[Slot]) -> Iterator[tuple[Slot, ...]]:
    slots = sorted(slots, key=lambda slot: (drawing.tilts[slot[0]], slot))
    if drawing.has_alike(slots):
        yield tuple(slots)
        return
    while slots:
        axes = np.array([drawing.at(slot) for slot in slots])
        tilts = np.array([drawing.tilts[name] for name, _ in slots])
        near = np.abs(axes @ axes[0]) > np.cos(tilts + tilts[0])
        common = drawing.common_axis([slot for slot, each in zip(slots, near, strict=True) if each])
        near &= np.abs(axes @ common) > np.cos(tilts)
        group = tuple(slot for slot, each in zip(slots, near, strict=True) if each) or (slots[0],)
        yield group
        slots = [slot for slot, each in zip(slots, near, strict=True) if not each][not near.any() :]
