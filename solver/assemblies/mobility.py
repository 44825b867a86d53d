"""What the proposed joints let an assembly do, and what that says about them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from ..geometry.mesh import components
from ..mechanism.straightening.loops import FREEDOMS, Loop, equations, short_loops
from ..multibody.coordinates import JointType
from ..multibody.joints import Joint
from ..spatial.frames import as_vector
from .links import GEARS, Link

SLACK = 2e-3  # meshes give axes to no better than this


def rigid_groups(links: Sequence[Link], count: int) -> list[int]:
    """For each part, the lowest that it is fixed to."""
    fixed = [(each.a, each.b) for each in links if each.type == "fixed"]
    return list(components(count, np.array(fixed, dtype=int).reshape(-1, 2)).tolist())


class Mobility:
    """Of links between `count` parts. Its joints are named by their places among the links."""

    def __init__(self, links: Sequence[Link], count: int) -> None:
        self.links = links
        self.groups = rigid_groups(links, count)
        self.joints: dict[str, Joint] = {}
        for index, each in enumerate(links):
            a, b = map(str, self.ends(each))
            if each.type in FREEDOMS and a != b:
                kind = cast(JointType, each.type)
                point, axis = as_vector(each.point), as_vector(each.axis)
                is_rod = kind == "distance" and each.sizes
                end = as_vector(each.point + each.sizes[0] * each.axis) if is_rod else None
                self.joints[str(index)] = Joint(str(index), kind, a, b, point, axis, point2=end)
        self.loops = short_loops(list(self.joints.values()))

    def ends(self, link: Link) -> tuple[int, int]:
        return self.groups[link.a], self.groups[link.b]

    def joint_of(self, part: int, ground: int) -> int:
        """The link in which a part's group moves: that nearest the ground, or -1 if it has none."""
        own = [int(n) for n, e in self.joints.items() if str(self.groups[part]) in (e.a, e.b)]
        if self.groups[part] == self.groups[ground]:
            return -1
        depths = self._depths(str(self.groups[ground]))
        return min(
            (n for n in own if self.links[n].type != "distance"),
            key=lambda n: sum(depths.get(str(e), np.inf) for e in self.ends(self.links[n])),
            default=-1,
        )

    def _depths(self, ground: str) -> dict[str, int]:
        depths, count = {ground: 0}, 0
        while count < (count := len(depths)):
            for each in self.joints.values():
                for near, far in ((each.a, each.b), (each.b, each.a)):
                    if near in depths:
                        depths.setdefault(far, depths[near] + 1)
        return depths

    def ways(
        self, loops: Sequence[Loop], joints: dict[str, Joint] | None = None
    ) -> dict[str, np.ndarray]:
        """For each joint of these loops: its rates, with a column for each way they can move."""
        joints = joints or self.joints
        names = list(dict.fromkeys(name for loop in loops for name, _ in loop))
        size = float(np.ptp([joints[name].point for name in names], axis=0).max()) or 1.0
        _, pivots, ways = np.linalg.svd(equations(loops, joints, size))
        counts = [sum(map(len, FREEDOMS[joints[name].type])) for name in names]
        rates = np.split(ways[int(np.sum(pivots > SLACK)) :].T, np.cumsum(counts)[:-1])
        return dict(zip(names, rates, strict=True))

    def freedoms(self) -> int:
        looped = self.ways(self.loops) if self.loops else {}
        free = sum(
            sum(map(len, FREEDOMS[j.type])) for name, j in self.joints.items() if name not in looped
        )
        tied = {frozenset(self.ends(each)) for each in self.links if each.type in GEARS}
        ways = next(iter(looped.values())).shape[1] if looped else 0
        return max(free + ways - sum(len(each) == 2 for each in tied), 0)


def with_loops_freed(links: list[Link], count: int, may_slide: set[Link]) -> list[Link]:
    """A pin that must slide for its loop to move does so. What cannot move at all is fixed."""
    links = list(links)
    mobility = Mobility(links, count)
    for loop in mobility.loops:
        if _moves(mobility.ways([loop])):
            continue
        for name in (name for name, _ in loop if links[int(name)] in may_slide):
            tried = mobility.joints | {name: replace(mobility.joints[name], type="prismatic")}
            if _moves(mobility.ways([loop], tried)):
                mobility.joints = tried
                links[int(name)] = replace(
                    links[int(name)], type="prismatic", reason="It slides in its bore"
                )
                break
    for loop in mobility.loops:
        ways = mobility.ways([loop])
        sliders = [mobility.joints[n] for n in ways if mobility.joints[n].type == "prismatic"]
        for name, rates in ways.items():
            link = links[int(name)]
            # At a dead centre a joint may be still for an instant, but this one is so for good.
            is_twist = link.type == "revolute" and any(
                abs(link.axis @ e.axis) > 0.999 for e in sliders
            )
            if not _moves(ways) or (is_twist and not _moves({name: rates})):
                links[int(name)] = replace(
                    link, type="fixed", reason="The joints around it hold it still"
                )
    return links


def with_gears_kept_in_mesh(links: list[Link], count: int) -> list[Link]:
    """Between the mountings of two gears, a ball joint or a doubtful hinge is only a fastening."""
    links = list(links)
    for gears in [each for each in links if each.type in GEARS]:
        mobility = Mobility([*links, replace(gears, type="spherical")], count)
        loops = ([int(name) for name, _ in loop] for loop in mobility.loops)
        way = min((each for each in loops if len(links) in each), key=len, default=[])
        for index in set(way) - {len(links)}:
            link = links[index]
            is_between = set(mobility.ends(link)).isdisjoint(mobility.ends(gears))
            if is_between and (link.is_doubtful or link.type == "spherical"):
                reason = "It could turn, but it holds gears in mesh"
                links[index] = replace(link, type="fixed", reason=reason, is_doubtful=True)
    return links


def _moves(ways: dict[str, np.ndarray]) -> bool:
    return any(np.abs(each).max(initial=0.0) > 10.0 * SLACK for each in ways.values())
