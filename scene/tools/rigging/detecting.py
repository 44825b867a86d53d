"""Detect Joints: from pins and holes to joints that a user can confirm."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import bpy
import numpy as np

from ....solver.geometry.fits import find_fits
from ....solver.spatial.values import Vector
from ...host.parts import Part
from ...shapes.meshes import evaluated_meshes
from .linkage import jointed_pairs


@dataclass(frozen=True)
class Proposal:
    """A joint between two objects, as `api.add_joint` takes it."""

    type: str
    a: Any
    b: Any
    point: Vector
    axis: Vector


def propose(scene: bpy.types.Scene, objects: Sequence[Any]) -> list[Proposal]:
    """Leaves out parts that have a joint between them already, or that belong to one body."""
    jointed = {frozenset(pair) for pair in jointed_pairs(scene).values()}
    proposals = []
    for fit in find_fits(evaluated_meshes(scene, objects)):
        a, b = objects[fit.a], objects[fit.b]
        bodies = Part(a).body, Part(b).body
        if frozenset(bodies) not in jointed and not (bodies[0] and bodies[0] == bodies[1]):
            point, axis = tuple(fit.point.tolist()), tuple(fit.axis.tolist())
            proposals.append(Proposal(fit.type, a, b, point, axis))
    return proposals


def likely_ground(proposals: Sequence[Proposal]) -> Any:
    """The bulkiest of their parts that is not a body yet, if there is one."""
    parts = dict.fromkeys(each for proposal in proposals for each in (proposal.a, proposal.b))
    still = [each for each in parts if Part(each).body is None]
    return max(still, key=lambda each: np.prod(np.sort(each.dimensions)[1:]), default=None)


def from_ground(proposals: Sequence[Proposal], ground: Any) -> list[Proposal]:
    """Turned so that `a` is the nearer to the ground, and `b` moves in it."""
    reached = [ground]
    for near in reached:
        for proposal in proposals:
            if near in (proposal.a, proposal.b):
                reached += [each for each in (proposal.a, proposal.b) if each not in reached]
    rank = {each: index for index, each in enumerate(reached)}
    return [
        replace(each, a=each.b, b=each.a) if rank.get(each.b, 0) < rank.get(each.a, 0) else each
        for each in proposals
    ]
