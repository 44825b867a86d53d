"""Which vehicle the sidebar is about."""

from typing import Any

from ...host.parts import Part, active_part, with_role
from .members import Duty, car_of, is_car, job_of


def chassis_in(context: Any) -> Part | None:
    """The body of the vehicle that the active part belongs to, or else of the only one."""
    owners: dict[Part | None, Part] = {}
    for tyre in with_role(context.scene, "TYRE"):
        chassis = Part.referred(tyre.owner.trunnion_tyre.chassis)
        if chassis and chassis.body:
            is_towed = job_of(chassis.body) == Duty.TRAILER and car_of(chassis.body)
            leader = (is_towed and Part(car_of(chassis.body)).body) or chassis.body
            owners[chassis.body] = owners[tyre.body] = leader
    active, found = active_part(context), set(owners.values())
    if active and active.body and active.body in owners:
        return owners[active.body]
    for driver in with_role(context.scene, "DRIVER") if active and len(found) > 1 else ():
        if any(row.object == context.active_object for row in driver.owner.trunnion_driver.marks):
            return driver.body
    return found.pop() if len(found) == 1 else None


def driver_of(scene: Any, chassis: Part) -> Part | None:
    return next((each for each in with_role(scene, "DRIVER") if each.body == chassis), None)


def car_for(part: Part) -> Any:
    """The driver of the made car that a part belongs to or rides on."""
    return next(filter(None, map(car_of, part.lineage())), None)


def car_in(context: Any) -> Any:
    """The made car that the active or a selected part belongs to, or else the only one."""
    cars = [
        each for each in context.scene.objects if each.trunnion_role == "DRIVER" and is_car(each)
    ]
    parts = filter(
        None, [active_part(context), *map(Part, context.selected_objects if cars[1:] else ())]
    )
    return next(
        (car for each in parts if (car := car_for(each)) in cars),
        cars[0] if len(cars) == 1 else None,
    )


def terrains_under(scene: Any, chassis: Part | None) -> list[Any]:
    """The Empties of those that its tyres roll on."""
    tyres = (each.owner.trunnion_tyre for each in with_role(scene, "TYRE"))
    own = (each for each in tyres if (end := Part.referred(each.chassis)) and end.body == chassis)
    return list(dict.fromkeys(each.terrain for each in own if chassis and each.terrain))
