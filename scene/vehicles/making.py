"""Builds a laid-out car in the scene, with a mesh for each link."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ...solver.frames import as_vector
from ...solver.mechanism import Body, Joint
from ...solver.vehicle.axles import WheelShape
from ...solver.vehicle.cars import Car
from ..builder import Builder
from ..elements import KINDS, body, terrain
from ..modelling import struts
from ..modelling.paints import IRON, STEEL, YELLOW
from ..modelling.solids import ball, new_mesh, rod
from ..parts import Part
from ..reader import body_name

CALLIPER_MASS = 1e-3  # of its wheel's: the knuckle's mass already counts it in


def with_callipers(car: Car, wheels: list[WheelShape], centres: dict[Part, np.ndarray]) -> Car:
    """Those that are inside a wheel become bodies, fixed to its knuckle."""
    bodies, joints = list(car.mechanism.bodies), list(car.mechanism.joints)
    for part, centre in centres.items():
        wheel = min(wheels, key=lambda each: float(np.linalg.norm(each.centre - centre)))
        if np.linalg.norm(wheel.centre - centre) < 1.2 * wheel.radius:
            name, point = body_name(part), as_vector(centre)
            mass = CALLIPER_MASS * next(each.mass for each in bodies if each.name == wheel.name)
            bodies.append(Body(name, mass, point))
            joints.append(Joint(f"{name} Mount", "fixed", car.knuckles[wheel.name], name, point))
    return replace(
        car, mechanism=replace(car.mechanism, bodies=tuple(bodies), joints=tuple(joints))
    )


def build_links(builder: Builder, car: Car, radius: float, roads: Sequence[Any]) -> Any:
    """Everything but the user's own parts. Returns the driver's Empty. `radius` is a wheel's."""
    mechanism, size = car.mechanism, radius / builder.scale
    for each in mechanism.bodies:
        if each.name in car.bars:
            builder.parts[each.name] = _link(builder, each, car.bars[each.name], size)
    bpy.context.view_layer.update()  # Empties are sized by their bodies' dimensions
    for ground in mechanism.terrains:
        if terrain.key(ground.name) not in builder.parts:
            terrain.write(ground, builder, roads)
    made = {
        item: kind.write(item, builder)
        for kind in KINDS
        if kind.role != "TERRAIN"
        for item in getattr(mechanism, kind.field)
    }
    for spring in mechanism.springs:
        start, end = made[spring], made[spring].trunnion_spring.end
        length = (end.location - start.location).length
        builder.created.append(struts.attach_coil(start, end, length, 0.17 * size, 7))
        builder.created += struts.attach_ram(start, end, length, 0.07 * size, 0.45 * length)
    for joint in (each for each in mechanism.joints if each.type == "distance"):
        start, end = made[joint], made[joint].trunnion_joint.end
        length = (end.location - start.location).length
        link = struts.child(start, "Mesh", rod((0, 0, 0), (0, length, 0), 0.035 * size, STEEL, 12))
        builder.created.append(link)
        struts.stretch(link, end, length)
    return made[mechanism.drivers[0]]


def _link(builder: Builder, link: Body, bars: Sequence[Any], size: float) -> Part:
    paint = YELLOW if link.name.endswith("Arm") else IRON
    thickness = size * (0.1 if link.name.endswith("Axle") else 0.05)
    solid = []
    for start, end in (np.array(bars) - link.com) / builder.scale:
        solid += rod(start, end, thickness, paint, 12) + ball(end, 1.3 * thickness, paint)
    made = builder.new_object(link.name, new_mesh(link.name, solid))
    made.location = np.divide(link.com, builder.scale)
    body.write(link, Part(made), builder)
    return Part(made)
