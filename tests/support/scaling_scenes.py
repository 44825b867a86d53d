"""Small animated scenes for the scaling tests."""

import bpy
import numpy as np

from support import scenes
from trunnion import api

FRAMES = np.arange(1, 25)


def cube(name, location=(0, 0, 0)):
    return scenes.box(name, location=location)


def armature(count, length=1.0, bend=0.0, connect=True):
    """A chain along X, with the bones' Z up."""
    names = [f"Bone{n:02}" for n in range(count)]
    ends = [(n * length, 0, bend * (n % 2)) for n in range(count + 1)]
    settings = {"use_connect": connect}
    bones = {
        name: (ends[n], ends[n + 1], n and names[n - 1], settings if n else {})
        for n, name in enumerate(names)
    }
    return scenes.armature("Rig", bones)


def key(owner, path, values, interpolation="BEZIER", frames=FRAMES):
    """Keys a property at each frame, from a function of the frame."""
    full_path = path if owner == owner.id_data else f"{owner.path_from_id()}.{path}"
    scenes.key(owner.id_data, full_path, {int(f): values(int(f)) for f in frames}, interpolation)
    return owner


def shake(owner, seed):
    rates, phases = np.random.default_rng(seed).uniform(0.1, 0.4, (2, 6))
    start = np.array(owner.location)
    key(owner, "location", lambda f: start + 0.1 * np.sin(f * rates[:3] + 9 * phases[:3]))
    return key(owner, "rotation_euler", lambda f: 0.1 * np.sin(f * rates[3:] + 9 * phases[3:]))


def poses(owner, frames=FRAMES):
    return np.array([scenes.world(owner, float(frame)) for frame in frames])


def vertices(mesh_object, frames=FRAMES):
    """Evaluated, in the world."""
    found = []
    for frame in frames:
        X = np.array(scenes.world(mesh_object, float(frame)))
        mesh = mesh_object.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
        found.append(np.array([each.co for each in mesh.vertices]) @ X[:3, :3].T + X[:3, 3])
    return np.array(found)


def heading(owner, frames=FRAMES):
    X = poses(owner, frames)
    return np.unwrap(np.arctan2(X[:, 1, 0], X[:, 0, 0]))


def hinged(name, parent, location, point):
    body = cube(name, location)
    api.add_body(body, mass=1.0)
    return body, api.add_joint("revolute", parent, body, point=point, name=f"{name} Pin")
