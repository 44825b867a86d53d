"""Puts back what an import has written on a part, should the bake after it fail."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy

from ...animation import stash
from ...host import curves
from ...host.parts import Part
from ...properties.joint import is_joint
from ...properties.signals import expression_of, set_expression

DRIVE_SETTINGS = ("drive", "position", "use_max_effort", "use_start_position", "use_start_speed")


@contextmanager
def undone_on_failure(parts: Iterable[Part]) -> Iterator[None]:
    """Their keys, transforms and drives, and whether they are Animated.

    They must have their own animation, and not a bake's.
    """
    parts = list(dict.fromkeys(parts))
    with ExitStack() as always, ExitStack() as undo:
        for part in parts:
            undo.callback(stash.apply, part, stash.present(part, stash.TRANSFORMS))
            _keep(undo, part.owner.trunnion_body, ["animated"])
            for name in part.owner.trunnion_joint.coordinates if is_joint(part) else ():
                _keep(undo, getattr(part.owner.trunnion_joint, name), DRIVE_SETTINGS)
                path = f"trunnion_joint.{name}.position"
                if expression := expression_of(part, path):
                    undo.callback(set_expression, part, path, 0, expression.text)
        for each in {part.object for part in parts}:
            spare = bpy.data.actions.new("Spare")
            always.callback(bpy.data.actions.remove, spare)
            kept = curves.ensure_bag(spare, curves.new_slot(spare, each))
            for curve in curves.active_curves(each):
                curves.copy_curve(curve, kept)
            data = each.animation_data
            undo.callback(_put_keys_back, each, kept, bool(data), bool(data and data.action))
        yield
        undo.pop_all()


def _keep(undo: ExitStack, settings: Any, names: Iterable[str]) -> None:
    for name in names:
        undo.callback(setattr, settings, name, getattr(settings, name))


def _put_keys_back(each: Any, kept: Any, had_data: bool, had_action: bool) -> None:
    bag = curves.active_bag(each)
    for curve in curves.curves_in(bag):
        curves.remove_curve(bag, curve)
    for curve in curves.curves_in(kept):
        curves.copy_curve(curve, bag)
    if not had_action and each.animation_data and each.animation_data.action:
        bpy.data.actions.remove(each.animation_data.action)
    if not had_data:
        each.animation_data_clear()
