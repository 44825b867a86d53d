"""The short loops of a mechanism's joints, and how many equations they amount to."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from ...multibody.joints import Joint, joint_frames
from ...spatial.frames import axes_along, cross

Loop = tuple[tuple[str, int], ...]  # its joints in turn, with 1 if it passes from `a` to `b`
Ways = Mapping[str, list[tuple[str, int, str]]]  # from a body: a joint, the sense, the next body

EXACT = 2e-6  # of a radian or the size: rounding, which the solver takes in its stride
HINGES = ("revolute", "cylindrical", "screw")
# The axes of its frame that each type turns about, and those that it slides along.
FREEDOMS: dict[str, tuple[tuple[int, ...], tuple[int, ...]]] = {
    "fixed": ((), ()),
    "revolute": ((2,), ()),
    "prismatic": ((), (2,)),
    "cylindrical": ((2,), (2,)),
    "screw": ((2,), ()),
    "universal": ((2, 0), ()),
    "spherical": ((0, 1, 2), ()),
    "planar": ((2,), (0, 1)),
    "distance": ((0, 1, 2), (0, 1)),
    "curve": ((0, 1, 2), (2,)),
}


def short_loops(joints: Sequence[Joint]) -> list[Loop]:
    """Enough of them to make up any other, and the shortest through each joint."""
    ordered = sorted((each for each in joints if each.type in FREEDOMS), key=lambda each: each.name)
    ways: dict[str, list[tuple[str, int, str]]] = defaultdict(list)
    leaders: dict[str, str] = {}
    found: dict[frozenset[str], Loop] = {}

    def leader(body: str) -> str:
        while (above := leaders.get(body, body)) != body:
            leaders[body] = leaders.get(above, above)
            body = leaders[body]
        return body

    def close(joint: Joint) -> None:
        loop = ((joint.name, 1), *_way(ways, joint.b, joint.a, joint.name))
        found.setdefault(frozenset(name for name, _ in loop), loop)

    for joint in ordered:
        if leader(joint.a) == leader(joint.b):
            close(joint)
        leaders[leader(joint.a)] = leader(joint.b)
        ways[joint.a].append((joint.name, 1, joint.b))
        ways[joint.b].append((joint.name, -1, joint.a))
    looped = frozenset().union(*found)
    for joint in ordered if len(found) > 1 else ():
        # Joints in a row share their loops, so those at the forks are enough.
        if joint.name in looped and max(len(ways[joint.a]), len(ways[joint.b])) > 2:
            close(joint)
    return list(found.values())


def _way(ways: Ways, start: str, end: str, without: str) -> list[tuple[str, int]]:
    came = {start: ("", 0, start)}
    waiting = [start]
    for body in waiting:
        for name, sense, other in ways[body]:
            if name != without and other not in came:
                came[other] = (name, sense, body)
                waiting.append(other)
        if end in came:
            break
    way = []
    while end != start:
        name, sense, end = came[end]
        way.append((name, sense))
    return way[::-1]


def equations(loops: Sequence[Loop], joints: Mapping[str, Joint], size: float) -> np.ndarray:
    """In the rest pose: six rows for each loop, and a column for each freedom of its joints."""
    names = list(dict.fromkeys(name for loop in loops for name, _ in loop))
    origin = np.array(joints[names[0]].point)
    twists = {name: _twists(joints[name], origin, size) for name in names}
    rows = [
        np.vstack([twists[name] * senses.get(name, 0) for name in names]).T
        for senses in map(dict, loops)
    ]
    return np.vstack(rows)


def is_linkage(loop: Loop, joints: Mapping[str, Joint], size: float) -> bool:
    """Whether it moves as one: by more than a part's sliding or spinning between two joints."""
    _, values, directions = np.linalg.svd(equations([loop], joints, size))
    is_moving = iter(np.linalg.norm(directions[np.sum(values > EXACT) :], axis=0) > EXACT)
    moving, has_turning_hinge = 0, False
    for name, _ in loop:
        turns, slides = ([next(is_moving) for _ in each] for each in FREEDOMS[joints[name].type])
        moving += any(turns + slides)
        has_turning_hinge |= joints[name].type in HINGES and turns[0]
    return moving > 2 and has_turning_hinge


def _twists(joint: Joint, origin: np.ndarray, size: float) -> np.ndarray:
    """A row for each freedom: the turn, and the speed at `origin`."""
    axes = joint_frames(joint)[0][:3, :3]
    if joint.type == "distance" and joint.point2:
        axes = axes_along(np.subtract(joint.point2, joint.point))
    if joint.type == "curve":
        points = np.array(joint.curve)
        nearest = np.argsort(np.linalg.norm(points - joint.point, axis=1))
        chords = points[nearest] - points[nearest[0]]
        axes = axes_along(chords[chords.any(axis=1).argmax()])
    arm = (joint.point - origin) / size
    lead = joint.pitch / (2.0 * np.pi * size) if joint.type == "screw" else 0.0
    turns, slides = ([axes[:, index] for index in each] for each in FREEDOMS[joint.type])
    rows = [[*axis, *(cross(arm, axis) + lead * axis)] for axis in turns]
    return np.array([*rows, *([0.0, 0.0, 0.0, *axis] for axis in slides)]).reshape(-1, 6)
