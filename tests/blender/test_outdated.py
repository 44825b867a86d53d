"""The Outdated mark."""

import bpy
import pytest

from support.scenes import (
    pendulum,
)
from trunnion import api
from trunnion.scene import status

EDITS = {
    "mass": lambda arm, hinge: setattr(arm.trunnion_body, "density", 5),
    "mesh": lambda arm, hinge: (setattr(arm.data.vertices[0].co, "x", -0.7), arm.data.update()),
    "joint": lambda arm, hinge: setattr(hinge.location, "x", 0.1),
    "drive": lambda arm, hinge: api.set_drive(hinge, speed=[(0, 0), (1, 1)]),
    "deleted joint": lambda arm, hinge: bpy.data.objects.remove(hinge),
    "new element": lambda arm, hinge: api.add_force(arm, point=(1, 0, 0), force=(0, 0, 1)),
    "gravity": lambda arm, hinge: setattr(bpy.context.scene, "use_gravity", False),
    "range": lambda arm, hinge: setattr(bpy.context.scene, "frame_end", 30),
}


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_an_edit_marks_the_bake_outdated_until_the_next(scene, edit):
    parts = pendulum()
    api.bake()
    scene.frame_set(9)
    assert not status.refresh(scene).outdated
    edit(*parts)
    assert status.refresh(scene).outdated
    api.bake()
    assert not status.refresh(scene).outdated
