"""A button for each kind of force element."""

from typing import Any

import bpy

from ..scene.forces import FORCES
from ..scene.forces.kind import ForceKind
from .base import AddElement, at_cursor

RATES = ("stiffness", "damping", "angular_stiffness", "angular_damping")


class AddForce(AddElement):
    kind: Any = None

    def add(self, scene: bpy.types.Scene, *parts: Any) -> Any:
        from .. import api
        from ..scene.tools.suggestions import rest_point, spring_rates

        kind, (a, b) = type(self).kind, [None, *parts][-2:]
        values: dict[str, Any] = {"a": a, "b": b} if "b" in kind.bodies else {"body": b}
        if "end" in kind.sorts:
            for name, each in (("point_a", a), ("point_b", b)):
                shown = each.matrix_world.translation if each else scene.cursor.location
                values[name] = rest_point(scene, each, shown)
        else:
            values["point"] = at_cursor(scene, b)
        rates = spring_rates(scene, list(parts), kind.hertz) if kind.hertz else ()
        for name, rate in zip(RATES, rates, strict=False):
            if field := kind.settings.bl_rna.properties.get(name):
                values[name] = [rate] * 3 if field.is_array else rate
        values |= {name: getattr(self, name, first) for name, first in kind.first_values.items()}
        return api.add_element(kind.name, **values)


def _operator(kind: ForceKind) -> type:
    name = kind.operator or f"add_{kind.name}"
    asked = {
        name: bpy.props.StringProperty(name=name.title(), description=kind.tip, default=first)
        for name, first in kind.first_values.items()
        if isinstance(first, str)
    }
    members = {
        "bl_idname": f"trunnion.{name}",
        "bl_label": kind.label,
        "bl_description": kind.tip,
        "most_parts": 2 if "b" in kind.bodies else 1,
        "kind": kind,
        "__annotations__": asked,
    }
    return type(f"TRUNNION_OT_{name}", (AddForce,), members)


CLASSES = list(map(_operator, FORCES))
