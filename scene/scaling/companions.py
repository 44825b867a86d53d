"""Parts that are not listed, but need keys because a listed part has them."""

from collections.abc import Iterable

import numpy as np

from ..host.parts import Part, scene_parts
from .study import Study

CHAIN_SOLVERS = {"IK", "SPLINE_IK"}


def ik_companions(parts: Iterable[Part]) -> list[Part]:
    """The bones of each IK chain that holds one of `parts`. A chain must be keyed whole."""
    wanted = set(parts)
    chains = [
        _chain(Part(armature, bone.name), constraint.chain_count)
        for armature in {part.object for part in wanted if part.bone}
        for bone in armature.pose.bones
        for constraint in bone.constraints
        if constraint.type in CHAIN_SOLVERS
    ]
    found: dict[Part, None] = {}
    while touched := [chain for chain in chains if not wanted.isdisjoint(chain)]:
        chains = [chain for chain in chains if chain not in touched]
        found |= dict.fromkeys(bone for chain in touched for bone in chain)
        wanted |= set(found)
    return list(found)


def _chain(tip: Part, count: int) -> list[Part]:
    bones = [each for each in tip.lineage() if each.bone and each.object == tip.object]
    return bones[: count or None]


def retimed_parts(study: Study, parts: Iterable[Part]) -> list[Part]:
    """What Time Scale must retime with `parts`: whatever moves among their parents and children."""
    chosen = set(parts)
    above = {each for part in chosen for each in part.lineage()}
    rigs = {part.object for part in chosen if part.bone}
    family = [
        part
        for part in scene_parts(study.scene)
        if part not in study.bodies
        and (part in above or part.object in rigs or not chosen.isdisjoint(part.lineage()))
        and _has_own_motion(part, follows_others=part in above)
    ]
    study.want([*family, *(part.parent for part in family if part.parent)])
    return [part for part in family if _moves_on_parent(study, part)]


def _has_own_motion(part: Part, follows_others: bool) -> bool:
    """A child that only follows others by constraints is retimed when they are."""
    holder = part.object
    steered = part.owner.constraints or holder.rigid_body or holder.parent_type != "OBJECT"
    on_curve = holder.parent and holder.parent.type == "CURVE"
    return bool(holder.animation_data or (follows_others and (steered or on_curve)))


def _moves_on_parent(study: Study, part: Part) -> bool:
    X = study.matrices(part)(study.frames)
    if part.parent:
        X = np.linalg.pinv(study.matrices(part.parent)(study.frames)) @ X
    return bool(np.ptp(X, axis=0).max() > 1e-9)
