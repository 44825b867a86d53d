"""Parts that touch, and letting go."""

from collections.abc import Iterable
from typing import Any

import bpy

from ..scene.host import versioning
from ..scene.host.parts import Owner, Part
from ..scene.host.timing import time_at
from ..scene.properties.contact import SHAPES
from ..scene.properties.joint import is_joint
from ..scene.properties.release import is_animated_body
from ..scene.rig.builder import Builder, building
from ..scene.rig.contact.release import write_release
from ..scene.rig.elements import contact
from ..solver.elements.contact.element import Contact
from ..solver.elements.contact.rolling import RESISTANCE
from ..solver.errors import TrunnionError
from ..solver.mechanism.validation import validate_item
from . import arguments
from .arguments import number, optional_number

__all__ = ["add_contact", "set_contact_shape", "set_release"]

Parts = Owner | bpy.types.Collection | Iterable[Owner]


@arguments.naming
def add_contact(
    a: Parts,
    b: Parts | None = None,
    *,
    friction: float = 0.5,
    static_friction: float | None = None,
    rolling: float = RESISTANCE,
    spinning: float = RESISTANCE,
    bounce: float = 0.2,
    give: float | None = None,
    floor: float = 0.0,
    name: str | None = None,
) -> Any:
    """Make parts touch, and return the contact's Empty.

    Each side is an object, a bone, a collection or a list of objects, and `b` may be a terrain.
    With no `b`, they touch an endless floor at the height `floor`, in Blender's world coordinates.
    Give the same collection or list twice for its parts to touch one another.
    """
    made = Contact(
        name or "Contact",
        (),
        friction=number(friction, "friction"),
        static_friction=optional_number(static_friction, "static_friction"),
        bounce=number(bounce, "bounce"),
        give=optional_number(give, "give"),
        rolling=number(rolling, "rolling"),
        spinning=number(spinning, "spinning"),
    )
    height = number(floor, "floor")
    validate_item(made, (), {})
    with building(bpy.context.scene, {}) as builder:
        own = _side(a, f"{made.name} Parts", builder)
        other = None if b is None else own if b is a else _side(b, f"{made.name} Others", builder)
        if isinstance(own, Part) and own == other:
            raise TrunnionError(f"{own.name!r} cannot touch itself: choose another", [own.name])
        empty = contact.create(made, own, other, builder)
        empty.trunnion_contact.floor = height
        return empty


def _side(given: Parts, name: str, builder: Builder) -> contact.Side:
    if isinstance(given, bpy.types.Collection):
        return given
    parts = [arguments.part_in_scene(each) for each in arguments.parts(given) or ()]
    if not parts:
        raise TrunnionError("A contact needs a part on each side, or None for the floor as `b`")
    if len(parts) > 1 and (bone := next((each for each in parts if each.bone), None)):
        message = f"{bone.name!r} is a bone: give each its own contact, or give the whole armature"
        raise TrunnionError(message, [bone.name])
    return parts[0] if len(parts) == 1 else contact.gathered(parts, name, builder)


def set_contact_shape(object: bpy.types.Object, shape: str) -> None:
    """What it touches with: auto, mesh, sphere, cylinder, capsule, box, plane or none."""
    part = arguments.editable(object)
    chosen = arguments.choice(shape, "shape", (each[0].lower() for each in SHAPES))
    if part.bone:
        raise TrunnionError(
            f"{part.name!r} is a bone: set the shape of an object on it", [part.name]
        )
    versioning.stamp(bpy.context.scene)
    part.object.trunnion_shape = chosen.upper()


@arguments.naming
def set_release(
    owner: Owner,
    *,
    frame: float | None = None,
    force: float | None = None,
    torque: float | None = None,
) -> None:
    """Have a joint let go on a frame, or break above a force (N) or a torque (N m).

    An animated body passes from its keys to the simulation on `frame`. What is not given is off.
    """
    part, scene = arguments.editable(owner), bpy.context.scene
    frame = optional_number(frame, "frame")
    loads = [optional_number(force, "force"), optional_number(torque, "torque")]
    problem = None
    if not is_joint(part) and not is_animated_body(part):
        problem = "is neither a joint nor an animated body, so it has nothing to let go of"
    elif not is_joint(part) and loads != [None, None]:
        problem = "is a body: only a joint can break"
    elif any(each is not None and each <= 0 for each in loads):
        problem = "needs a breaking load above zero"
    if problem:
        raise TrunnionError(f"{part.name!r} {problem}", [part.name])
    versioning.stamp(scene)
    write_release(part, scene, None if frame is None else float(time_at(scene, frame)), *loads)
