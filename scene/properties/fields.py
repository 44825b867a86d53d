"""Property definitions with Trunnion's defaults.

All can be overridden in a linked file. Only those marked `keyable` can be animated.
"""

from collections.abc import Sequence
from typing import Any

import bpy
from bpy import props

from ..host import events

OVERRIDABLE: Any = {"LIBRARY_OVERRIDABLE"}
LONGEST_NAME = 63  # bytes, of an object or a custom property in Blender 4


def _field(define: Any, name: str, description: str, keyable: bool = False, **more: Any) -> Any:
    more.setdefault("options", {"ANIMATABLE"} if keyable else set())
    if define not in (props.PointerProperty, props.StringProperty):
        more.setdefault("update", events.poster("edit"))
    return define(name=name, description=description, override=OVERRIDABLE, **more)


def switch(name: str, description: str, **more: Any) -> Any:
    return _field(props.BoolProperty, name, description, **more)


def switches(name: str, description: str, size: int, **more: Any) -> Any:
    return _field(props.BoolVectorProperty, name, description, size=size, **more)


def integer(name: str, description: str, **more: Any) -> Any:
    return _field(props.IntProperty, name, description, **more)


def number(name: str, description: str, **more: Any) -> Any:
    return _field(props.FloatProperty, name, description, **{"precision": 3, **more})


def vector(name: str, description: str, **more: Any) -> Any:
    defaults = {"precision": 3, "subtype": "XYZ"}
    return _field(props.FloatVectorProperty, name, description, **{**defaults, **more})


def text(name: str, description: str, **more: Any) -> Any:
    return _field(props.StringProperty, name, description, **more)


def choice(name: str, description: str, items: Sequence[tuple[Any, ...]], **more: Any) -> Any:
    """Of a button. A setting that files hold is a `stored_choice`."""
    return _field(props.EnumProperty, name, description, items=items, **more)


def stored_choice(
    name: str,
    description: str,
    items: Sequence[tuple[str, ...]],
    numbers: dict[str, int],
    **more: Any,
) -> Any:
    return choice(name, description, [(*each, numbers[each[0]]) for each in items], **more)


def pointer(name: str, description: str, type: type, **more: Any) -> Any:
    """A data-block, or a group of settings."""
    if issubclass(type, bpy.types.PropertyGroup):
        return _field(props.PointerProperty, name, description, keyable=True, type=type)
    return _field(props.PointerProperty, name, description, type=type, **more)


def collection(name: str, description: str, type: type) -> Any:
    override: Any = OVERRIDABLE | {"USE_INSERTION"}
    return props.CollectionProperty(
        name=name, description=description, type=type, override=override
    )


def attach(owners: Sequence[type], **fields: Any) -> tuple[Any, Any]:
    """The `register` and `unregister` of a module that adds these fields to Blender's types."""

    def register() -> None:
        for owner in owners:
            for name, field in fields.items():
                setattr(owner, name, field)

    def unregister() -> None:
        for owner in owners:
            for name in fields:
                delattr(owner, name)

    return register, unregister


def together(*attached: tuple[Any, Any]) -> tuple[Any, Any]:
    """One `register` and `unregister` for several results of `attach`."""

    def register() -> None:
        for each, _ in attached:
            each()

    def unregister() -> None:
        for _, each in reversed(attached):
            each()

    return register, unregister
