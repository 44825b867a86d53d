"""A short text that changes whenever the scaling would."""

import hashlib
from typing import Any

from .. import curves
from ..parts import Part
from .curves import setting_curves, settings_of
from .listing import MARKERS, listed_parts

NOT_SETTINGS = {"rna_type", "name", "rows", "active_row", "applied", "problem", *MARKERS}


def plain_settings(settings: Any) -> dict[str, Any]:
    """The numbers, switches and choices of an entry or of the scene's options."""
    names = [each.identifier for each in settings.bl_rna.properties]
    values = {name: getattr(settings, name) for name in names if name not in NOT_SETTINGS}
    return {
        name: value if isinstance(value, int | float | str) else tuple(value)
        for name, value in values.items()
    }


def settings_digest(scene: Any) -> str:
    """Empty for a scene that has nothing to scale or to slow."""
    parts = listed_parts(scene)
    if not parts and _described(scene)["time_scale"] == 1.0:
        return ""
    described = [scene.frame_start, scene.frame_end, _described(scene)]
    described.append(scene.camera.name if scene.camera and scene.trunnion_scaling.caption else "")
    for part in parts:
        entry = part.owner.trunnion_scaling
        markers = [getattr(entry, name) for name in MARKERS]
        pointed = [(each.object_name, each.bone, Part.is_lost(each)) for each in markers]
        described += [part.name, _described(part), pointed]
    return hashlib.sha256(repr(described).encode()).hexdigest()[:16]


def _described(holder: Any) -> dict[str, Any]:
    values = plain_settings(settings_of(holder))
    for (name, index), curve in setting_curves(holder).items():
        # A keyed value changes with the current frame, so its keys stand for it.
        now, keys = values.get(name), curves.digest(curve)
        values[name] = (*now[:index], keys, *now[index + 1 :]) if isinstance(now, tuple) else keys
    return values
