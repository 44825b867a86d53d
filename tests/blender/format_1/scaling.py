"""Bones, flexible parts and every way to scale, at a unit scale of a half and in slow motion."""

import bpy

from support.scenes import armature, box, key, linked
from trunnion import api

from .kit import Y, assign, body, choices


def build(scene):
    scene.unit_settings.scale_length = 0.5
    scene.trunnion_scaling.live = False
    for add in (bones, beams, keyed, deforming):
        add()
    scene.camera = linked("Camera", bpy.data.cameras.new("Camera"), (0, 0, 20))
    assign(scene.trunnion_scaling, ghost=True, caption=True, time_scale=0.8, live=False)
    key(scene, "trunnion_scaling.strength", {1: 0.5, 6: 1.0})
    api.bake()
    scene.trunnion_scaling.live = True


def bones():
    """A keyed root carries a limb, whose own keys and constraint the bake displaces."""
    points = [(0, 0, 2), (0.5, 0, 2), (1, 0.1, 2.1), (1.5, 0, 2), (2, 0.1, 2)]
    names = ["Root", "Thigh", "Shin", "Toe"]
    parents = [None, *names]
    rig = armature("Limb", {n: (*points[i : i + 2], parents[i]) for i, n in enumerate(names)})
    root, *limb = (rig.pose.bones[name] for name in names)
    key(rig, 'pose.bones["Root"].location', {1: (0, 0, 0), 9: (0.1, 0, 0.2)})
    key(rig, 'pose.bones["Toe"].rotation_quaternion', {1: (1, 0, 0, 0), 9: (0.9, 0.3, 0, 0)})
    api.mechanism_from_armature(rig)
    api.add_body(root, animated=True)
    limb[0].rotation_mode, limb[1].rotation_mode = "ZXY", "AXIS_ANGLE"
    limb[1].constraints.new("LIMIT_SCALE")
    for bone, axes in zip(limb, ("XY", "YZ", "ZX"), strict=True):
        assign(bone.trunnion_joint, type="REVOLUTE", bone_axis=axes[0], bone_axis2=axes[1])
        api.set_joint_spring(bone, stiffness=8, damping=0.05)
        bone.trunnion_body.mass_from, bone.trunnion_body.mass = "MASS", 0.5
    api.set_effort(limb[2], "0.3 * sin(9 * time) - 0.1 * Q('Limb/Shin')")
    api.add_scaling(limb[0], rotation=2).baseline = "STATIC"
    api.add_scaling(limb[2], rotation=3)
    shoe = box("Shoe", (0.1, 0.2, 0.1))
    shoe.parent, shoe.parent_type, shoe.parent_bone = rig, "BONE", "Toe"


def beams():
    for y, section in ((3, {"width": 0.02, "wall": 0.002}), (4, {"width": 0.04, "height": 0.01})):
        chain = {f"B{i}": ((i, y, 0), (i + 1, y, 0), f"B{i - 1}" if i else None) for i in range(3)}
        first = armature(f"Beam {y}", chain).pose.bones["B0"]
        api.make_flexible(first, material="WOOD", **section).damping = 0.05
        api.add_scaling(first, deformation=2).reference_node = "B1" if y == 4 else ""
    tip = body("Tip", (3.1, 4, 0), mass=0.05)
    api.add_joint("revolute", first.id_data.pose.bones["B2"], tip, point=(3, 4, 0), axis=Y)
    # Beams of the other materials, switched off.
    materials = choices(first.trunnion_flexible, "material")
    rig = armature("Stock", {m: ((i, 6, 0), (i, 7, 0), None) for i, m in enumerate(materials)})
    for bone in rig.pose.bones:
        assign(bone.trunnion_flexible, modulus=3.0, material=bone.name)


def keyed():
    """Plain animation, in each order of angles."""
    deck, marker = linked("Deck", None, (0, 9, 0)), linked("Marker", None, (0.3, 9, 0.5))
    key(deck, "location", {1: (0, 9, 0), 9: (0.2, 9, 0.1)})
    api.add_scaling(deck, translation=(2, 1, 3))
    for index, order in enumerate(choices(deck.trunnion_scaling, "order")):
        part = box(f"Keyed {order}", (0.3, 0.2, 0.1))
        part.parent = deck
        key(part, "location", {1: (index, 0, 1), 5: (index, 0.05, 1.1), 9: (index + 0.1, 0, 1)})
        key(part, "rotation_euler", {1: (0, 0, 0), 4: (0.2, 0.1, 0.3), 9: (0.1, 0.3, 0.2)})
        markers = {"type": "ABSOLUTE", "reference": deck, "coordinate": marker} if index % 2 else {}
        factors = {"translation": (2, 3, 0.5), "rotation": (2, 1.5, 3), "accumulate": index != 2}
        entry = api.add_scaling(part, order=order, **factors, **markers)
        assign(entry, baseline=("FIRST", "FRAME", "SMOOTHED")[index % 3], baseline_frame=4)
        assign(entry, smoothing=4, follow_reference=index == 1, reference_axes=index == 3)


def deforming():
    for index, mode in enumerate(("AUTO", "NODAL", "MODAL")):
        mesh = box(f"Jelly {mode}", location=(2 * index, 12, 0))
        mesh.shape_key_add(name="Basis")
        mesh.shape_key_add(name="Dent").data[7].co.z += 0.1
        key(mesh.data.shape_keys, 'key_blocks["Dent"].value', {1: 0.1, 9: 0.9})
        mesh.vertex_groups.new(name="Base").add([0, 2, 4, 6], 1, "REPLACE")
        entry = api.add_scaling(mesh, deformation=3)
        assign(entry, deformation_mode=mode, reference_node="Base" * (mode == "NODAL"))
