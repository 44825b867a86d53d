"""What slides because a cam pushes it, or a coil holds it."""

from collections import defaultdict

import numpy as np

from ..geometry.mesh import dots, unit
from .fits import Fit, distinct
from .links import Link
from .shapes import Line, Shape
from .survey import Survey

LEAST_LIFT, MOST_LIFT = 1.08, 2.5  # a lobe's longest radius over its shortest
FEWEST_TURNS = 2.0


def find_followers(survey: Survey, neighbours: np.ndarray) -> None:
    own, around = defaultdict(list), defaultdict(list)
    for fit in (each for each in survey.fits if each.has_pin):
        own[fit.a].append(fit)
        own[fit.b].append(fit)
    for a, b in neighbours.tolist():
        around[a].append(b)
        around[b].append(a)
    for stem, fits in own.items():
        guides = [each for each in fits if each.a == stem and each.span > 2.0 * each.radius]
        if not guides or len(distinct(fits)) > 1:
            continue
        guide = max(guides, key=lambda each: each.span)
        others = [each for each in around[stem] if each not in survey.shown_only]
        cams = [each for each in others if _pushes(survey, each, own.get(each, []), stem, guide)]
        spring = _spring(survey, guide, [each for each in others if each not in own])
        if cams or spring:
            reason = "A cam pushes it along its guide" if cams else "A coil holds it in its guide"
            survey.add(Link("prismatic", guide.b, stem, guide.point, guide.axis, reason))
        for cam in cams[:1]:
            place = np.median(survey.touch(cam, stem).near, axis=0)
            inwards = guide.axis * np.sign(guide.heights(place))
            survey.add(
                Link(
                    "contact",
                    cam,
                    stem,
                    place,
                    inwards,
                    "A cam and its follower",
                    sizes=_nose(survey.shapes[stem], Line(guide.point, inwards, guide.radius)),
                )
            )
            survey.rotors.add(cam)
            survey.forget(cam, stem)
            if not spring:
                reason = "No spring is modelled, so a light one holds it on its cam"
                survey.add(Link("spring", guide.b, stem, guide.point, inwards, reason, True))
        if spring:
            survey.add(spring)
            survey.shown_only.update(spring.coil)
            _hold_retainers(survey, spring, [each for each in others if each not in spring.coil])
    survey.fits[:] = [
        each for each in survey.fits if survey.shown_only.isdisjoint((each.a, each.b))
    ]


def _hold_retainers(survey: Survey, spring: Link, parts: list[int]) -> None:
    line = Line(spring.point, spring.axis, 0.0)
    length, diameter, *_ = spring.sizes
    for part in parts:
        centre = survey.shapes[part].centre
        is_on_end = (
            line.heights(centre) > 0.5 * length and abs(line.around(centre)) < 0.1 * diameter
        )
        if is_on_end and survey.shapes[part].reaches(line).max() < diameter:
            survey.fix(spring.b, part, "It holds the coil on its stem")


def _nose(stem: Shape, line: Line) -> tuple[float, ...]:
    """If it is a plain rod: its radius, and that of its flat end."""
    radii, heights = np.abs(line.around(stem.mesh.vertices)), line.heights(stem.mesh.vertices)
    if radii.max() > 1.1 * line.radius:
        return ()
    return float(radii.max()), float(
        radii[heights > heights.max() - 0.02 * line.radius].max()
    ) + 1e-12


def _pushes(survey: Survey, cam: int, fits: list[Fit], stem: int, guide: Fit) -> bool:
    near = survey.touch(cam, stem).near
    shafts = [each for each in fits if abs(each.axis @ guide.axis) < 0.05]
    if len(near) < 3 or not shafts:
        return False
    place, heights = np.median(near, axis=0), guide.heights(survey.shapes[stem].mesh.vertices)
    is_at_end = np.abs(guide.heights(place) - (heights.min(), heights.max())).min() < guide.radius
    return bool(is_at_end) and is_lobe(survey.shapes[cam], shafts[0], place)


def is_lobe(shape: Shape, shaft: Line, place: np.ndarray) -> bool:
    """Whether its outline at this place goes smoothly round the shaft, and out of round."""
    starts, ends = shape.section(shaft, float(shaft.heights(place)))
    points = (starts + np.linspace(0.0, 1.0, 12)[:, None] * (ends - starts)).ravel()
    radii = np.zeros(24)
    np.maximum.at(radii, ((np.angle(points) / np.pi + 1.0) * 12).astype(int) % 24, np.abs(points))
    if not LEAST_LIFT * radii.min() < radii.max() < MOST_LIFT * radii.min():
        return False
    return bool(np.abs(np.fft.rfft(radii))[1:].argmax() < 4)  # a hexagon or a gear has more corners


def _spring(survey: Survey, guide: Fit, parts: list[int]) -> Link | None:
    """A coil may be in pieces. Its far end bears on the stem, and its near one on the guide."""
    coil = [each for each in parts if _is_wire(survey.shapes[each], guide)]
    if not coil:
        return None
    points = np.vstack([survey.shapes[each].mesh.vertices for each in coil])
    radii, heights = np.abs(guide.around(points)), guide.heights(points)
    wire = float(
        np.median(
            [np.ptp(np.abs(guide.around(survey.shapes[each].mesh.vertices))) for each in coil]
        )
    )
    diameter = 2.0 * float(radii.mean())
    turns = sum(survey.shapes[each].area for each in coil) / (np.pi**2 * wire * diameter)
    if turns < FEWEST_TURNS or np.ptp(heights) < 2.5 * wire:
        return None
    near, far = sorted((heights.min(), heights.max()), key=abs)
    sizes = (float(np.ptp(heights)), diameter, wire, float(turns))
    point, axis = guide.point + near * guide.axis, guide.axis * np.sign(far - near)
    reason = f"A coil of {turns:.0f} turns"
    return Link("spring", guide.b, guide.a, point, axis, reason, sizes=sizes, coil=tuple(coil))


def _is_wire(shape: Shape, line: Line) -> bool:
    """Round in section, and bent about the line."""
    radii = np.abs(line.around(shape.mesh.vertices))
    if radii.min() < max(line.radius, 0.45 * radii.max()):
        return False
    mesh = shape.mesh
    onwards = unit(np.cross(line.axis, mesh.centres - line.point))
    axial, along = np.abs(mesh.normals @ line.axis), np.abs(dots(mesh.normals, onwards))
    is_slanted = (axial > 0.2) & (axial < 0.9)
    return bool(
        mesh.areas @ is_slanted > 0.3 * shape.area and mesh.areas @ along < 0.3 * shape.area
    )
