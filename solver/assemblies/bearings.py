"""Ball and roller bearings: a ring of like parts, with one race inside it and one outside."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..geometry.fitting import fit_round, principal_axes, upright
from ..geometry.mesh import components
from .fits import Fit, Hold
from .links import Link
from .shapes import Line, Shape
from .survey import Survey

FEWEST = 5
RACE = 4.5  # the size of a bare race, at most, over the radius at which the balls run
SPACING = 5.0  # diameters between neighbours, at most


def find_bearings(survey: Survey) -> None:
    pinned = {part for fit in survey.fits if fit.has_pin for part in (fit.a, fit.b)}
    alike = defaultdict(list)
    for part, shape in enumerate(survey.shapes):
        if part not in pinned and (radius := _rolling_radius(shape)):
            alike[len(shape.mesh.triangles), f"{radius:.1e}"].append((part, radius))
    beside = defaultdict(list)
    for a, b in survey.touches:
        beside[a].append(b)
        beside[b].append(a)
    for members in (each for each in alike.values() if len(each) >= FEWEST):
        parts, radius = [part for part, _ in members], members[0][1]
        for ring, line in _rings(parts, np.array([survey.shapes[p].centre for p in parts]), radius):
            _between_races(survey, ring, line, radius, beside)


def with_idle_races_held(survey: Survey, links: list[Link]) -> list[Link]:
    """A race that has come to carry nothing would only add a freedom."""
    races = {frozenset((fit.a, fit.b)): fit for fit in survey.fits if fit.hold == Hold.BEARING}

    def is_idle(link: Link) -> bool:
        if link.type != "revolute" or not (fit := races.get(frozenset((link.a, link.b)))):
            return False
        groups = (survey.members[survey.group(each)] for each in (link.a, link.b))
        return any(max(survey.shapes[p].size for p in each) < RACE * fit.radius for each in groups)

    reason = "This bearing carries nothing"
    return [replace(each, type="fixed", reason=reason) if is_idle(each) else each for each in links]


def _rolling_radius(shape: Shape) -> float:
    distances = np.linalg.norm(shape.mesh.vertices - shape.centre, axis=1)
    if (
        distances.std() < 0.04 * distances.mean()
        and np.ptp(shape.box, axis=0).min() > 1.8 * distances.mean()
    ):
        return float(distances.mean())
    sides = (c for c in shape.cylinders if c.kind == "cylinder" and c.is_whole)
    return next(
        (c.radius for c in sides if 2.0 * np.pi * c.radius * c.length > 0.45 * shape.area), 0.0
    )


def _rings(
    parts: list[int], centres: np.ndarray, radius: float
) -> Iterator[tuple[list[int], Line]]:
    distances = np.linalg.norm(centres[:, None] - centres, axis=2) + np.diag([np.inf] * len(parts))
    reach = np.minimum(1.3 * np.sort(distances, axis=1)[:, :1], 2.0 * SPACING * radius)
    labels = components(len(parts), np.argwhere(distances <= reach))
    for label in np.unique(labels):
        own = centres[labels == label]
        if len(own) < FEWEST:
            continue
        spreads, axes = principal_axes(own - own.mean(axis=0))
        centre, around, miss = fit_round(own @ axes[1:].T)
        if miss < 0.03 and spreads[0] < 0.3 * radius and spreads[1] > 0.5 * around:
            point = centre @ axes[1:] + axes[0] * (own.mean(axis=0) @ axes[0])
            yield np.array(parts)[labels == label].tolist(), Line(point, upright(axes[0]), around)


def _passes_through(survey: Survey, fit: Fit, outer: int, line: Line) -> bool:
    """A shaft may seem to fit the outer race, with the rest of the bearing between them."""
    is_outer = survey.group(fit.b) == survey.group(outer) != survey.group(fit.a)
    is_level = bool(abs(line.heights(fit.point)) < line.radius)
    return fit.has_pin and is_outer and is_level and 0.8 < fit.radius / line.radius < 1.7


def _between_races(
    survey: Survey, ring: list[int], line: Line, radius: float, beside: dict[int, list[int]]
) -> None:
    """The races are the parts that come nearest to the balls on the inside and on the outside."""
    inner: dict[int, int] = defaultdict(int)
    outer: dict[int, int] = defaultdict(int)
    for ball in ring:
        for other in (each for each in beside[ball] if each not in ring):
            offsets = (np.abs(line.around(survey.touch(ball, other).near)) - line.radius) / radius
            inner[other] += int(np.sum(offsets < -0.75))
            outer[other] += int(np.sum(offsets > 0.75))
    a = max(inner, key=lambda each: inner[each] - outer[each], default=-1)
    b = max(outer, key=lambda each: outer[each] - inner[each], default=-1)
    if a == b or not (inner[a] and outer[b]):
        return
    survey.fits.append(Fit(line.point, line.axis, line.radius, a, b, Hold.BEARING, 2.0 * radius))
    survey.keep_apart(a, b)
    for piece in inner:  # a race may be a surface apart from its ring
        reach = survey.shapes[piece].reaches(line).max()
        if reach < line.radius + 3.0 * radius:
            survey.fix(a if reach < line.radius else b, piece, "It is part of a bearing")
    survey.fits[:] = [
        each
        for each in survey.fits
        if {each.a, each.b}.isdisjoint(ring) and not _passes_through(survey, each, b, line)
    ]
    for ball in ring:
        survey.fix(b, ball, "It rolls in a bearing")
        for other in (each for each in beside[ball] if each in (a, b)):
            survey.forget(ball, other)
