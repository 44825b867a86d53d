"""Contacts. Reading one also gathers its parts' shapes, in `reader.shapes`."""

from dataclasses import replace
from typing import Any

import bpy

from ....solver.elements.contact.element import Contact
from ....solver.elements.contact.shapes import Shape
from ....solver.spatial.frames import as_vector
from ....solver.spatial.values import GROUND, ZERO
from ...animation.sampling import rest_matrix
from ...host.parts import Part, is_in_scene
from ...shapes.mass.shapes import skeleton
from ..builder import Builder
from ..contact.shapes import rides_on, shape_key, shapes_of
from ..contact.skins import body_bones
from ..reader import Reader, refuse, tidy
from . import terrain
from .body import is_simulated

Side = Part | bpy.types.Collection


def read(part: Part, reader: Reader) -> Contact:
    settings = part.owner.trunnion_contact
    own = _members(part, settings.between, settings.part, settings.collection, reader)
    others = []
    if settings.against in {"PART", "COLLECTION"}:
        given = (settings.against, settings.other_part, settings.other_collection)
        others = _members(part, *given, reader)
    if not any(each.body and is_simulated(each.body) for each in (*own, *others)):
        raise refuse(part, f"none of its parts is simulated: make {own[0].name!r} a body")
    shapes, against = _shape_names(part, own, reader), _shape_names(part, others, reader)
    if not set(shapes) <= set(reader.shapes):  # a terrain can only be what is touched
        shapes, against = against, shapes
    if settings.against == "FLOOR":
        height = reader.length(settings.floor)
        against = (f"Floor at {height:g} m" if height else "The Floor",)
        reader.shapes[against[0]] = Shape(against[0], "plane", point=(0.0, 0.0, height))
    bodies = {reader.shapes[n].body if n in reader.shapes else GROUND for n in (*shapes, *against)}
    if len(bodies) < 2:
        raise refuse(part, "all of its parts move as one: choose something else to touch")
    return Contact(
        part.name,
        shapes,
        against,
        friction=tidy(settings.friction),
        static_friction=tidy(settings.static_friction) if settings.use_static_friction else None,
        bounce=tidy(settings.bounce),
        give=reader.length(settings.give) if settings.use_give else None,
        rolling=tidy(settings.rolling),
        spinning=tidy(settings.spinning),
    )


def _members(
    element: Part, kind: str, reference: Any, collection: Any, reader: Reader
) -> list[Part]:
    if kind == "PART":
        chosen = reader.referred(element, reference)
        if chosen is None:
            raise refuse(element, "one of its parts is not set: choose an object")
        parts = [chosen]
    elif collection is None:
        raise refuse(element, "its collection is not set: choose one")
    else:
        parts = [Part(each) for each in collection.all_objects if is_in_scene(each, reader.scene)]
    armatures = [skeleton(each.object) or each.object for each in parts if not each.bone]
    bones = [bone for each in armatures for bone in body_bones(each)]
    parts = sorted({*parts, *bones}, key=lambda each: each.name)
    if kind == "COLLECTION":
        present = set(parts)
        parts = [
            each
            for each in parts
            if _nearest_role(each) in {"", "BODY", "TERRAIN"}
            and "trunnion_extra" not in each.object
            if not any(rides_on(each, above) for above in present & {*each.lineage()} - {each})
        ]
    if not parts:
        raise refuse(element, f"there are no parts in {collection.name!r}: put some in it")
    return parts


def _nearest_role(part: Part) -> str:
    return next((each.role for each in part.lineage() if each.role), "")


def _shape_names(element: Part, parts: list[Part], reader: Reader) -> tuple[str, ...]:
    names = [part.name for part in parts if part.role == "TERRAIN"]
    for part in (part for part in parts if part.role != "TERRAIN"):
        for shape in shapes_of(part, element, reader):
            name = shape.name
            if reader.shapes.setdefault(name, shape) != shape:  # alone here, elsewhere with others
                name = f"{name} ({element.name})"
                reader.shapes[name] = replace(shape, name=name)
            names.append(name)
    if parts and not names:
        raise refuse(element, f"{parts[0].name!r} has no faces to touch with: give it a mesh")
    return tuple(dict.fromkeys(names))


def write(contact: Contact, builder: Builder) -> Any:
    """Once its shapes and terrains have their objects."""

    def side(names: tuple[str, ...], word: str) -> Side:
        parts = [builder.parts.get(shape_key(n)) or builder.parts[terrain.key(n)] for n in names]
        is_alone = len(parts) == 1 and contact.against
        return parts[0] if is_alone else gathered(parts, f"{contact.name} {word}", builder)

    own = side(contact.shapes, "Parts")
    return create(
        contact, own, side(contact.against, "Others") if contact.against else own, builder
    )


def gathered(parts: list[Part], name: str, builder: Builder) -> bpy.types.Collection:
    """A collection that only lists them: it is in no scene, so it shows and hides nothing."""
    collection = bpy.data.collections.new(name)
    builder.created.append(collection)
    for each in dict.fromkeys(part.object for part in parts):
        collection.objects.link(each)
    return collection


def create(contact: Contact, own: Side, other: Side | None, builder: Builder) -> Any:
    """With the contact's numbers. No other side is the floor."""
    first = own if isinstance(own, Part) else next(map(Part, own.all_objects), None)
    point = as_vector(rest_matrix(builder.scene, first)[:3, 3] * builder.scale) if first else ZERO
    carrier = f"carrier:{contact.name}"
    if first:
        builder.parts[carrier] = first
    empty = builder.empty(contact.name, "CONTACT", point, carrier, display="SPHERE")
    settings = empty.trunnion_contact
    if isinstance(own, Part):
        settings.part.point_to(own)
    else:
        settings.between, settings.collection = "COLLECTION", own
    if isinstance(other, Part):
        settings.against = "PART"
        settings.other_part.point_to(other)
    elif other is not None:
        settings.against = "EACH_OTHER" if other == own else "COLLECTION"
        settings.other_collection = other
    settings.friction, settings.bounce = contact.friction, contact.bounce
    settings.rolling, settings.spinning = contact.rolling, contact.spinning
    if contact.static_friction is not None:
        settings.use_static_friction, settings.static_friction = True, contact.static_friction
    if contact.give is not None:
        settings.use_give, settings.give = True, contact.give / builder.scale
    return empty
