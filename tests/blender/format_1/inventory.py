"""Lists what a file holds, and what there is to hold."""

from dataclasses import fields, is_dataclass
from typing import Literal, get_args, get_origin, get_type_hints

import bpy

from trunnion.scene.rig.elements import KINDS
from trunnion.solver.mechanism.description import Mechanism

from .observing import plain


def _properties(struct):
    """Trunnion's, of one of its groups or of one of Blender's types."""
    if group := bpy.types.PropertyGroup.bl_rna_get_subclass_py(struct.identifier):
        return [struct.properties[name] for name in group.__annotations__]
    return [each for each in struct.properties if each.identifier.startswith("trunnion")]


def _is_group(field):
    base = field.type in {"POINTER", "COLLECTION"} and field.fixed_type.base
    return base and base.identifier == "PropertyGroup"


def _walk(holder, prefix="", everything=True):
    """Yields each setting's path, its holder and its RNA."""
    for field in _properties(holder.bl_rna):
        path = prefix + field.identifier
        if not (everything or holder.is_property_set(field.identifier) or field.type == "ENUM"):
            continue
        value = getattr(holder, field.identifier)
        if field.type == "POINTER" and _is_group(field):
            yield from _walk(value, f"{path}.")
            continue
        yield path, holder, field
        for index, row in enumerate(value) if field.type == "COLLECTION" else ():
            yield from _walk(row, f"{path}[{index}].")


def settings(owner, everything=False):
    """By data path. Groups that the owner has never used are left out, unless `everything`."""
    found = _walk(owner, everything=everything)
    return {path: plain(getattr(holder, field.identifier)) for path, holder, field in found}


def held(owner):
    """Its share of `wanted`."""
    found = {("role", getattr(owner, "trunnion_role", ""))}
    for _, holder, field in _walk(owner, everything=False):
        if field.type == "ENUM":
            name = field.identifier
            found.add((holder.bl_rna.identifier, name, getattr(holder, name)))
    return found


def wanted():
    """Every kind of element, and every value of every enum."""
    found = {("role", role) for role in ("BODY", *(kind.role for kind in KINDS))}
    structs = [each.bl_rna for each in (bpy.types.Object, bpy.types.PoseBone, bpy.types.Scene)]
    for struct in structs:
        for field in _properties(struct):
            if _is_group(field):
                structs.append(field.fixed_type)
            elif field.type == "ENUM":
                name = struct.identifier, field.identifier
                found |= {(*name, item.identifier) for item in field.enum_items}
    return found


def held_keys(value):
    """A Mechanism's share of `wanted_keys`. A file leaves out keys that have their default."""
    if isinstance(value, tuple):
        return {key for each in value for key in held_keys(each)}
    found = set()
    for field in fields(value) if is_dataclass(value) else ():
        name, member = (type(value).__name__, field.name), getattr(value, field.name)
        found |= {(*name, member)} if isinstance(member, str) else held_keys(member)
        found |= {name} if member != field.default else set()
    return found


def wanted_keys(kind=Mechanism):
    """Every key of the mechanism file, and every word that one can take."""
    found = {key for each in get_args(kind) for key in wanted_keys(each)}
    for name, hint in get_type_hints(kind).items() if is_dataclass(kind) else ():
        words = get_args(hint) if get_origin(hint) is Literal else ()
        found |= {(kind.__name__, name), *((kind.__name__, name, word) for word in words)}
        found |= wanted_keys(hint)
    return found
