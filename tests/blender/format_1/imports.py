"""What imports leave: a URDF robot, a recording and a Rigid Body World. Settled, on numpy."""

import tempfile
from pathlib import Path

import bpy

from support import robots
from support.scenes import box, linked, select
from trunnion import api

from .kit import hinged
from .observing import LAST_FRAME


def build(scene):
    scene.trunnion.backend, scene.trunnion.settle = "NUMPY", True
    rigid_bodies()
    with tempfile.TemporaryDirectory() as folder:
        rig = robot(Path(folder))
        recording(Path(folder))
    scene.frame_end = LAST_FRAME
    api.set_effort(rig.pose.bones["arm"], "-60 * time")
    api.add_force(scene.objects["Gate"], point=(0.6, 6, 0), force=("20 * time", 0, 0))
    api.add_scaling(rig.pose.bones["arm"], rotation=2)
    api.add_scaling(scene.objects["Tracked"], translation=(1, 1, 4))
    api.bake()


def rigid_bodies():
    post, gate = box("Post", (0.1, 0.1, 0.1), (0, 6, 0)), box("Gate", (1, 0.4, 0.1), (0.6, 6, 0))
    for each, kind in ((post, "PASSIVE"), (gate, "ACTIVE")):
        select(each)
        bpy.ops.rigidbody.object_add(type=kind)
    pin = linked("Pin", None, (0, 6, 0))
    pin.rotation_euler.x = 1.2
    select(pin)
    bpy.ops.rigidbody.constraint_add(type="HINGE")
    pin.rigid_body_constraint.object1, pin.rigid_body_constraint.object2 = post, gate
    api.convert_rigid_body_world()


def robot(folder):
    look = robots.visual('<box size="0.3 0.1 0.1"/>')
    limit = '<limit lower="-1" upper="1" effort="9" velocity="1"/><dynamics damping="0.2"/>'
    mimic = '<mimic joint="shoulder" multiplier="-0.5" offset="0.1"/>'
    path = robots.urdf(
        folder,
        robots.link("base", 2),
        *(robots.link(name, 1, "0.2 0 0", inner=look) for name in ("arm", "hand", "finger")),
        robots.joint("shoulder", "revolute", "base", "arm", "0 0 1", axis="0 1 0", inner=limit),
        robots.joint("reach", "prismatic", "arm", "hand", "0.4 0 0", axis="1 0 0", inner=limit),
        robots.joint("grip", "continuous", "hand", "finger", "0.4 0 0", axis="0 0 1", inner=mimic),
    )
    return api.import_urdf(path).armature


def recording(folder):
    hinged("Wiper", (0, 3, 0))
    rows = ["time,Tracked.x,Tracked.z,Tracked.yaw,Wiper Hinge.angle"]
    rows += [f"{t},{t},{0.1 * t * t},{-t},{2 * t * t}" for t in (0, 0.1, 0.17, 0.3, 0.4)]
    api.import_motion(robots.written(folder / "run.csv", "\n".join(rows)))
