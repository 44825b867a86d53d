"""What has changed since the bake, and baking only that."""

from collections.abc import Generator, Hashable
from dataclasses import dataclass

import bpy

from . import baking, store
from .fingerprint import fingerprint
from .parts import Part
from .rig import read_what_can_be, split
from .sampling import Animation


@dataclass(frozen=True)
class Changes:
    identity: tuple[Hashable, ...]  # empty if the bake is up to date
    bodies: list[Part]  # one of each mechanism that has changed
    in_place: bool  # only numbers have changed, so no data-block will be made or removed

    def bake(self, scene: bpy.types.Scene) -> Generator[float, None, list[str]]:
        return baking.bake_in_slices(scene, self.bodies if self.in_place else None)


def changes(scene: bpy.types.Scene) -> Changes:
    animation, left = Animation(scene), set(store.stored(scene))
    identity: list[Hashable] = []
    bodies, in_place = [], True
    for rig in split(read_what_can_be(scene, quick=True)):
        if not any(part.is_editable for part in rig.bodies.values()):
            continue
        text, found = store.text_of(rig.bodies.values()), fingerprint(rig, animation)
        is_first = text in left  # a duplicate points to its original's motion
        left.discard(text)
        if is_first and not rig.problems and text.get("fingerprint") == found:
            continue
        cast = [(name, part.key) for name, part in (*rig.bodies.items(), *rig.elements.items())]
        identity.append((found, *cast, *map(str, rig.problems)))
        bodies.append(next(iter(rig.bodies.values())))
        in_place &= store.own_text(rig) is not None
    identity += sorted(text.session_uid for text in left)
    return Changes(tuple(identity), bodies, in_place and not left)


def rewrite_keys(scene: bpy.types.Scene) -> Generator[float, None, None]:
    """Undo may bring back older keys beside a newer motion."""
    yield 0.0
    if store.stored(scene):
        baking.write_motion(scene)
