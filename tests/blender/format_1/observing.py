"""What is looked at in a file: alike by `make`, on the released version, and by the test."""

import gzip
import json
from pathlib import Path
from unittest import mock

import bpy
import numpy as np

from support.scenes import go_to
from trunnion import api
from trunnion.formats.mechanism_file import read_mechanism
from trunnion.scene.host.curves import active_curves
from trunnion.scene.host.slices import finished
from trunnion.scene.measures.results import take_listed
from trunnion.solver.analysis.simulation import Simulation, simulate

FOLDER = Path(__file__).parent
BLENDS = ("machines", "scaling", "imports", "cars")
EXPORTS = ("machines", "imports", "cars")
LAST_FRAME = 8
FRAMES = (1, 2.5, 4, 5.25, 6.75, LAST_FRAME)


def drag(time, point, reaction, coefficient):
    return -coefficient * (point.velocity - reaction.velocity)


def register_laws():
    api.register_force("format 1 drag", drag)


def open_blend(name):
    bpy.ops.wm.open_mainfile(filepath=str(FOLDER / f"{name}.blend"), load_ui=False)
    return bpy.context.scene


def write_record(name, record):
    text = json.dumps(record, indent=0, default=_rounded, allow_nan=False)
    (FOLDER / f"{name}.json.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


def read_record(name):
    return json.loads(gzip.decompress((FOLDER / f"{name}.json.gz").read_bytes()))


def _rounded(array):
    return np.vectorize(lambda number: float(f"{number:.8g}"))(array).tolist()


def plain(value):
    """A setting as JSON holds it: a data-block's name, a list's length."""
    if isinstance(value, bpy.types.ID):
        return value.name
    if isinstance(value, bpy.types.bpy_prop_collection):
        return len(value)
    return value if isinstance(value, str | int | float | None) else list(value)


def blanks():
    """An object, a bone and a scene with nothing set, since files do not store defaults."""
    rig = bpy.data.objects.new("Blank", bpy.data.armatures.new("Blank"))
    bpy.context.scene.collection.objects.link(rig)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones.new("Blank").tail = (0, 1, 0)
    bpy.ops.object.mode_set(mode="OBJECT")
    return {"object": rig, "bone": rig.pose.bones[0], "scene": bpy.data.scenes.new("Blank")}


def owners():
    """All that can hold settings."""
    found = {"(scene)": bpy.context.scene}
    for each in bpy.context.scene.objects:
        found[each.name] = each
        found |= {f"{each.name}/{bone.name}": bone for bone in each.pose.bones} if each.pose else {}
    return found


def poses():
    """On FRAMES: each object's and bone's world matrix, and the vertices of meshes that deform."""
    found = {}
    for frame in FRAMES:
        go_to(frame)
        depsgraph = bpy.context.evaluated_depsgraph_get()
        for original in bpy.context.scene.objects:
            each, name = original.evaluated_get(depsgraph), original.name
            now = {name: each.matrix_world[:3]}
            for bone in each.pose.bones if each.pose else ():
                now[f"{name}/{bone.name}"] = (each.matrix_world @ bone.matrix)[:3]
            if each.type == "MESH" and original.data.shape_keys:
                now[f"{name} (vertices)"] = [vertex.co for vertex in each.data.vertices]
            for label, rows in now.items():
                found.setdefault(label, []).append([row[:] for row in rows])
    return {name: np.array(rows) for name, rows in found.items()}


def measures():
    """The listed measures, with what the plot and the viewport draw of them."""
    scene, found = bpy.context.scene, {}
    results = finished(take_listed(scene)).entries
    for entry, result in zip(scene.trunnion_measures.entries, results, strict=True):
        assert not result.problem, f"{entry.name}: {result.problem}"
        found[entry.name] = result.series.values
        drawn = {
            "previous": result.previous and result.previous.values,
            "trail": result.trail,
            "arrows": result.arrows,
        }
        found |= {f"{entry.name} ({k})": each for k, each in drawn.items() if each is not None}
    return found


def contents():
    """What a bake adds to a file or switches off in it."""
    objects = bpy.context.scene.objects
    return {
        "objects": sorted(objects.keys()),
        "animated": sorted(each.name for each in objects if active_curves(each)),
        "modifiers": {each.name: each.modifiers.keys() for each in objects if each.modifiers},
        "constraints": {
            name: [constraint.enabled for constraint in each.constraints]
            for name, each in owners().items()
            if getattr(each, "constraints", None)
        },
    }


def change_factors():
    """Enlarges each listed part by half as much again, from the stored motion alone."""
    bpy.context.scene.trunnion_scaling.live = False
    for row in bpy.context.scene.trunnion_scaling.rows:
        holder = row.part.object
        entry = (holder.pose.bones[row.part.bone] if row.part.bone else holder).trunnion_scaling
        for name in ("translation", "rotation", "deformation", "heave", "pitch", "roll"):
            setattr(entry, name, (1 + 1.5 * (np.array(getattr(entry, name)) - 1)).tolist())
    with mock.patch.object(Simulation, "advance", side_effect=AssertionError("It simulated")):
        api.apply_scaling()


def simulated(name):
    """How each body of a mechanism file has moved, halfway and at the end."""
    mechanism = read_mechanism(FOLDER / f"{name}.json")
    sample = simulate(mechanism).at([mechanism.duration / 2, mechanism.duration])
    return {body.name: sample.displacement(body.name)[:, :3] for body in mechanism.bodies}
