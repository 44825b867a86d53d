"""A car on each kind of suspension, each driven in another way."""

import bpy
import numpy as np
from mathutils import Matrix

from support.cars import grid_mesh
from support.scenes import armature, box, key, mesh_object
from trunnion import api

from .kit import assign, choices, collection, curve

RADIUS = 0.33
CORNERS = {"FL": (1.4, 0.75), "FR": (1.4, -0.75), "BL": (-1.4, 0.75), "BR": (-1.4, -0.75)}


def build(scene):
    scene.trunnion.backend = "WASM"
    for add in (on_a_road, keyed, of_bones, on_its_pedals):
        api.exaggerate_suspension(add(), 3, roll=2, keep_wheels_on_ground=add != of_bones)
    for roughness in choices(scene.objects["Road Terrain"].trunnion_terrain, "roughness")[3:]:
        api.add_terrain(roughness=roughness, name=f"Class {roughness}")
    api.bake()


def model(name, y, z=0.0):
    wheels = []
    for corner, (ahead, left) in CORNERS.items():
        place = (ahead, y + left, z + RADIUS)
        bpy.ops.mesh.primitive_cylinder_add(
            vertices=16, radius=RADIUS, depth=0.22, location=place, calc_uvs=False
        )
        wheels.append(assign(bpy.context.object, name=f"{name} Wheel.{corner}"))
        wheels[-1].data.transform(Matrix.Rotation(np.pi / 2, 4, "X"))
    return box(name, (4, 1.3, 0.7), (0, y, z + 0.7)), wheels


def on_a_road():
    """Its mesh has enough triangles for a mechanism file to pack them."""
    bumps = grid_mesh(
        lambda x, y: 0.02 * np.sin(2 * x + y), np.linspace(-5, 9, 43), np.linspace(-3, 3, 13)
    )
    road = mesh_object("Road", bumps.vertices, bumps.triangles.tolist())
    terrain = api.add_terrain(road, roughness="A", seed=3, grip=0.9, name="Road Terrain")
    verge = mesh_object("Verge", [(-5, 3, 0), (9, 3, 0), (2, 5, 0)], [(0, 1, 2)])
    terrain.trunnion_terrain.collection = collection("Verges", verge)
    lap = [(-10, 0, 0), (-3, 0, 0), (3, 0, 0), (12, 1, 0), (12, 20, 0), (-10, 20, 0)]
    body, wheels = model("Sports", 0)
    return api.make_car(
        body,
        wheels,
        terrain=terrain,
        path=curve("Lap", lap, closed=True),
        speed=[(0, 8), (0.4, 9)],
        preset="sports",
        suspension="double_wishbone",
        callipers=[box("Calliper", (0.1, 0.05, 0.1), (1.2, 0.75, RADIUS))],
    )


def keyed():
    body, wheels = model("Keyed", 10)
    key(body, "location", {1: (0, 10, 0.7), 25: (8, 10.3, 0.7)}, "LINEAR")
    key(body, "rotation_euler", {1: (0, 0, 0), 25: (0, 0, 0.1)}, "LINEAR")
    return api.make_car(body, wheels, suspension="macpherson")


def of_bones():
    body, wheels = model("Skin", 20)
    bones = {"chassis": ((0, 20, 0.5), (0, 21, 0.5), None)}
    for corner, each in zip(CORNERS, wheels, strict=True):
        bones[f"wheel.{corner}"] = (each.location, np.add(each.location, (0, 0.2, 0)), "chassis")
    rig = armature("Bones", bones)
    for each, name in zip([body, *wheels], bones, strict=True):
        each.vertex_groups.new(name=name).add(range(len(each.data.vertices)), 1, "REPLACE")
        each.modifiers.new("Skin", "ARMATURE").object = rig
    chassis, *rims = (rig.pose.bones[name] for name in bones)
    car = api.make_car(chassis, rims, speed=6, suspension="simple", roughness="B")
    key(car, "trunnion_driver.steer", {1: 0.0, 9: 0.15})
    return car


def on_its_pedals():
    """It starts as it is drawn, and has none of the usual numbers."""
    body, wheels = model("Jeep", 30, z=0.5)
    car = api.make_car(body, wheels, preset="off_road", suspension="solid_axle", collide=True)
    driver = assign(car.trunnion_driver, use_speed=False, start_on_road=False, lock=0.5)
    assign(driver, throttle=0.8, brake=0.02, steer=0.1)
    driver.wheels[0].strain = 0.01
    tyre = assign(driver.wheels[0].tyre.trunnion_tyre, strain=(0.001, 0.002), damping=350)
    assign(tyre, longitudinal_stiffness=18, cornering_stiffness=14, camber_stiffness=0.7)
    assign(tyre, shape=1.5, curvature=-0.2, load_sensitivity=0.15)
    assign(tyre, relaxation_length=0.35, rolling_resistance=0.02)
    numbers = {"area": 1.5, "drag": 0.5, "side": 0.6, "lift": -0.4, "density": 1.1}
    air = api.add_aero(
        body, point=(-1, 30, 2), forward=(1, 0, 0), wind=(-9, "9 * time", 0), **numbers
    )
    air.rotation_euler.x = car.rotation_euler.x = 0.01
    return car
