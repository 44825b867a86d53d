"""Random linkages whose every end is a little out."""

import bpy
import numpy as np
from mathutils import Vector

from trunnion import api

from .mechanisms import meet
from .scenes import armature, box, path_of

FRAMES = np.arange(1, 26, 2)


def random_pins(seed):
    """Of a crank-rocker or, for an odd seed, a slider-crank. The links are about 1 m long."""
    random = np.random.default_rng(seed)
    crank, angle = random.uniform(0.15, 0.3), random.uniform(0, 2 * np.pi)
    tip = crank * np.array([np.cos(angle), np.sin(angle)])
    coupler = random.uniform(0.8, 1.0)
    if seed % 2:
        height = random.uniform(-0.15, 0.15)
        far = np.array([tip[0] + np.sqrt(coupler**2 - (height - tip[1]) ** 2), height])
        last = far + (0.2, 0)
    else:
        last = np.array([random.uniform(0.85, 1.0), 0.0])
        far = meet(tip, coupler, last, random.uniform(0.6, 0.8))
    return [np.array([x, 0.0, z]) for x, z in ((0, 0), tip, far, last)]


def linkage(pins, error, seed, slides=False, bones=True, connected=False):
    """Its crank makes one turn in a second. Returns the crank, the coupler and the last link."""
    random = np.random.default_rng(seed)
    bpy.context.scene.frame_end = 25

    def placed(pin):
        return Vector(pins[pin] + random.uniform(-error, error, 3))

    spans = [(placed(a), placed(b)) for a, b in ((0, 1), (1, 2), (2, 3) if slides else (3, 2))]
    if bones:
        links, joints = _bones(spans, slides, connected)
    else:
        links = [box("Link", (0.05, 0.05, 0.05), (head + tail) / 2) for head, tail in spans]
        tilted = [np.array([0, 1, 0]) + random.uniform(-4 * error, 4 * error, 3) for _ in links]
        tilted[2] = spans[2][1] - spans[2][0] if slides else tilted[2]
        kinds = ("revolute", "revolute", "prismatic" if slides else "revolute")
        for each in links:
            api.add_body(each)
        joints = [
            api.add_joint(kind, a, b, point=span[0], axis=axis)
            for kind, a, b, span, axis in zip(
                kinds, (None, links[0], None), links, spans, tilted, strict=True
            )
        ]
    api.add_joint("revolute", links[1], links[2], point=placed(2), axis=(0, 1, 0))
    api.set_drive(joints[0], speed=2 * np.pi)
    return links


def _bones(spans, slides, connected):
    parents = {"crank": None, "coupler": "crank", "last": None}
    rig = armature("Rig", {n: (*span, parents[n]) for n, span in zip(parents, spans, strict=True)})
    bpy.ops.object.mode_set(mode="EDIT")
    for bone in rig.data.edit_bones:
        bone.use_connect = connected and bone.name == "coupler"
        bone.align_roll((0, 1, 0))
    bpy.ops.object.mode_set(mode="OBJECT")
    links = [rig.pose.bones[name] for name in parents]
    for bone in links:
        bone.lock_rotation = (True, True, slides and bone.name == "last")
    links[2].lock_location = (slides, False, slides)
    api.mechanism_from_armature(rig)
    return links, links


def coupler_path(seed, error, **how):
    """Of the middle of the coupler, in a scene of its own."""
    bpy.data.batch_remove(list(bpy.data.objects))
    _, coupler, _ = linkage(random_pins(seed), error, seed, bool(seed % 2), **how)
    api.bake()
    return path_of(coupler, FRAMES, (0, getattr(coupler, "length", 0) / 2, 0))


def miss(seed, error=0.005, **how):
    """The farthest that the coupler gets from the exact linkage's."""
    found, exact = (coupler_path(seed, each, **how) for each in (error, 0.0))
    return np.linalg.norm(found - exact, axis=1).max()
