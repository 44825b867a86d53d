"""Which vehicle the sidebar is about."""

from typing import Any

from ..parts import Part, active_part, with_role


def chassis_in(context: Any) -> Part | None:
    """The body of the vehicle that the active part belongs to, or else of the only one."""
    owners: dict[Part | None, Part] = {}
    for tyre in with_role(context.scene, "TYRE"):
        chassis = Part.referred(tyre.owner.trunnion_tyre.chassis)
        if chassis and chassis.body:
            owners[chassis.body] = owners[tyre.body] = chassis.body
    active, found = active_part(context), set(owners.values())
    if active and active.body and active.body in owners:
        return owners[active.body]
    return found.pop() if len(found) == 1 else None


def driver_of(scene: Any, chassis: Part) -> Part | None:
    return next((each for each in with_role(scene, "DRIVER") if each.body == chassis), None)
