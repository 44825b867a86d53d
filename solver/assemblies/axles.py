"""Sorts the parts along each axis into those that turn together, with a hinge between each two."""

from collections import defaultdict
from enum import IntEnum

import numpy as np

from ..geometry.mesh import components
from .fits import Fit, Hold
from .links import MOVING, Link
from .survey import SLIM, Survey

SEGMENT = 0.3  # of its neighbour's size
HINGES = {
    Hold.ENDS: "Their round ends meet, but no pin joins them",
    Hold.HOLES: "Their holes are in line, but no pin is modelled",
    Hold.BEARING: "A bearing joins them",
    Hold.LOOSE: "A pin turns in a hole",
    Hold.TIGHT: "A pin turns in a hole",
}


class Role(IntEnum):
    RIDER = 0  # a pin, a nut, a bush or the like, whose turning would mean nothing
    WHEEL = 1
    LINK = 2


def join_axles(survey: Survey) -> None:
    lines = _lines([fit for fit in survey.fits if survey.group(fit.a) != survey.group(fit.b)])
    on_lines = defaultdict(set)
    radii: list[dict[int, Fit]] = []
    for index, fits in enumerate(lines):
        radii.append({})
        for fit in sorted(fits, key=lambda each: (each.hold > Hold.ENDS, each.radius)):
            for group in map(survey.group, (fit.a, fit.b)):
                on_lines[group].add(index)
                radii[-1][group] = fit
    reaches = {
        (g, n): survey.reaches(g, fit) for n, own in enumerate(radii) for g, fit in own.items()
    }
    slim = {(g, n) for (g, n), each in reaches.items() if each.max() < SLIM * radii[n][g].radius}
    slim -= {(g, n) for g, n in slim if _is_segment(survey, g, radii[n][g])}
    minor = {group for group, own in on_lines.items() if len(own) == 1 and (group, *own) in slim}
    linked = {survey.group(each.b) for each in survey.links if each.type != "fixed"}
    linked |= {survey.group(each.a) for each in survey.links if each.type == "spherical"}
    rotors = set(map(survey.group, survey.rotors))

    def role(group: int, index: int) -> Role:
        partners = (
            other for n in on_lines[group] - {index} for other in radii[n] if other != group
        )
        if any(other not in minor for other in partners):
            return Role.LINK
        if group in rotors:
            return Role.WHEEL
        if group in linked:
            return Role.LINK
        if (group, index) in slim:
            return Role.RIDER
        fit, reach = radii[index][group], reaches[group, index]
        is_housed = (
            survey.group(fit.a) == group
            and fit.hold == Hold.TIGHT
            and fit.radius > 0.7 * reach.max()
        )
        if fit.hold == Hold.ENDS:
            return Role.LINK
        return Role.WHEEL if survey.is_round(group, fit) and not is_housed else Role.LINK

    roles = [{group: role(group, index) for group in own} for index, own in enumerate(radii)]
    for fits, own in zip(lines, roles, strict=True):
        _join_along(survey, sorted(fits, key=lambda each: each.strength, reverse=True), own)


def _is_segment(survey: Survey, group: int, fit: Fit) -> bool:
    """A round end of a robot's arm is slim, but it is no cap, washer or foot."""
    own, other = (fit.a, fit.b) if survey.group(fit.a) == group else (fit.b, fit.a)
    length = np.ptp(fit.heights(survey.shapes[own].mesh.vertices))
    is_large = survey.shapes[own].size > SEGMENT * survey.shapes[other].size
    return bool(fit.hold == Hold.ENDS and is_large and length > 0.5 * fit.radius)


def _lines(fits: list[Fit]) -> list[list[Fit]]:
    """Fits that are on one axis, and that share parts."""
    by_part = defaultdict(list)
    for index, fit in enumerate(fits):
        by_part[fit.a].append(index)
        by_part[fit.b].append(index)
    ties = [np.zeros((0, 2), dtype=int)]
    for listed in by_part.values():
        own = np.array(listed)
        while len(own) > 1:
            first, points = fits[own[0]], np.array([fits[each].point for each in own])
            near = own[np.abs(first.around(points)) < max(fits[each].radius for each in own)]
            same = [each for each in near if each == own[0] or first.holds(fits[each])]
            ties.append(np.array([(own[0], each) for each in same]))
            own = np.setdiff1d(own, same)
    lines = defaultdict(list)
    for fit, label in zip(fits, components(len(fits), np.concatenate(ties)).tolist(), strict=True):
        lines[label].append(fit)
    return list(lines.values())


def _join_along(survey: Survey, fits: list[Fit], first_roles: dict[int, Role]) -> None:
    """The fits come strongest first."""

    def roles() -> dict[int, Role]:
        return {
            survey.group(g): each for g, each in sorted(first_roles.items(), key=lambda e: e[1])
        }

    for fit in fits:
        now = roles()
        lesser, greater = sorted(now[survey.group(each)] for each in (fit.a, fit.b))
        if lesser == Role.RIDER:
            survey.fix(fit.a, fit.b, "It is a pin, a nut, a bush or the like", fit)
        elif greater == Role.WHEEL and _is_on_shaft(survey, fit):
            survey.fix(fit.a, fit.b, "They are on one shaft", fit)

    # A wheel on a shaft that turns in its own bearings is meant to turn with it.
    for fit in (each for each in fits if each.has_pin):
        now, shaft, wheel = roles(), survey.group(fit.a), survey.group(fit.b)
        holders = {
            survey.group(e.b) for e in fits if e.hold >= Hold.BEARING and survey.group(e.a) == shaft
        }
        is_carried = all(
            {survey.group(e.a), survey.group(e.b)} <= {shaft, wheel}
            for e in fits
            if e.has_pin and wheel in map(survey.group, (e.a, e.b))
        )
        if (
            now[wheel] == Role.WHEEL
            and is_carried
            and any(now[each] == Role.LINK for each in holders - {shaft})
        ):
            survey.fix(fit.a, fit.b, "It sits on a shaft that turns", fit, fit.hold != Hold.TIGHT)

    now = roles()
    survey.rotors |= {group for group, each in now.items() if each == Role.WHEEL}
    for fit in (each for each in fits if each.hold == Hold.BEARING):
        races = [survey.group(fit.a), survey.group(fit.b)]
        if all(now[each] == Role.RIDER for each in races):
            survey.rotors.add(max(races, key=survey.area))
    reached = {group: {group} for group in now}
    jointed = {
        frozenset(map(survey.group, (each.a, each.b)))
        for each in survey.links
        if each.type in MOVING
    }
    for fit in sorted(fits, key=lambda each: each.hold != Hold.BEARING):
        a, b = survey.group(fit.a), survey.group(fit.b)
        if b not in reached[a]:
            both = reached[a] | reached[b]
            reached |= dict.fromkeys(both, both)
            if frozenset((a, b)) not in jointed:
                point = _middle(
                    [e for e in fits if {e.a, e.b} == {fit.a, fit.b} and e.hold == fit.hold]
                )
                survey.add(
                    Link(
                        "revolute",
                        fit.a,
                        fit.b,
                        point,
                        fit.axis,
                        HINGES[fit.hold],
                        fit.hold < Hold.BEARING,
                    )
                )


def _is_on_shaft(survey: Survey, fit: Fit) -> bool:
    """And not an armature in its air gap."""
    return fit.hold == Hold.TIGHT or (
        fit.has_pin and survey.shapes[fit.b].reaches(fit).max() > 2.0 * fit.radius
    )


def _middle(fits: list[Fit]) -> np.ndarray:
    heights = [
        fits[0].heights(each.point) + side * each.span for each in fits for side in (-0.5, 0.5)
    ]
    return np.asarray(fits[0].point + fits[0].axis * 0.5 * (min(heights) + max(heights)))
