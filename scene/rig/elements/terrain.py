"""Terrain: meshes as they render, or flat ground at the height of its Empty."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import bpy

from ....solver.elements.terrain.element import Deck, Patch, Terrain
from ....solver.spatial.values import GROUND, Mesh
from ...animation.riding import ride_on
from ...host.parts import Part, with_role
from ...shapes.changing import is_changing
from ...shapes.mass.shapes import has_shape
from ..builder import Builder
from ..contact.stretching import has_keyed_scale
from ..reader import Reader, refuse, tidy
from ..roads import mesh_of


def key(name: str) -> str:
    """Under which a Builder knows the terrain's Empty."""
    return f"terrain: {name}"


def read(part: Part, reader: Reader) -> Terrain:
    settings = part.owner.trunnion_terrain
    for each in (row.object for row in settings.sources):
        if not (each and each.users_scene):
            which = repr(each.name) if each else "one of its meshes is not set, or"
            advice = "choose another, or take it off the terrain's list"
            raise refuse(part, f"{which} is no longer in the scene: {advice}")
    objects = roads_of(settings)
    is_flat = not (objects or settings.collection)
    _note_changes(part, objects, reader)
    carried: dict[str, list[Any]] = defaultdict(list)
    walls: list[Any] = []
    for each in filter(has_shape, objects):
        carried[reader.carrier(Part(each))].append(each)
    for each in (row.object for row in settings.walls if row.object and row.object.users_scene):
        body = reader.carrier(Part(each))
        (walls if body == GROUND or is_flat else carried[body]).append(each)
    still = carried.get(GROUND, [])
    decks = tuple(
        Deck(body, mesh_of(reader, own)) for body, own in carried.items() if body != GROUND
    )
    materials: Any = bpy.data.materials
    patches = (
        Patch(mesh_of(reader, own, material), tidy(material.trunnion_grip), body)
        for material in materials
        if material.trunnion_grip != 1.0
        for body, own in carried.items()
    )
    scenery = mesh_of(reader, walls)
    return Terrain(
        part.name,
        mesh_of(reader, still) if still or not (is_flat or decks) else None,
        reader.point(part)[2] if is_flat else 0.0,
        "" if settings.roughness == "NONE" else settings.roughness,
        settings.seed,
        tidy(settings.grip),
        decks,
        tuple(each for each in patches if len(each.mesh.triangles)),
        scenery if len(scenery.triangles) else None,
    )


def roads_of(settings: Any) -> list[Any]:
    named = [row.object for row in settings.sources if row.object and row.object.users_scene]
    members = settings.collection.all_objects if settings.collection else ()
    return [*named, *filter(_is_road, members)]


def _is_road(member: Any) -> bool:
    """A collection may hold the vehicles too."""
    if "trunnion_extra" in member:
        return False
    body = Part(member).body
    is_made = body and body.owner.is_property_set("trunnion_member")
    return bool(has_shape(member)) and not (body and (is_made or body in _on_tyres()))


def _on_tyres() -> set[Part | None]:
    tyres = (each.owner.trunnion_tyre for each in with_role(bpy.context.scene, "TYRE"))
    return {(p := Part.referred(end)) and p.body for t in tyres for end in (t.body, t.chassis)}


def _note_changes(part: Part, objects: list[Any], reader: Reader) -> None:
    changing = [
        e for e in objects if is_changing(reader.animation, e) or has_keyed_scale(e, reader)
    ]
    if not changing:
        return
    reader.changing.setdefault(part, []).extend(changing)
    note = f"{changing[0].name!r} changes its shape, but wheels feel it as it is on the start frame"
    for tyre in (each.owner.trunnion_tyre for each in with_role(reader.scene, "TYRE")):
        if tyre.terrain == part.object and (wheel := Part.referred(tyre.body)) and wheel.body:
            reader.notes.setdefault(wheel.body, []).append(note)


def write(terrain: Terrain, builder: Builder, objects: Iterable[Any] = ()) -> Any:
    """Its meshes become new objects, unless `objects` stand for them."""
    empty = builder.empty(terrain.name, "TERRAIN", (0.0, 0.0, terrain.height))
    settings, objects = empty.trunnion_terrain, list(objects)
    settings.roughness, settings.seed = terrain.roughness or "NONE", terrain.seed
    settings.grip = terrain.grip

    def made(word: str, mesh: Mesh, body: str = GROUND) -> Any:
        each = builder.mesh_object(f"{terrain.name} {word}", mesh, builder.parts.get(body))
        ride_on(builder.scene, each, builder.parts.get(body))
        return each

    if terrain.mesh and not objects:
        objects = [made("Mesh", terrain.mesh)]
    objects += [made("Deck", each.mesh, each.body) for each in terrain.decks]
    for patch in terrain.patches:
        objects.append(made("Patch", patch.mesh, patch.body))
        builder.created.append(material := bpy.data.materials.new(f"Grip {patch.grip:g}"))
        material.trunnion_grip = patch.grip  # type: ignore[attr-defined]
        objects[-1].data.materials.append(material)
    if terrain.walls:
        settings.walls.add().object = made("Walls", terrain.walls)
    if objects:
        empty.location.xy = objects[0].matrix_world.translation.xy
    for each in objects:
        settings.sources.add().object = each
    builder.parts[key(terrain.name)] = Part(empty)
    return empty
