"""Gives every part that nothing holds yet a place, so that none falls away."""

from dataclasses import dataclass

import numpy as np

from ..geometry.mesh import components
from .links import GEARS, MOVING, Link
from .shapes import Line
from .survey import Survey

SWEEP = 1.15  # of a wheel's radius: what reaches farther does not ride on it


@dataclass
class _Islands:
    """Sets of parts that joints connect."""

    labels: np.ndarray

    def members(self, part: int) -> np.ndarray:
        return np.flatnonzero(self.labels == self.labels[part])

    def join(self, a: int, b: int) -> None:
        self.labels[self.labels == self.labels[b]] = self.labels[a]


def attach_loose(survey: Survey) -> None:
    joints = [(each.a, each.b) for each in survey.links if each.type in (*MOVING, "fixed")]
    islands = _Islands(components(len(survey.shapes), np.array(joints, dtype=int).reshape(-1, 2)))
    axles = _axles(survey)
    touching = sorted(survey.touches.items(), key=lambda each: (-each[1].area, -len(each[1].near)))
    for (a, b), _ in touching:
        if islands.labels[a] != islands.labels[b] and survey.shown_only.isdisjoint((a, b)):
            reason = "Nothing holds it, so it stays with what it touches"
            if _may_ride(survey, islands, axles, a, b) and survey.fix(a, b, reason):
                islands.join(a, b)
    _attach_by_distance(survey, islands, axles)


def _axles(survey: Survey) -> dict[int, Line]:
    """For a part of each group that is a wheel."""
    axles = {}
    for part in sorted(survey.rotors):
        hinges = (
            Line(each.point, each.axis, 0.0)
            for each in survey.links
            if each.type == "revolute" and survey.group(part) in map(survey.group, (each.a, each.b))
        )
        if line := next(iter([*survey.shapes[part].own_axes, *hinges]), None):
            axles[part] = line
    return axles


def _may_ride(survey: Survey, islands: _Islands, axles: dict[int, Line], a: int, b: int) -> bool:
    """A housing that brushes against a rotor is not part of it, nor is a rack part of its guide."""
    racks = {survey.group(each.b) for each in survey.links if each.type == "rack"}
    for own, other in ((a, b), (b, a)):
        line = next((axles[p] for p in axles if survey.group(p) == survey.group(own)), None)
        if line or survey.group(own) in racks:
            others = islands.members(other)
            if len(others) > len(survey.members[survey.group(other)]):
                return False
            reach = survey.reaches(other, line).max() if line else np.inf
            if not line or reach > SWEEP * survey.reaches(own, line).max():
                return False
    return True


def _attach_by_distance(survey: Survey, islands: _Islands, axles: dict[int, Line]) -> None:
    boxes = np.array([each.box for each in survey.shapes])
    sizes = np.array([each.size for each in survey.shapes])
    is_part = ~np.isin(np.arange(len(sizes)), list(survey.shown_only))
    racks = {survey.group(each.b): each for each in survey.links if each.type == "rack"}
    turning = {survey.group(part): line for part, line in axles.items()}
    is_still = is_part & np.array(
        [survey.group(p) not in {*turning, *racks} for p in range(len(sizes))]
    )
    main = int(np.argmax(sizes * is_part * (1.0 + 1e3 * is_still)))
    for part in np.lexsort((-sizes, ~is_still)).tolist():
        if not is_part[part] or islands.labels[part] == islands.labels[main]:
            continue
        hosts = np.flatnonzero(
            (islands.labels == islands.labels[main]) & (is_still | ~is_still[main])
        )
        gaps = np.maximum(boxes[hosts, 0] - boxes[part, 1], boxes[part, 0] - boxes[hosts, 1]).max(
            axis=1
        )
        host = int(hosts[np.argmin(np.maximum(gaps, 0.0) - 1e-3 * sizes[hosts])])
        group, centre = survey.group(part), survey.shapes[part].centre
        if is_still[part]:
            survey.fix(
                host, part, "It touches nothing, so it stays with the nearest part", None, True
            )
        elif group in racks:
            survey.add(
                Link(
                    "prismatic",
                    host,
                    part,
                    centre,
                    racks[group].axis,
                    "No guide is modelled for this rack",
                    True,
                )
            )
        else:
            line = turning[group]
            point = line.point + line.axis * line.heights(centre)
            survey.add(
                Link(
                    "revolute", host, part, point, line.axis, "No bearing is modelled for it", True
                )
            )
        islands.join(host, part)


def needed_links(survey: Survey) -> list[Link]:
    """One joint between two groups, and no mesh of gears that have turned out to have no joint."""

    def ends(link: Link) -> frozenset[int]:
        return frozenset(map(survey.group, (link.a, link.b)))

    joints = {ends(each): each for each in reversed(survey.links) if each.type in MOVING}
    jointed = frozenset().union(*joints)
    return [
        each
        for each in survey.links
        if each.type not in MOVING or joints[ends(each)] is each
        if each.type not in GEARS or ends(each) <= jointed
    ]
