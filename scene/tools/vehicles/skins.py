"""Wheels that have a bone of their own, which can then turn them with no mesh being split."""

from collections import defaultdict

import numpy as np

from ....solver.vehicle.finding.sorting import Role
from ...host.parts import Part
from ...shapes.mass.shapes import skeleton
from .recognising import Found

SAMPLES = 12  # vertices of each shell whose weights are read
STRAY_WEIGHT = 0.01


def wheel_bones(found: Found) -> dict[int, Part]:
    """By the wheel's number: a bone that moves all of that wheel and nothing else."""
    labels = np.where(found.roles == Role.WHEEL, found.hubs, -1)
    moved: dict[Part, set[int]] = defaultdict(set)
    shared: dict[int, list[Part]] = {}
    for shell, label in enumerate(labels.tolist()):
        for bone in bones_of(found, shell):
            lineage = [each for each in bone.lineage() if each.bone] if bone else []
            for each in lineage:
                moved[each].add(label)
            shared[label] = [each for each in shared.get(label, lineage) if each in lineage]
    own = {
        n: bones[0] for n, bones in shared.items() if n >= 0 and bones and moved[bones[0]] == {n}
    }
    return {number: bone for number, bone in own.items() if _can_move(bone)}


def bones_of(found: Found, shell: int) -> set[Part | None]:
    """Those that a shell is skinned to. None stands for vertices that are skinned to none."""
    shells = found.shells
    source = found.sources[shells.sources[shell]]
    each, armature = source.object, skeleton(source.object)
    if (
        not armature
        or source.instance is not None
        or len(each.data.vertices) != len(source.mesh.vertices)
    ):
        return {None}
    rows = shells.origins[shells.triangle_starts[shell] : shells.triangle_starts[shell + 1]]
    bones: set[Part | None] = set()
    for vertex in source.mesh.triangles[rows[:: 1 + len(rows) // SAMPLES]].ravel().tolist():
        groups = (g.group for g in each.data.vertices[vertex].groups if g.weight > STRAY_WEIGHT)
        names = (
            each.vertex_groups[group].name for group in groups if group < len(each.vertex_groups)
        )
        own = {
            Part(armature, n) for n in names if (b := armature.data.bones.get(n)) and b.use_deform
        }
        bones |= own or {None}
    return bones


def _can_move(bone: Part) -> bool:
    armature = bone.object
    scales = [np.abs(each.matrix_world.to_scale()[:]) for each in bone.lineage()]
    is_even = all(np.ptp(each) < 1e-4 * each.max() for each in scales)
    is_posed = armature.data.pose_position == "POSE" and bone.is_editable
    return bool(is_even and is_posed and not bone.owner.bone.use_connect)
