"""Scaling settings as plain data, to tell whether they have changed."""

import hashlib
from functools import cache
from typing import Any

import bpy

from ..animation.causes import Causes
from ..animation.sampling import Animation
from ..host import curves
from ..host.parts import Part
from ..rig.elements.body import is_simulated
from . import caption
from .curves import setting_curves, setting_drivers, settings_of
from .listing import MARKERS, listed_parts

NOT_SETTINGS = {
    "rna_type",
    "name",
    "rows",
    "active_row",
    "applied",
    "problem",
    "cautions",
    *MARKERS,
}


def plain_settings(settings: Any) -> dict[str, Any]:
    """The numbers, switches and choices of an entry or of the scene's options."""
    return {
        name: getattr(settings, name)[:] if is_array else getattr(settings, name)
        for name, is_array in _names(settings.bl_rna.identifier)
    }


def described(holder: Any) -> dict[str, Any]:
    """The settings of a Part or a scene, whatever the current frame."""
    settings = settings_of(holder)
    values = plain_settings(settings)
    sources = {key: curves.digest(each) for key, each in setting_curves(holder).items()}
    sources |= {key: each.driver.expression for key, each in setting_drivers(holder).items()}
    for (name, index), source in sources.items():
        now = values.get(name)
        in_place = (*now[:index], source, *now[index + 1 :]) if isinstance(now, tuple) else source
        values[name] = in_place
    for name in MARKERS if isinstance(holder, Part) else ():
        marker = getattr(settings, name)
        if marker.object or marker.object_name:
            values[name] = (
                marker.object and marker.object.name_full,
                marker.bone,
                Part.is_lost(marker),
            )
    return values


def settings_digest(scene: Any) -> str:
    """Empty for a scene that has nothing to scale or to slow."""
    parts, options = listed_parts(scene), described(scene)
    if not parts and options["time_scale"] == 1.0:
        return ""
    camera = caption.placed_by(scene) if options["caption"] else ""
    entries = [(part.name, described(part)) for part in parts]
    text = repr((scene.frame_start, scene.frame_end, camera, options, entries))
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def sources_digest(scene: Any) -> str:
    """Of all that moves the listed parts that are not simulated. Empty if there are none."""
    causes = Causes(Animation(scene))
    for part in listed_parts(scene):
        if not is_simulated(part):
            causes.gather(part, with_lineage=True)
    return hashlib.sha256(repr(causes.found).encode()).hexdigest() if causes.found else ""


@cache
def _names(kind: str) -> list[tuple[str, bool]]:
    group: Any = bpy.types.PropertyGroup.bl_rna_get_subclass_py(kind)
    fields = [each for each in group.bl_rna.properties if each.identifier not in NOT_SETTINGS]
    return [(each.identifier, getattr(each, "is_array", False)) for each in fields]
