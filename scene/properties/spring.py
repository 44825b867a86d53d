"""The settings of a spring between two points."""

import bpy

from . import fields
from .reference import PartReference


class CurvePoint(bpy.types.PropertyGroup):
    x: fields.number("Input", "The extension in m, or its speed in m/s")
    y: fields.number("Tension", "In N. Negative pushes")


class ForceCurve(bpy.types.PropertyGroup):
    points: fields.collection("Points", "The curve's points, in any order", CurvePoint)
    smooth: fields.switch("Smooth", "Join the points by a smooth curve, not by straight lines")
    extrapolate: fields.switch(
        "Extrapolate", "Carry on past the last points instead of levelling off", default=True
    )
    noise: fields.number("Noise", "How far, in N, a smooth curve may miss the points", min=0.0)


class SpringSettings(bpy.types.PropertyGroup):
    a: fields.pointer("Body A", "The body at this end. Empty is the ground", PartReference)
    b: fields.pointer("Body B", "The body at the other end. Empty is the ground", PartReference)
    end: fields.pointer("End on B", "The Empty at the other end", bpy.types.Object)
    stiffness: fields.number("Stiffness", "In N/m", min=0.0)
    damping: fields.number("Damping", "In N s/m", min=0.0)
    preload: fields.number("Preload", "Tension at the rest length, in N. Negative pushes")
    use_rest_length: fields.switch("Set Rest Length", "Give it instead of taking it as drawn")
    rest_length: fields.number("Rest Length", "The length at no extension", unit="LENGTH", min=0.0)
    curve: fields.pointer("Stiffness Curve", "Further tension by extension", ForceCurve)
    damping_curve: fields.pointer("Damping Curve", "Further tension by speed", ForceCurve)


CLASSES = (CurvePoint, ForceCurve, SpringSettings)

register, unregister = fields.attach(
    [bpy.types.Object],
    trunnion_spring=fields.pointer("Spring", "Settings as a spring", SpringSettings),
)
