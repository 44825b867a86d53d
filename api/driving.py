"""Directing a driver: its speed and pace, its stunts and its marks."""

from typing import Any

import bpy

from ..scene.host import units, versioning
from ..scene.host.parts import Owner, Part
from ..scene.rig.builder import Builder, building
from ..scene.rig.elements import driver as drivers
from ..scene.rig.previews import Preview, previews_of
from ..scene.rig.reading import read_rig, split
from ..solver.errors import TrunnionError
from ..solver.spatial.values import Table
from . import arguments
from .arguments import Triple, Value

__all__ = ["add_mark", "drive", "planned_speeds", "remove_mark"]


@arguments.naming
def drive(
    car: Owner,
    *,
    speed: Value | None = None,
    pace: float | None = None,
    exact: bool | None = None,
    drift: Value | None = None,
    handbrake: Value | None = None,
    wheelspin: Value | None = None,
) -> None:
    """Change how a driver drives. What is not given stays.

    `pace` is from 0, gentle, to 1, flat out. With `exact`, the speed is held whatever the bends.
    `drift` is in radians, and `handbrake` and `wheelspin` are from 0 to 1.
    """
    part, scene = _driver(car), bpy.context.scene
    settings = part.owner.trunnion_driver
    given = {"speed": speed, "drift": drift, "handbrake": handbrake, "wheelspin": wheelspin}
    signals = {
        name: arguments.signal(each, name) for name, each in given.items() if each is not None
    }
    pace = arguments.optional_number(pace, "pace")
    for name, value in (signals | {"pace": pace or 0.0}).items():
        field = settings.bl_rna.properties[name]
        for each in (
            value.y if isinstance(value, Table) else () if isinstance(value, str) else (value,)
        ):
            if not field.hard_min <= each <= field.hard_max + 1e-6:
                span = f"{field.hard_min:.3g} to {field.hard_max:.3g}" + " radians" * (
                    name == "drift"
                )
                raise TrunnionError(
                    f"Driver {part.name!r}: {name} is {each:g}, but must be from {span}",
                    [part.name],
                )
    if signals.get("drift"):
        _require_path(part, "A drift")
    versioning.stamp(scene)
    for name, signal in signals.items():
        factor = 1.0 / units.metres_per_unit(scene) if name == "speed" else 1.0
        Builder(scene, {}).set_signal(part, f"trunnion_driver.{name}", signal, factor)
    if speed is not None:
        settings.use_speed = True
    if pace is not None:
        settings.pace, settings.use_limit = pace, True
    if exact is not None:
        settings.use_limit = not exact


@arguments.naming
def add_mark(car: Owner, place: Triple | bpy.types.Object, frame: float) -> Any:
    """Have the rear axle be where the path is nearest to `place` on this frame.

    `place` is an object, or a point at which an Empty is made. Returns the mark's object.
    """
    part, scene = _driver(car), bpy.context.scene
    settings, frame = part.owner.trunnion_driver, arguments.number(frame, "frame")
    _require_path(part, "A mark")
    for row in settings.marks:
        if row.object and row.object.users_scene and abs(row.frame - frame) < 1e-3:
            problem = f"{part.name!r} is already due at {row.object.name!r} on frame {frame:g}"
            raise TrunnionError(f"{problem}: choose another frame", [part.name, row.object.name])
    if isinstance(place, bpy.types.Object):
        mark = arguments.part_in_scene(place).object
    else:
        location = arguments.vector(place, "place")
        with building(scene, {}) as builder:
            mark = drivers.new_mark(builder, "Mark", location, settings.wheelbase)
    versioning.stamp(scene)
    drivers.add_mark(settings, mark, frame)
    return mark


def remove_mark(car: Owner, mark: bpy.types.Object | int) -> None:
    """By its object, which stays in the scene, or by its place in the driver's `marks`."""
    part = _driver(car)
    rows = part.owner.trunnion_driver.marks
    found = [index for index, row in enumerate(rows) if mark in (index, row.object)]
    if not found:
        name = getattr(mark, "name", mark)
        raise TrunnionError(f"{part.name!r} has no mark {name!r}", [part.name])
    for index in reversed(found):
        rows.remove(index)
    part.object.update_tag()


def planned_speeds(car: Owner) -> Preview:
    """What the viewport shows before a bake: `points`, `speeds`, `is_airborne` and `late`."""
    part = _driver(car)
    _require_path(part, "A plan")
    for rig in split(read_rig(bpy.context.scene)):
        for preview in previews_of(rig):
            if preview.driver == part.name:
                return preview
    problem = "has no plan: that needs a speed that is a number or keys, and wheels at both ends"
    raise TrunnionError(f"{part.name!r} {problem}", [part.name])


def _driver(owner: Owner) -> Part:
    part = arguments.editable(owner)
    if part.role != "DRIVER":
        raise TrunnionError(f"{part.name!r} is not the Empty of a driver", [part.name])
    return part


def _require_path(driver: Part, what: str) -> None:
    settings = driver.owner.trunnion_driver
    if not settings.path or settings.guide.object:
        problem = f"{what} needs {driver.name!r} to follow a path: choose its Path"
        raise TrunnionError(
            problem + ", and clear Follow Keys Of" * bool(settings.guide.object), [driver.name]
        )
