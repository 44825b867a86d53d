"""Axes that two parts share: a pin in a hole, holes in line, or round ends that meet."""

from collections import defaultdict
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from ..geometry.fitting import across, fit_round, upright
from ..geometry.mesh import dots, unit
from .faces import round_face, shared_boss
from .shapes import OFFSET, TILT, Line, Shape
from .touches import Touch

# A pin's radius over its hole's. A screw is drawn larger than the hole that is tapped for it.
LOOSEST, TIGHT, THREADED, TIGHTEST = 0.8, 0.995, 1.05, 1.3
OVERLAP = 0.1  # along the axis, as a share of the shorter of the two
APART = 0.25  # radii between two ends that count as meeting
SLEEVE = 1.6  # a bore over its shaft, at most
PROTRUDING = 2.0  # radii
FEWEST_POINTS = 15


class Hold(IntEnum):
    """How firmly a fit ties its parts."""

    ENDS = 0
    HOLES = 1
    BEARING = 2
    LOOSE = 3
    TIGHT = 4


@dataclass(frozen=True, eq=False)
class Fit(Line):
    """Its point is the middle of the parts' contact. With a pin, that is on `a`."""

    a: int
    b: int
    hold: Hold
    span: float = 0.0
    room: tuple[float, float] = (0.0, 0.0)  # of the hole beyond each end of the pin

    @property
    def has_pin(self) -> bool:
        return self.hold >= Hold.LOOSE

    @property
    def strength(self) -> tuple[int, float]:
        return self.hold, self.span * self.radius

    @property
    def is_threaded_on(self) -> bool:
        """The pin goes on well beyond both ends of the hole."""
        return self.has_pin and max(self.room) < -PROTRUDING * self.radius


def fits_between(a: int, b: int, first: Shape, second: Shape, touch: Touch) -> list[Fit]:
    found = _from_cylinders(a, b, first, second)
    if len(touch.points) >= FEWEST_POINTS and not any(each.has_pin for each in found):
        found += _from_touch(
            a, b, touch, [each.axis for each in (*first.own_axes, *second.own_axes)]
        )
    if not any(each.has_pin for each in found):
        found += _from_axes(a, b, first, second) or _from_axes(b, a, second, first)
    if not found and (
        face := round_face(first, second, touch) or shared_boss(first, second, touch)
    ):
        found.append(Fit(face.point, face.axis, face.radius, a, b, Hold.ENDS))
    return found


def _from_axes(a: int, b: int, shaft: Shape, hub: Shape) -> list[Fit]:
    """A round hub on a shaft, with splines between them or a sleeve that is not modelled."""
    for line in (own for own in hub.own_axes if any(own.holds(each) for each in shaft.own_axes)):
        inner, outer = (line.heights(each.mesh.vertices) for each in (shaft, hub))
        bore = float(np.abs(line.around(hub.mesh.vertices)).min())
        if not (inner.min() < outer.min() and outer.max() < inner.max()):
            continue
        middle = 0.5 * (outer.min() + outer.max())
        if (
            bore / SLEEVE
            < np.abs(shaft.section(line, middle)[0]).max(initial=0.0)
            < TIGHTEST * bore
        ):
            point = line.point + line.axis * middle
            return [Fit(point, line.axis, bore, a, b, Hold.LOOSE, float(np.ptp(outer)))]
    return []


def _from_cylinders(a: int, b: int, first: Shape, second: Shape) -> list[Fit]:
    if not (first.cylinders and second.cylinders):
        return []
    (p, u, r, length, _, _), (q, v, s, other_length, _, _) = first.columns, second.columns
    apart, larger = q - p[:, None], np.maximum(r[:, None], s)
    along = dots(apart, u[:, None])
    is_near = (1.0 - (u @ v.T) ** 2 < TILT**2) & (np.minimum(r[:, None], s) > 0.6 * larger)
    is_near &= dots(apart, apart) - along**2 < (OFFSET * larger) ** 2
    is_near &= np.abs(along) - 0.5 * (length[:, None] + other_length) < APART * larger
    found = []
    for row, column in np.argwhere(is_near).tolist():
        pin, hole, ends = first.cylinders[row], second.cylinders[column], (a, b)
        if pin.kind == "hole":
            pin, hole, ends = hole, pin, (b, a)
        middle, ratio = (pin.point - hole.point) @ hole.axis, pin.radius / hole.radius
        low, high = middle - 0.5 * pin.length, middle + 0.5 * pin.length
        room = (low + 0.5 * hole.length, 0.5 * hole.length - high)
        low, high = max(low, -0.5 * hole.length), min(high, 0.5 * hole.length)
        is_within = high - low > OVERLAP * min(pin.length, hole.length)
        are_whole = pin.is_whole and hole.is_whole
        if pin.kind != hole.kind and is_within:
            if not (
                LOOSEST < ratio < (TIGHTEST if are_whole else THREADED)
                and (pin.is_whole or hole.is_whole)
            ):
                continue
            hold = Hold.TIGHT if ratio > TIGHT else Hold.LOOSE
        elif pin.kind == hole.kind == "hole" and (are_whole != is_within):
            hold = Hold.HOLES  # in line, or the two halves of one
        elif are_whole and not is_within and LOOSEST < ratio < 1.0 / LOOSEST:
            hold = Hold.ENDS
        else:
            continue
        point = hole.point + hole.axis * 0.5 * (low + high)
        found.append(Fit(point, hole.axis, hole.radius, *ends, hold, max(high - low, 0.0), room))
    return found


def _from_touch(a: int, b: int, touch: Touch, axes: list[np.ndarray]) -> list[Fit]:
    """Where a mesh is too ragged for its cylinder to be found, the touch may still be round."""
    for axis in (*axes, np.linalg.eigh(touch.normals.T @ touch.normals)[1][:, 0]):
        is_side = np.abs(touch.normals @ axis) < 0.25
        points, normals, plane = touch.points[is_side], touch.normals[is_side], across(axis)
        if len(points) < FEWEST_POINTS or np.linalg.norm(normals.mean(axis=0)) > 0.5:
            continue
        centre, radius, miss = fit_round(points @ plane.T)
        outwards = dots(unit(points @ plane.T - centre), normals @ plane.T)
        if miss < 0.03 and abs(outwards.mean()) > 0.96:
            heights = points @ axis
            point = centre @ plane + axis * 0.5 * (heights.min() + heights.max())
            ends = (a, b) if outwards.mean() > 0 else (b, a)
            return [Fit(point, upright(axis), radius, *ends, Hold.LOOSE, float(np.ptp(heights)))]
    return []


def without_shoulders(fits: list[Fit]) -> list[Fit]:
    """The round end of a part that has a pin or a hole on that axis is only its shoulder."""
    pinned = defaultdict(list)
    for fit in (each for each in fits if each.has_pin):
        pinned[fit.a].append(fit)
        pinned[fit.b].append(fit)

    def is_shoulder(end: Fit) -> bool:
        near = (
            each for each in (*pinned[end.a], *pinned[end.b]) if abs(each.axis @ end.axis) > 0.99
        )
        return any(abs(end.around(each.point)) < 0.3 * end.radius for each in near)

    return [each for each in fits if each.hold != Hold.ENDS or not is_shoulder(each)]


def distinct(lines: list[Fit]) -> list[list[Fit]]:
    """Grouped by their axes, with the strongest of each group first."""
    groups: list[list[Fit]] = []
    for each in sorted(lines, key=lambda fit: fit.strength, reverse=True):
        if group := next((own for own in groups if own[0].holds(each)), None):
            group.append(each)
        else:
            groups.append([each])
    return groups
