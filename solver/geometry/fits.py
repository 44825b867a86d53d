"""Joints that the shapes of parts suggest: wherever a pin of one sits in a hole of another."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..multibody.coordinates import JointType
from .cylinders import find_cylinders
from .fitting import Feature
from .mesh import SurfaceMesh

TILT = np.sin(np.radians(1.5))
OFFSET = 0.05  # between the axes, over the hole's radius
LOOSEST, TIGHTEST = 0.8, 1.05  # the pin's radius over the hole's
OVERLAP = 0.1  # along the axis, as a share of the shorter of the two
STROKE = 0.5  # a pin with this much of its length free in a bore is a piston
HEAD = 2.5  # a loose pin's head is at most this much wider than its shank


@dataclass(frozen=True, eq=False)
class Fit:
    """A joint between the parts numbered `a` and `b`. The span is that of their contact."""

    type: JointType
    a: int
    b: int
    point: np.ndarray
    axis: np.ndarray
    radius: float
    span: float


def find_fits(parts: Sequence[SurfaceMesh]) -> list[Fit]:
    """One joint for each two parts that share a pin and a hole."""
    features = [(index, each) for index, part in enumerate(parts) for each in find_cylinders(part)]
    pins = [(index, each) for index, each in features if each.kind == "cylinder"]
    if not pins:
        return []
    points, axes, radii, lengths = (
        np.array([getattr(pin, field) for _, pin in pins])
        for field in ("point", "axis", "radius", "length")
    )
    contacts = defaultdict(list)
    for owner, hole in features:
        if hole.kind == "hole":
            overlaps = (lengths + hole.length) / 2 - np.abs((points - hole.point) @ hole.axis)
            inside = (radii > LOOSEST * hole.radius) & (radii < TIGHTEST * hole.radius)
            inside &= overlaps > OVERLAP * np.minimum(lengths, hole.length)
            inside &= on_axis(hole, points, axes)
            for other, pin in (pins[index] for index in np.flatnonzero(inside)):
                if other != owner:
                    contacts[min(owner, other), max(owner, other)].append((pin, hole))
    fits = [joint_between(a, b, contacts[a, b]) for a, b in sorted(contacts)]
    return with_loose_pins_held(fits, parts)


def on_axis(line: Feature | Fit, points: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """Whether each axis through each point passes through the line's centre, parallel to it."""
    parallel = np.linalg.norm(np.cross(axes, line.axis), axis=-1) < TILT
    offsets = np.linalg.norm(np.cross(points - line.point, axes), axis=-1)
    return parallel & (offsets < OFFSET * line.radius)


def joint_between(a: int, b: int, contacts: list[tuple[Feature, Feature]]) -> Fit:
    pins, holes = zip(*contacts, strict=True)
    main = max(holes, key=lambda hole: hole.radius * hole.length)

    def ends(features: Sequence[Feature]) -> np.ndarray:
        middles = np.array([(each.point - main.point) @ main.axis for each in features])
        return middles[:, None] + np.outer([each.length for each in features], (-0.5, 0.5))

    pin_ends, hole_ends = ends(pins), ends(holes)
    low = np.maximum(pin_ends[:, 0], hole_ends[:, 0]).min()
    high = np.minimum(pin_ends[:, 1], hole_ends[:, 1]).max()
    in_main = pin_ends[[hole is main for hole in holes]]
    free = main.length / 2 + np.array([in_main.min(), -in_main.max()])

    kind: JointType = "revolute"
    if not all(on_axis(main, hole.point, hole.axis) for hole in holes):
        kind = "fixed"  # pinned in two places
    elif free.min() > OFFSET * main.radius and free.sum() > STROKE * np.ptp(in_main):
        kind = "prismatic"
    point = main.point + main.axis * (low + high) / 2
    return Fit(kind, a, b, point, main.axis, main.radius, float(high - low))


def with_loose_pins_held(fits: list[Fit], parts: Sequence[SurfaceMesh]) -> list[Fit]:
    """Fixes a pin that is a part of its own to its widest support, so that it cannot spin idly."""
    held = set()
    for index, part in enumerate(parts):
        own = [fit for fit in fits if index in (fit.a, fit.b)]
        if len(own) < 2 or any(fit.type != "revolute" for fit in own):
            continue
        widest = max(own, key=lambda fit: fit.span)
        reach = np.linalg.norm(np.cross(part.vertices - widest.point, widest.axis), axis=1).max()
        coaxial = all(on_axis(widest, fit.point, fit.axis) for fit in own)
        if coaxial and reach < HEAD * widest.radius:
            held.add(widest)
    return [replace(fit, type="fixed") if fit in held else fit for fit in fits]
