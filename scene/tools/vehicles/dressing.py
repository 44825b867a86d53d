"""Whether a car's generated links render, with coils, dampers and rods, or only show as wires."""

from typing import Any

import bpy

from ...host.parts import Part
from ...shapes.modelling import struts
from ...shapes.modelling.paints import STEEL
from ...shapes.modelling.solids import rod
from .members import Duty, enlist, members
from .removing import delete


def dress(scene: bpy.types.Scene, car: Any) -> None:
    is_shown, rig = car.trunnion_car.show_links, members(scene, car, Duty.RIG)
    delete(members(scene, car, Duty.COIL))
    for link in (each.object for each in rig if each.role == "BODY"):
        _show(link, is_shown)
    size = next(each.owner.trunnion_tyre.radius for each in rig if each.role == "TYRE")
    for element in rig if is_shown else ():
        for made in _meshes(element, size):
            enlist(car, Part(made), Duty.COIL, is_made=True)


def _show(link: Any, is_shown: bool) -> None:
    """Exporters take what does not render too, so its faces are put aside."""
    record, present = link.trunnion_member, link.data
    link.hide_render = not is_shown
    if is_shown and record.mesh:
        link.data, record.mesh = record.mesh, None
        bpy.data.batch_remove([] if present.users else [present])
    elif not (is_shown or record.mesh):
        wires = bpy.data.meshes.new(f"{link.name} Wires")
        points, edges = [v.co for v in present.vertices], [e.vertices[:] for e in present.edges]
        wires.from_pydata(points, edges, [])
        link.data, record.mesh = wires, present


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
