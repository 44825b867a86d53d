"""Makes a linkage that was placed by eye the exact one that was meant, where it must be.

A real one runs on the play in its pins. A loop that moves as it is drawn is left as it is.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from ...errors import listed
from ...multibody.bodies import Body
from ...multibody.joints import Joint
from ...spatial.frames import as_vector, cross, unit
from ...spatial.values import Vector
from ..description import Mechanism
from . import recognising
from .keyed import keyed_joints
from .loops import EXACT, Loop, equations, is_linkage, short_loops
from .relations import Drawing, Relations, corrected, merged

WORTH_SAYING = 1e-4
LEAST_OPENING = 0.1  # the sine of a corner at which even the slightest error matters
GEOMETRY = ("point", "point2", "point_b", "axis", "axis2", "axis_b", "curve")


@dataclass(frozen=True)
class Parallelogram:
    """Nearly one. It goes its own way only where its links come close to lining up."""

    relations: Relations
    corners: tuple[tuple[str, Vector], ...]  # each one's body, and its place in the rest pose
    hinge: Joint
    opening: float  # the sine of a corner below which that begins

    def is_flat_in(self, corners: np.ndarray, normals: np.ndarray) -> bool:
        """In any of these poses, or between them. There is a row of places for each corner."""
        sides = recognising.sides_of(corners, normals)
        sides /= np.linalg.norm(sides, axis=-1, keepdims=True)
        sines = np.sum(np.cross(sides, np.roll(sides, 1, axis=0)) * normals, axis=-1)
        return bool(np.abs(sines).min() < self.opening or np.ptp(np.sign(sines)))

    @property
    def is_drawn_flat(self) -> bool:
        return self.is_flat_in(np.array([each for _, each in self.corners]), unit(self.hinge.axis))


@dataclass(frozen=True)
class Straightened:
    joints: Mapping[str, Joint]  # those that have changed
    notes: tuple[str, ...] = ()
    parallelograms: tuple[Parallelogram, ...] = ()  # left as drawn

    def applied_to(self, mechanism: Mechanism) -> Mechanism:
        return with_geometry(mechanism, self.joints)


def straighten(mechanism: Mechanism, also: Sequence[Parallelogram] = ()) -> Straightened:
    """`also` are parallelograms to make exact, of those that an earlier call left as drawn."""
    has_keys = any(body.path for body in mechanism.bodies)
    if mechanism.as_drawn or len(mechanism.joints) < (1 if has_keys else 2):
        return Straightened({})
    keyed = tuple(keyed_joints(mechanism))
    bare = tuple(replace(j, coordinates=()) if j.coordinates else j for j in mechanism.joints)
    bodies = tuple(Body(b.name, b.mass, b.com, b.inertia) for b in mechanism.bodies)
    return _straighten(bare, keyed, bodies, sum((each.relations for each in also), Relations()))


def with_geometry(mechanism: Mechanism, joints: Mapping[str, Joint]) -> Mechanism:
    """With its joints placed as those of the same names are."""
    if not joints:
        return mechanism
    placed = (
        replace(each, **{key: getattr(joints.get(each.name, each), key) for key in GEOMETRY})
        for each in mechanism.joints
    )
    return replace(mechanism, joints=tuple(placed))


@lru_cache(maxsize=16)
def _straighten(
    own: tuple[Joint, ...], keyed: tuple[Joint, ...], every: tuple[Body, ...], also: Relations
) -> Straightened:
    joints, bodies = {each.name: each for each in (*own, *keyed)}, {b.name: b for b in every}
    whole = recognising.size_of(list(joints.values()), bodies) or 1.0
    sizes: dict[Loop, float] = {}
    tilts: dict[str, float] = {}
    held, relations = {each.name for each in keyed}, Relations()
    for loop in short_loops(list(joints.values())):
        members = [joints[name] for name, _ in loop]
        size = recognising.size_of(members, bodies)
        size = whole if size < recognising.SLOP * whole and len(loop) == 2 else size or whole
        if not any(recognising.is_drawn_apart(each, size) for each in members):
            sizes[loop], own_tilts = size, recognising.tilts_of(members, bodies, size)
            tilts |= own_tilts
            drawing = Drawing({each.name: each for each in members}, held, own_tilts)
            relations += _freeing(drawing, loop, size)
    if not sizes:
        return Straightened({})
    drawn = Drawing(joints, held, tilts)
    flat = replace(drawn, joints=joints | corrected(drawn, relations))
    near = {loop: recognising.parallelogram(flat, loop, size) for loop, size in sizes.items()}
    near = {loop: found for loop, found in near.items() if found}
    left = []
    for group in merged([(name, "") for name, _ in loop] for loop in near):
        loops = [loop for loop in near if (loop[0][0], "") in group]
        together = sum((near[loop] for loop in loops), Relations())
        if len(loops) > 1 and _gain(flat, loops, together, sizes[loops[0]]):
            relations += together
        else:
            left += [found for loop in loops for found in _uneven(flat, near[loop], sizes[loop])]
    relations = sum((each.relations for each in left if each.is_drawn_flat), relations + also)
    left = [e for e in left if e.relations.parallelograms[0] not in relations.parallelograms]
    changed = corrected(drawn, relations)
    turned, moved = _change(joints, changed)
    if max(turned, moved / whole) < EXACT:
        return Straightened({}, (), tuple(left))
    notes = _notes(joints, changed, relations, whole)
    return Straightened(changed, tuple(notes), tuple(left))


def _freeing(drawing: Drawing, loop: Loop, size: float) -> Relations:
    """The least that gives the loop the freedom that it nearly has."""
    flat, in_line = recognising.planar(drawing, size), recognising.coaxial(drawing, size)
    shapes = [flat, in_line and flat + in_line, recognising.spherical(drawing, size)]
    gains = [_gain(drawing, [loop], each, size) if each else 0 for each in shapes]
    # The last two shrink short links to nothing, so they are only for a loop that cannot work.
    if max(gains) > gains[0]:
        versions = drawing.joints, {**drawing.joints, **corrected(drawing, flat)}
        if not any(is_linkage(loop, each, size) for each in versions):
            return shapes[int(np.argmax(gains))]
    return flat if gains[0] else Relations()


def _gain(drawing: Drawing, loops: list[Loop], relations: Relations, size: float) -> int:
    """How many of the loops' equations would come to repeat the others."""
    changed = corrected(drawing, relations)
    turned, moved = _change(drawing.joints, changed)
    if (change := max(turned, moved / size)) < EXACT:
        return 0
    before, after = (
        np.linalg.svd(equations(loops, each, size), compute_uv=False)
        for each in (drawing.joints, {**drawing.joints, **changed})
    )
    lost = after < min(1e-5, 0.1 * change)
    # Bennett's linkage and a spherical one may be nearly planar, and yet exact as they are.
    is_special = len(before) < 6 or len(loops) > 1
    return int(np.sum(lost & (before > 1e-3 * change * is_special)))


def _change(old: Mapping[str, Joint], new: Mapping[str, Joint]) -> tuple[float, float]:
    """The most that an axis has turned, and that a point has moved."""
    turned = moved = 0.0
    for name, joint in new.items():
        for key in GEOMETRY:
            if (after := getattr(joint, key)) == (before := getattr(old[name], key)):
                continue
            if key.startswith("axis"):
                turned = max(turned, np.arcsin(np.linalg.norm(cross(unit(before), unit(after)))))
            else:
                moved = max(moved, np.linalg.norm(np.subtract(after, before), axis=-1).max())
    return float(turned), float(moved)


def _uneven(drawing: Drawing, relations: Relations, size: float) -> Iterator[Parallelogram]:
    ((hinge, slots),) = relations.parallelograms
    points = [drawing.at(slot) for slot in slots]
    sides = recognising.sides_of(np.array(points), drawing.at(hinge))
    mismatch, shortest = np.linalg.norm(sides[0] + sides[2]), np.linalg.norm(sides, axis=1).min()
    if mismatch > EXACT * size:
        joints = (drawing.joints[name] for name, _ in slots)
        ends = (j.b if s[1] == "point2" else j.a for j, s in zip(joints, slots, strict=True))
        corners = tuple(zip(ends, map(as_vector, points), strict=True))
        opening = max(LEAST_OPENING, 2.0 * np.sqrt(mismatch / shortest))
        yield Parallelogram(relations, corners, drawing.joints[hinge[0]], float(opening))


def _notes(
    drawn: Mapping[str, Joint], changed: Mapping[str, Joint], relations: Relations, size: float
) -> Iterator[str]:
    changes = {name: _change(drawn, {name: joint}) for name, joint in changed.items()}
    names = [name for name, (a, b) in changes.items() if max(a, b / size) > WORTH_SAYING]
    if not names:
        return
    shapes = {
        "planar": relations.square
        or relations.flat
        or (relations.parallel and not relations.coaxial),
        "on one line": relations.coaxial,
        "spherical": relations.concentric,
        "a parallelogram": relations.parallelograms,
    }
    turned, moved = np.max(list(changes.values()), axis=0)
    amounts = [f"axes turn by up to {np.degrees(turned):.2g}°"] * bool(turned > WORTH_SAYING)
    amounts += [f"pins move by up to {1e3 * moved:.3g} mm"] * bool(moved > WORTH_SAYING * size)
    yield (
        f"The linkage of {listed(names)} is nearly"
        f" {' and '.join(word for word, found in shapes.items() if found)}, and runs as if exactly"
        f" so: {', and '.join(amounts)}. Straighten makes that change in the rig"
    )
