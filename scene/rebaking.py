"""What has changed since the bake, and baking only that."""

from collections.abc import Hashable
from dataclasses import dataclass

import bpy

from . import baking, store
from .fingerprint import fingerprint
from .parts import Part
from .reader import Reader
from .rig import read_in_slices, split
from .slices import Slices


@dataclass(frozen=True)
class Changes:
    identity: tuple[Hashable, ...]  # empty if the bake is up to date
    bodies: list[Part]  # one of each mechanism that has changed
    in_place: bool  # only numbers have changed, so no data-block will be made or removed

    def bake(self, scene: bpy.types.Scene) -> Slices[list[str]]:
        return baking.bake_in_slices(scene, self.bodies if self.in_place else None)


def changes(scene: bpy.types.Scene) -> Slices[Changes]:
    reader = Reader(scene, store.Guesses())
    whole = yield from read_in_slices(reader)
    left = set(store.stored(scene))
    identity: list[Hashable] = []
    bodies, in_place = [], True
    for rig in split(whole):
        if not any(part.is_editable for part in rig.bodies.values()):
            continue
        found = yield from fingerprint(rig, reader.animation)
        text = store.text_of(rig.bodies.values())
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


def rewrite_keys(scene: bpy.types.Scene) -> Slices[None]:
    """Undo may bring back older keys beside a newer motion."""
    if store.stored(scene):
        yield from baking.write_in_slices(scene)
