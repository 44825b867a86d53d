"""Every operator, called from a script with nothing set up for it."""

import bpy
import pytest

from support.scenes import armature, pendulum, select
from trunnion import api

# These ask for nothing from the scene, and take a while. Their own tests press them.
BUILDERS = ("add_example",)


def nothing():
    pass


def no_active_object():
    select(pendulum()[0], pendulum("Other", 1.0)[0])
    bpy.context.view_layer.objects.active = None


def a_baked_joint():
    select(*pendulum())
    api.bake()


def editing_meshes():
    select(pendulum()[0], pendulum("Other", 1.0)[0])
    bpy.ops.object.mode_set(mode="EDIT")


def posing():
    select(armature("Rig", {"A": ((0, 0, 0), (1, 0, 0), None), "B": ((1, 0, 0), (2, 0, 0), "A")}))
    bpy.ops.object.mode_set(mode="POSE")
    bpy.ops.pose.select_all(action="SELECT")


def editing_bones():
    posing()
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.context.object.data.edit_bones.new("Unposed").tail = (0, 0, 1)


@pytest.mark.parametrize(
    "prepare", [nothing, no_active_object, a_baked_joint, editing_meshes, posing, editing_bones]
)
def test_a_button_works_or_says_why_not(prepare, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    crashes, is_untouched = {}, False
    for name in sorted(set(dir(bpy.ops.trunnion)) - set(BUILDERS)):
        if not is_untouched:
            bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
            bpy.context.scene.frame_end = 3
            prepare()
        button = getattr(bpy.ops.trunnion, name)
        is_untouched = not button.poll()
        try:
            is_untouched or button()
        except RuntimeError as error:
            if "Traceback" in str(error):
                crashes[name] = str(error)
    assert not crashes, "\n".join(crashes.values())
