"""What the scenes are built from."""

import bpy
import numpy as np

from support.scenes import box, linked
from trunnion import api
from trunnion.scene.host.parts import Part
from trunnion.scene.measures.meter import Meter
from trunnion.scene.properties.joint import is_joint

from .observing import owners

X, Y, Z = (1, 0, 0), (0, 1, 0), (0, 0, 1)
REPORTERS = {"SPRING", "BUSHING", "CONTACT", "TYRE", "AERO", "DRIVER"}


def body(name, at, size=(0.4, 0.2, 0.1), **arguments):
    made = box(name, size, at)
    api.add_body(made, **arguments)
    return made


def hinged(name, at, axis=Y, to=None):
    """A body whose centre is beside its hinge. Returns both."""
    made = body(name, np.add(at, (0.1, 0.05, 0.02)))
    return made, api.add_joint("revolute", to, made, point=at, axis=axis, name=f"{name} Hinge")


def curve(name, points, closed=False):
    data = bpy.data.curves.new(name, "CURVE")
    data.dimensions = "3D"
    spline = data.splines.new("NURBS")
    spline.points.add(len(points) - 1)
    for point, each in zip(spline.points, points, strict=True):
        point.co = (*each, 1)
    spline.use_endpoint_u, spline.use_cyclic_u = not closed, closed
    return linked(name, data)


def collection(name, *objects):
    made = bpy.data.collections.new(name)
    bpy.context.scene.collection.children.link(made)
    for each in objects:
        made.objects.link(each)
    return made


def assign(settings, **values):
    for name, value in values.items():
        setattr(settings, name, value)
    return settings


def choices(settings, name):
    return [item.identifier for item in settings.bl_rna.properties[name].enum_items]


def measure_the_state():
    """Lists measures of a baked scene that read all of its state: speeds and memories too."""
    meter = Meter(bpy.context.scene)
    for name, owner in owners().items():
        role = getattr(owner, "trunnion_role", "")
        for coordinate in (
            owner.trunnion_joint.coordinates if role and is_joint(Part.of(owner)) else ()
        ):
            for quantity in ("COORDINATE", "SPEED"):
                label = f"{name} {coordinate} {quantity.lower()}"
                api.add_measure(quantity, owner, coordinate=coordinate, name=label).plot = False
        for report in meter.reports(Part.of(owner)) if role in REPORTERS else ():
            api.add_measure("REPORT", owner, report=report, name=f"{name} {report}").plot = False
    api.add_measure("ENERGY", None, name="All energy")
