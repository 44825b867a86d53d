"""Detect Joints: from meshes to proposals that a user can confirm."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import bpy
import numpy as np

from ....solver.assemblies.links import Link
from ....solver.assemblies.mobility import rigid_groups
from ....solver.assemblies.reasoning import find_links, shape_of
from ....solver.errors import TrunnionError
from ....solver.spatial.frames import as_vector
from ....solver.spatial.values import Vector
from ...host.parts import Part
from ...host.slices import Slices
from ...rig.elements.joint import LABELS
from ...shapes.nearness import Trees
from ..rigging import splitting
from ..rigging.linkage import jointed_pairs
from .pieces import Piece, objects_for, pieces_of

MOST_PARTS = 5000
SHAPING = 0.6  # the share of the work that finding cylinders is


@dataclass(frozen=True)
class Proposal:
    """A joint as `api.add_joint` takes it, a mesh of gears, a "contact" or a "spring"."""

    type: str
    a: Any
    b: Any
    point: Vector
    axis: Vector
    reason: str = ""
    is_doubtful: bool = False
    is_input: bool = False  # the joint that is likeliest to be driven
    sizes: tuple[float, ...] = ()  # see `Link`
    reverse: bool = False
    coil: tuple[Any, ...] = ()
    ground: Any = None  # of its assembly
    # Of `a`, `b`, `ground` and the coil, where those are pieces of their objects.
    numbers: tuple[int | None, ...] = ()

    @property
    def parts(self) -> tuple[Any, ...]:
        return self.a, self.b, self.ground, *self.coil

    def with_parts(self, parts: Sequence[Any]) -> "Proposal":
        a, b, ground, *coil = parts
        return replace(self, a=a, b=b, ground=ground, coil=tuple(coil), numbers=())


def propose(scene: bpy.types.Scene, objects: Sequence[Any]) -> Slices[list[Proposal]]:
    """Leaves out what is rigged already. It changes nothing."""
    meshes = pieces_of(scene, objects)
    if len(meshes) > MOST_PARTS:
        raise TrunnionError(
            f"There are {len(meshes):,} parts; the limit is {MOST_PARTS:,}. Select fewer"
        )
    pieces, shapes = [], []
    for done, (piece, mesh) in enumerate(meshes.items()):
        yield SHAPING * done / len(meshes)
        if len((shape := shape_of(mesh)).mesh.triangles):
            pieces.append(piece)
            shapes.append(shape)
    if len(shapes) < 2:
        return []
    search = find_links(shapes, Trees([each.mesh for each in shapes]).nearest)
    try:
        while True:
            yield SHAPING + (1.0 - SHAPING) * next(search)
    except StopIteration as end:
        found = end.value
    pieces = _whole_where_rigid(pieces, found.links)
    links = _without_repeats(pieces, found.links)
    return _new(scene, [_proposal(each, pieces, found.ground) for each in links])


def _whole_where_rigid(pieces: list[Piece], links: list[Link]) -> list[Piece]:
    """An instance need not be taken apart if its pieces all move as one."""
    groups = defaultdict(set)
    for piece, group in zip(pieces, rigid_groups(links, len(pieces)), strict=True):
        groups[piece.object].add(group)
    return [Piece(e.object) if len(groups[e.object]) == 1 < len(groups) else e for e in pieces]


def _without_repeats(pieces: list[Piece], links: list[Link]) -> list[Link]:
    tied = {piece: {piece} for piece in pieces}
    kept = []
    for link in links:
        own, other = tied[pieces[link.a]], tied[pieces[link.b]]
        if link.type != "fixed" or own is not other:
            kept.append(link)
        if link.type == "fixed" and own is not other:
            own, other = sorted((own, other), key=len)
            other |= own
            tied |= dict.fromkeys(own, other)
    return kept


def _proposal(link: Link, pieces: list[Piece], ground: int) -> Proposal:
    objects, numbers = zip(
        *(pieces[each] for each in (link.a, link.b, ground, *link.coil)), strict=True
    )
    made = Proposal(
        link.type,
        None,
        None,
        as_vector(link.point),
        as_vector(link.axis),
        link.reason,
        link.is_doubtful,
        link.is_input,
        tuple(map(float, link.sizes)),
        link.reverse,
    )
    return replace(made.with_parts(objects), numbers=numbers if set(numbers) != {None} else ())


def _new(scene: bpy.types.Scene, proposals: list[Proposal]) -> list[Proposal]:
    jointed = {frozenset(pair) for pair in jointed_pairs(scene).values()}

    def is_rigged(proposal: Proposal) -> bool:
        a, b = Part(proposal.a).body, Part(proposal.b).body
        if proposal.type not in LABELS:
            return bool(b and (a or proposal.a == proposal.ground))
        return frozenset((a, b)) in jointed or bool(a and a == b)

    return [each for each in proposals if not is_rigged(each)]


def with_pieces_made(proposals: Sequence[Proposal]) -> list[Proposal]:
    """Takes apart the meshes and the instances that they need in pieces."""
    owners = {
        part: None
        for each in proposals
        for part, n in zip(each.parts, each.numbers, strict=False)
        if n is not None
    }
    for owner in (each for each in owners if each.type == "MESH"):
        splitting.check_can_split(owner)
    made = {owner: objects_for(owner) for owner in owners}
    bpy.context.view_layer.update()

    def whole(each: Proposal) -> Proposal:
        parts = zip(each.parts, each.numbers, strict=False)
        return each.with_parts([part if n is None else made[part][n] for part, n in parts])

    return [whole(each) if each.numbers else each for each in proposals]


def parts_of(proposals: Sequence[Proposal]) -> list[Any]:
    return list(dict.fromkeys(part for each in proposals for part in (each.a, each.b)))


def likely_ground(proposals: Sequence[Proposal]) -> Any:
    """The one that was found or, without that, the bulkiest part that is not a body yet."""
    still = [each for each in parts_of(proposals) if Part(each).body is None]
    found = next((each.ground for each in proposals if each.ground), None)
    if found and found in still:
        return found
    if found and any(Part(each).body for each in parts_of(proposals)):
        return None  # they join what is rigged already
    return max(still, key=lambda each: np.prod(np.sort(each.dimensions)[1:]), default=None)


def from_ground(proposals: Sequence[Proposal], ground: Any) -> list[Proposal]:
    """With each joint turned so that `a` is the nearer to the ground, and `b` moves in it."""
    around = defaultdict(list)
    for each in (each for each in proposals if each.type in LABELS):
        around[each.a].append(each.b)
        around[each.b].append(each.a)
    reached, rank = [ground], {ground: 0}
    for near in reached:
        for other in (each for each in around[near] if each not in rank):
            rank[other] = len(reached)
            reached.append(other)
    return [
        replace(e, a=e.b, b=e.a) if e.type in LABELS and rank.get(e.b, 0) < rank.get(e.a, 0) else e
        for e in proposals
    ]


def as_links(proposals: Sequence[Proposal]) -> tuple[list[Link], list[Any]]:
    """And the parts that their numbers stand for."""
    parts = parts_of(proposals)
    index = {part: number for number, part in enumerate(parts)}
    links = [
        Link(
            e.type,
            index[e.a],
            index[e.b],
            np.array(e.point),
            np.array(e.axis),
            sizes=e.sizes,
            reverse=e.reverse,
        )
        for e in proposals
    ]
    return links, parts
