"""Makes a chain of bodies an elastic beam: rigid segments, with its stiffness in the joints.

Each joint bends and twists as the beam does between the middles of its two segments, so the error
falls with the square of their number. A beam neither stretches nor shears.
"""

from dataclasses import dataclass, replace
from itertools import pairwise
from math import pi, sqrt
from typing import TypeVar

import numpy as np

from ..errors import TrunnionError
from ..multibody.bodies import Body
from ..multibody.coordinates import COORDINATES
from ..multibody.items import Multibody
from ..multibody.joints import Coordinate, Joint, JointSpring
from ..spatial.frames import as_vector, axes_along
from ..spatial.values import Vector

Whole = TypeVar("Whole", bound=Multibody)
CANTILEVER_ROOT = 1.8751040687  # of cos x cosh x = -1: gives the first mode


@dataclass(frozen=True)
class Section:
    """The area (m²), and the moments (m⁴) for bending about X and Y and for twisting."""

    area: float
    about_x: float
    about_y: float
    twist: float


def rectangle(width: float, height: float, wall: float = 0.0) -> Section:
    """`width` is along X. With a `wall` it is a box."""
    if min(width, height) <= 0:
        return Section(0.0, 0.0, 0.0, 0.0)
    solid = wall <= 0 or 2 * wall >= min(width, height)
    w, h = (0.0, 0.0) if solid else (width - 2 * wall, height - 2 * wall)
    if solid:
        long, short = max(width, height), min(width, height)
        twist = long * short**3 * (1 / 3 - 0.21 * short / long * (1 - (short / long) ** 4 / 12))
    else:
        twist = 2 * wall * ((width - wall) * (height - wall)) ** 2 / (width + height - 2 * wall)
    about_x, about_y = (width * height**3 - w * h**3) / 12, (height * width**3 - h * w**3) / 12
    return Section(width * height - w * h, about_x, about_y, twist)


def circle(diameter: float, wall: float = 0.0) -> Section:
    """With a `wall` it is a tube."""
    bore = max(diameter - 2 * wall, 0.0) if wall > 0 else 0.0
    moment = pi * (diameter**4 - bore**4) / 64
    return Section(pi * (diameter**2 - bore**2) / 4, moment, moment, 2 * moment)


@dataclass(frozen=True)
class Beam:
    segments: tuple[str, ...]  # bodies, end to end
    nodes: tuple[Vector, ...]  # their ends in the rest pose: one more than there are segments
    widthwise: tuple[Vector, ...]  # the section's X in each segment
    section: Section
    youngs_modulus: float
    density: float
    poisson_ratio: float = 0.3
    damping_ratio: float = 0.02  # of the first mode, were it a cantilever; higher modes have more


def with_beam(mechanism: Whole, beam: Beam) -> Whole:
    """The segments take the beam's mass, and elastic joints replace any between neighbours.

    A fixed joint at either end becomes a clamp: the half segment beside it bends too.
    """
    nodes = np.array(beam.nodes)
    spans = np.diff(nodes, axis=0)
    lengths = np.linalg.norm(spans, axis=1)
    _check(beam, lengths)
    index = {name: n for n, name in enumerate(beam.segments)}
    bodies = tuple(
        _segment(beam, body, index[body.name]) if body.name in index else body
        for body in mechanism.every(Body)
    )
    particles = {body.name for body in bodies if not (np.any(body.inertia) or body.path)}

    def elastic(name: str, a: str, b: str, node: int) -> Joint:
        beside = slice(max(node - 1, 0), node + 1)
        along = (spans[beside] / lengths[beside, None]).sum(axis=0)
        R = axes_along(along, beam.widthwise[min(node, len(spans) - 1)])
        springs = _springs(beam, lengths[beside].sum() / 2, lengths.sum())
        point, axis, axis2 = as_vector(nodes[node]), as_vector(R[:, 2]), as_vector(R[:, 0])
        return Joint(name, "spherical", a, b, point, axis, axis2, coordinates=springs)

    def clamped(joint: Joint) -> Joint:
        held = [index[end] for end in (joint.a, joint.b) if end in index]
        if joint.type != "fixed" or len(held) != 1 or particles & {joint.a, joint.b}:
            return joint
        distances = np.linalg.norm(nodes[held[0] : held[0] + 2] - joint.point, axis=1)
        node = held[0] + int(distances.argmin())
        return elastic(joint.name, joint.a, joint.b, node) if node in (0, len(spans)) else joint

    neighbours = {frozenset(pair) for pair in pairwise(beam.segments)}
    names = {frozenset((joint.a, joint.b)): joint.name for joint in mechanism.every(Joint)}
    kept = [clamped(each) for each in mechanism.every(Joint) if {each.a, each.b} not in neighbours]
    inner = [
        elastic(names.get(frozenset((a, b)), f"{b} (flexible)"), a, b, node)
        for node, (a, b) in enumerate(pairwise(beam.segments), start=1)
    ]
    return replace(mechanism, bodies=bodies, joints=(*kept, *inner))  # type: ignore[call-arg]


def is_elastic(joint: Joint | None) -> bool:
    """Whether a joint is of the kind that `with_beam` makes."""
    if joint is None or joint.type != "spherical":
        return False
    return all(joint.coordinate(name).spring for name in COORDINATES[joint.type])


def _check(beam: Beam, lengths: np.ndarray) -> None:
    name = beam.segments[0]
    amounts = (beam.youngs_modulus, beam.density, *vars(beam.section).values())
    if not all(0 < amount < np.inf for amount in amounts):
        raise TrunnionError(
            f"The flexible part '{name}' needs a stiffness, a density and a section above 0", [name]
        )
    if not lengths.all():
        name = beam.segments[int(lengths.argmin())]
        raise TrunnionError(f"'{name}' has no length, so it cannot be part of a beam", [name])


def _segment(beam: Beam, body: Body, index: int) -> Body:
    start, end = np.array(beam.nodes[index : index + 2])
    length, section = float(np.linalg.norm(end - start)), beam.section
    mass = beam.density * section.area * length
    of_section = beam.density * length * np.array([section.about_x, section.about_y])
    R = axes_along(end - start, beam.widthwise[index])
    x, y, z = R @ np.diag([*(of_section + mass * length**2 / 12), of_section.sum()]) @ R.T
    inertia = as_vector(x), as_vector(y), as_vector(z)
    return replace(body, mass=mass, com=as_vector((start + end) / 2), inertia=inertia)


def _springs(beam: Beam, length: float, whole_length: float) -> tuple[Coordinate, ...]:
    E, section = beam.youngs_modulus, beam.section
    shear_modulus = E / (2 * (1 + beam.poisson_ratio))
    rigidities = (E * section.about_x, E * section.about_y, shear_modulus * section.twist)
    first_mode = (CANTILEVER_ROOT / whole_length) ** 2 * sqrt(
        min(rigidities[:2]) / (beam.density * section.area)
    )
    lag = 2 * beam.damping_ratio / first_mode
    return tuple(
        Coordinate(name, spring=JointSpring(float(each / length), float(lag * each / length)))
        for name, each in zip(COORDINATES["spherical"], rigidities, strict=True)
    )
