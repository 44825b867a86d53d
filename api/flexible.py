"""Flexible parts: bone chains that bend as elastic beams."""

from typing import Any

import bpy

from ..scene.host.parts import Part
from ..scene.host.units import metres_per_unit
from ..scene.host.versioning import stamp
from ..scene.properties.body import DENSITIES
from ..scene.properties.flexible import MODULI
from ..scene.properties.joint import joints
from ..scene.rig.chains import beam_of, next_bone
from ..solver.errors import TrunnionError
from . import arguments

__all__ = ["make_flexible"]


def make_flexible(
    first: bpy.types.PoseBone,
    last: bpy.types.PoseBone | None = None,
    *,
    material: str = "STEEL",
    width: float | None = None,
    height: float | None = None,
    wall: float = 0.0,
) -> Any:
    """Makes the bones from `first` to `last`, or to the chain's end, a beam. Returns its settings.

    The section is round, `width` across (default: a fiftieth of the length), unless it has a
    `height`. Lengths are metres. A beam that has no joint yet is clamped at its start.
    """
    chain = _chain(arguments.editable(first), Part.optional(last))
    start, scene = chain[0], bpy.context.scene
    material = arguments.choice(material, "material", map(str.lower, MODULI)).upper()
    _check_sizes(start, width=width, height=height, wall=wall or None)
    unit = metres_per_unit(scene)
    length = sum(part.owner.bone.length for part in chain) * start.object.matrix_world.median_scale
    ends = [getattr(joint.owner.trunnion_joint, end) for joint in joints(scene) for end in "ab"]
    jointed = start in joints(scene) or not set(chain).isdisjoint(map(Part.referred, ends))

    stamp(scene)
    for part in chain:
        part.owner.trunnion_role = "BODY"
        part.owner.trunnion_body.animated = False
        part.owner.trunnion_flexible.enabled = part == start
    if not jointed:
        start.owner.trunnion_joint.to_parent, start.owner.trunnion_joint.type = True, "FIXED"
    settings = start.owner.trunnion_flexible
    settings.segments = len(chain)
    settings.modulus, settings.density = MODULI[material], DENSITIES[material]
    settings.section = "ROUND" if height is None else "RECTANGLE"
    settings.width = length / 50 if width is None else width / unit
    settings.height = settings.width / 4 if height is None else height / unit
    settings.wall = wall / unit
    return settings


def _chain(first: Part, last: Part | None) -> list[Part]:
    if not first.bone:
        raise TrunnionError(
            f"'{first.name}' is not a bone. A flexible part is a chain of bones", (first.name,)
        )
    chain = [first]
    while chain[-1] != last and (bone := next_bone(chain[-1])):
        chain.append(bone)
    if last and chain[-1] != last:
        raise TrunnionError(
            f"The bones from '{first.name}' to '{last.name}' must be one chain, each starting "
            "where its parent ends",
            (chain[-1].name, last.name),
        )
    if (other := beam_of(first)) and other[0] != first:
        raise TrunnionError(
            f"'{first.name}' is already in the flexible part '{other[0].name}'", (first.name,)
        )
    return chain


def _check_sizes(part: Part, **sizes: float | None) -> None:
    for name, size in sizes.items():
        what = f"The {name} of '{part.name}'"
        if size is not None and arguments.number(size, what) <= 0:
            raise TrunnionError(f"{what} must be above 0, not {size!r}", (part.name,))
