"""Cars and roads with no Blender in them. A car faces +X, with its wheels on z = 0."""

from dataclasses import replace

import numpy as np

from trunnion.solver.elements.terrain.element import Terrain
from trunnion.solver.spatial.values import Mesh
from trunnion.solver.vehicle.axles import WheelShape, stance_of
from trunnion.solver.vehicle.cars import lay_out_car
from trunnion.solver.vehicle.presets import PRESETS
from trunnion.solver.vehicle.starting import on_the_road

G = 9.81
RADIUS = 0.33
TYRES = [f"Car {axle} {side} Tyre" for axle in ("Front", "Rear") for side in "LR"]


def wheel_shapes(stations=(1.4, -1.4)):
    return [
        WheelShape(f"Wheel {x} {y}", np.array([x, y, RADIUS]), np.array([0, 1.0, 0]), RADIUS, 0.2)
        for x in stations
        for y in (0.7, -0.7)
    ]


def car(preset="saloon", terrain=None, stations=(1.4, -1.4), **tune):
    stance = stance_of(wheel_shapes(stations), np.array([1.0, 0, 0]))
    return lay_out_car("Car", stance, replace(PRESETS[preset], **tune), terrain).mechanism


def driven(mechanism, duration, first_speed=None, **orders):
    """On the road, with these fields of its driver replaced."""
    driver = replace(mechanism.drivers[0], **orders)
    starter = driver if first_speed is None else replace(driver, speed=first_speed)
    return replace(on_the_road(mechanism, starter), drivers=(driver,), duration=duration)


def with_tyres(mechanism, **fields):
    return replace(mechanism, tyres=tuple(replace(each, **fields) for each in mechanism.tyres))


def grid_mesh(height, xs, ys):
    x, y = np.meshgrid(np.asarray(xs, dtype=float), np.asarray(ys, dtype=float), indexing="ij")
    corner = np.arange(x.size).reshape(x.shape)
    a, b, c, d = corner[:-1, :-1], corner[1:, :-1], corner[1:, 1:], corner[:-1, 1:]
    triangles = np.concatenate([np.stack([a, b, c], -1), np.stack([a, c, d], -1)])
    return Mesh(np.stack([x, y, height(x, y) + 0 * x], -1), triangles)


def ground(height, xs, ys=(-6, 6), **fields):
    return Terrain("Road", grid_mesh(height, xs, ys), **fields)


def joined(*meshes):
    firsts = np.cumsum([0, *(len(each.vertices) for each in meshes)])
    triangles = [each.triangles + first for each, first in zip(meshes, firsts, strict=False)]
    return Mesh(np.vstack([each.vertices for each in meshes]), np.vstack(triangles))


def bend(radius, straight=15.0, turn=np.pi):
    """A route along +X that then turns left."""
    angles = np.linspace(0, turn, 200)
    arc = np.column_stack([straight + radius * np.sin(angles), radius * (1 - np.cos(angles))])
    return ((-5.0, 0.0, 0.0), *((x, y, 0.0) for x, y in arc.tolist()))


def loads(sample, tyres=TYRES):
    return np.column_stack([sample.report(name, "load") for name in tyres])
