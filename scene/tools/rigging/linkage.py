"""Which bodies the scene's joints tie together. None is the ground."""

import bpy

from ...host.parts import Part
from ...properties.joint import joints


def jointed_pairs(scene: bpy.types.Scene) -> dict[Part, tuple[Part | None, Part | None]]:
    pairs = {}
    for joint in joints(scene):
        settings = joint.owner.trunnion_joint
        a, b = (joint.parent, joint) if joint.bone else map(Part.referred, (settings.a, settings.b))
        pairs[joint] = a.body if a else None, b.body if b else None
    return {joint: (a, b) for joint, (a, b) in pairs.items() if a != b}


def linked_to(
    scene: bpy.types.Scene, body: Part | None, without: Part | None = None
) -> set[Part | None]:
    """The body and all that is jointed to it, directly or through others, but for one joint."""
    pairs = [pair for joint, pair in jointed_pairs(scene).items() if joint != without]
    found: list[Part | None] = [body]
    for near in found:
        others = {a if b == near else b for a, b in pairs if near and near in (a, b)}
        found += [other for other in others if other not in found]
    return set(found)
