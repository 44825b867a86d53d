"""Notices work on the pieces of a split mesh, which giving the whole mesh back would lose."""

from collections.abc import Iterator
from hashlib import blake2b
from typing import Any

import numpy as np

from ...host.arrays import column
from ...host.modifiers import own_modifiers
from ...host.parts import Part
from .members import is_member

NUMBERS = {"FLOAT": np.float32, "INT": np.int32, "BOOLEAN": bool}
PANEL = {"is_active", "show_expanded", "show_viewport", "show_in_editmode"}  # no part of the look


def seal(each: Any) -> None:
    each.trunnion_member.seal = _digest(each)


def is_edited(each: Any) -> bool:
    sealed = is_member(Part(each)) and each.trunnion_member.seal
    return bool(sealed and sealed != _digest(each))


def whole_of(each: Any) -> Any:
    """The user's object that a piece was taken from."""
    while is_member(Part(each)) and each.trunnion_member.whole:
        each = each.trunnion_member.whole
    return each


def _digest(each: Any) -> str:
    digest = blake2b(digest_size=12)
    for item in _content(each):
        digest.update(item.tobytes() if isinstance(item, np.ndarray) else repr(item).encode())
    return digest.hexdigest()


def _content(each: Any) -> Iterator[Any]:
    yield [slot.name for slot in each.material_slots]
    if each.trunnion_member.is_made:  # the user's own object keeps these in any case
        yield np.round(each.matrix_basis, 4) + 0.0
        for modifier in own_modifiers(each):
            names = (p.identifier for p in _settings(modifier) if not p.is_array)
            yield modifier.type, [getattr(modifier, name) for name in names if name not in PANEL]
    if each.type != "MESH":
        return
    data = each.data
    yield column(data.loops, "vertex_index", np.int32)
    for layer in sorted(data.attributes, key=lambda layer: layer.name):
        if len(layer.data) and not layer.name.startswith("."):  # those are such as the selection
            for p in _settings(layer.data[0])[:1]:
                yield column(layer.data, p.identifier, NUMBERS[p.type], p.array_length or 1)
    for shape in data.shape_keys.key_blocks if data.shape_keys else ():
        yield column(shape.data, "co", np.float32, 3)
    if each.vertex_groups:
        yield np.array([g.group + g.weight for vertex in data.vertices for g in vertex.groups])


def _settings(struct: Any) -> list[Any]:
    return [p for p in struct.bl_rna.properties if p.type in NUMBERS and not p.is_readonly]
