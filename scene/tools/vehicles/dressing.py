"""Whether a car's generated links render, with coils, dampers and rods, or only show as wires."""

from typing import Any

import bpy

from ...host.parts import Part
from ...shapes.modelling import struts
from ...shapes.modelling.paints import STEEL
from ...shapes.modelling.solids import rod
from .members import Job, enlist, members
from .removing import delete


def dress(scene: bpy.types.Scene, car: Any) -> None:
    is_shown, rig = car.trunnion_car.show_links, members(scene, car, Job.RIG)
    delete(members(scene, car, Job.COIL))
    for link in (each.object for each in rig if each.role == "BODY"):
        link.hide_render, link.display_type = not is_shown, "TEXTURED" if is_shown else "WIRE"
    size = next(each.owner.trunnion_tyre.radius for each in rig if each.role == "TYRE")
    for element in rig if is_shown else ():
        for made in _meshes(element, size):
            enlist(car, Part(made), Job.COIL, is_made=True)


def _meshes(element: Part, size: float) -> list[Any]:
    start, is_spring = element.object, element.role == "SPRING"
    if not (is_spring or (element.role == "JOINT" and start.trunnion_joint.type == "DISTANCE")):
        return []
    end = (start.trunnion_spring if is_spring else start.trunnion_joint).end
    length = (end.location - start.location).length
    if is_spring:
        coil = struts.attach_coil(start, end, length, 0.17 * size, 7)
        return [coil, *struts.attach_ram(start, end, length, 0.07 * size, 0.45 * length)]
    link = struts.child(start, "Mesh", rod((0, 0, 0), (0, length, 0), 0.035 * size, STEEL, 12))
    struts.stretch(link, end, length)
    return [link]
