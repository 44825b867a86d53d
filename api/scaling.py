"""Animation scaling: enlarge small motion, and leave the large motion alone."""

from collections.abc import Iterable, Sequence
from typing import Any

import bpy

from ..scene.bake.edits import catch_up
from ..scene.bake.pipeline import rescale, write_motion
from ..scene.host import events, memory
from ..scene.host.parts import Owner, Part
from ..scene.host.versioning import require_registration, stamp, stamp_part
from ..scene.keys.shot import true_shot
from ..scene.scaling.auto import auto_factors
from ..scene.scaling.digest import plain_settings
from ..scene.scaling.listing import is_listed, listed_parts, show_row, update_rows
from ..solver.errors import TrunnionError
from ..solver.spatial.values import Vector
from . import arguments

__all__ = ["add_scaling", "apply_scaling", "auto_factor", "copy_scaling", "remove_scaling"]


def add_scaling(
    body: Owner,
    *,
    type: str = "RELATIVE",
    translation: Sequence[float] | float = (1, 1, 1),
    rotation: Sequence[float] | float = (1, 1, 1),
    accumulate: bool = True,
    order: str = "AUTO",
    reference: Owner | None = None,
    coordinate: Owner | None = None,
    deformation: float = 1.0,
) -> Any:
    """Lists an object or a bone, or sets these values anew. Returns its entry, which has the rest.

    One number stands for three equal factors. `bake` or `apply_scaling` then writes the keys.
    """
    part = arguments.editable(body)
    values = {
        "type": _choice(part, "type", type),
        "order": _choice(part, "order", order),
        "translation": _factors(part, "translation", translation),
        "rotation": _factors(part, "rotation", rotation),
        "deformation": arguments.number(deformation, f"The deformation factor of '{part.name}'"),
        "accumulate": bool(accumulate),
        "use": True,
        "listed": True,
    }
    markers = arguments.optional_part(reference), arguments.optional_part(coordinate)
    stamp(bpy.context.scene)
    stamp_part(part.owner)
    entry = part.owner.trunnion_scaling
    is_new = not entry.listed
    if is_new and not (entry.is_property_set("baseline")):
        values["baseline"] = "AUTO"
    _set(entry, values)
    for reference_to, marker in zip((entry.reference, entry.coordinate), markers, strict=True):
        # Setting a pointer, even to nothing, has Blender evaluate the whole scene again.
        if marker or reference_to.object or reference_to.object_name:
            reference_to.point_to(marker)
    show_row(bpy.context.scene, part, is_new)
    return entry


def remove_scaling(body: Owner | Iterable[Owner]) -> None:
    """Takes one part or several off the list, and gives them back their true motion."""
    for part in [_listed(each) for each in arguments.several(body)]:
        part.owner.trunnion_scaling.listed = False
    update_rows(bpy.context.scene)
    rescale(bpy.context.scene)


def apply_scaling() -> list[str]:
    """Writes the keys again from the true motion, and returns any warnings. Never simulates."""
    scene: Any = bpy.context.scene
    require_registration()
    catch_up(scene)
    memory.forget_sampled()
    notes = write_motion(scene)
    if not (notes or listed_parts(scene) or true_shot(scene).baked):
        raise TrunnionError(
            "The Animation Scaling list is empty. Select objects or bones, and add them"
        )
    return notes


def auto_factor(body: Owner, *, share: float = 0.1) -> None:
    """Sets a listed part's factors so that its small motion peaks at `share` of its size."""
    part = _listed(body)
    if arguments.number(share, "The share") <= 0:
        raise TrunnionError(f"The share must be a number above 0, not {share!r}")
    with events.muted():
        _set(part.owner.trunnion_scaling, auto_factors(bpy.context.scene, part, share))


def copy_scaling(source: Owner, bodies: Iterable[Owner]) -> None:
    """Lists `bodies` with the settings of `source`, but for those that name a piece of a part."""
    entry = _listed(source).owner.trunnion_scaling
    values = plain_settings(entry)
    del values["reference_node"]
    reference = Part.referred(entry.reference)
    for part in [arguments.editable(body) for body in arguments.several(bodies)]:
        _set(part.owner.trunnion_scaling, values)
        if part != reference:
            part.owner.trunnion_scaling.reference.point_to(reference)
    update_rows(bpy.context.scene)


def _set(entry: Any, values: dict[str, Any]) -> None:
    with events.muted():
        for name, value in values.items():
            setattr(entry, name, value)


def _listed(body: Owner) -> Part:
    part = arguments.editable(body)
    if not is_listed(part):
        raise TrunnionError(f"'{part.name}' is not in the Animation Scaling list", (part.name,))
    return part


def _choice(part: Part, name: str, value: str) -> str:
    entry = part.owner.bl_rna.properties["trunnion_scaling"].fixed_type
    choices = [item.identifier.lower() for item in entry.properties[name].enum_items]
    return arguments.choice(value, f"scaling {name} for '{part.name}' called", choices).upper()


def _factors(part: Part, name: str, given: Any) -> Vector:
    three = given if hasattr(given, "__len__") else [given] * 3
    return arguments.vector(three, f"The {name} factors of '{part.name}'")
