"""Bake and Drag Linkage as the mouse runs them, an event at a time."""

import bpy
import numpy as np
import pytest

from support.scenes import path_of, pendulum, snapshot, swinging_tip, world
from support.sidebar import draw_sidebar
from support.windows import Modal, in_the_view, look_along_y, on_the_card
from trunnion import api
from trunnion.operators import baking, jobs
from trunnion.operators.dragging import TRUNNION_OT_drag

FRAMES = np.arange(1, 25, 3.5)


@pytest.fixture
def bake(monkeypatch):
    monkeypatch.setattr(jobs, "SLICE_SECONDS", 0.0)
    return lambda: Modal(baking.TRUNNION_OT_bake, only_selected=False, until_failure=False)


def test_bake_shows_its_progress_and_ends_with_the_keys(bake):
    arm, _ = pendulum()
    running = bake()
    assert running.send("TIMER") == "PASS_THROUGH" and not bpy.ops.trunnion.bake.poll()
    assert "Clear Bake" not in draw_sidebar()["TRUNNION_PT_bake"]
    assert running.send("G") == "RUNNING_MODAL" and running.send("WHEELUPMOUSE") == "PASS_THROUGH"
    while running.send("TIMER") == "PASS_THROUGH":
        pass
    assert running.outcome == "FINISHED" and bpy.ops.trunnion.bake.poll()
    assert path_of(arm, FRAMES, (0.5, 0, 0)) == pytest.approx(swinging_tip(FRAMES), abs=1e-3)


@pytest.mark.parametrize("slices", [0, 3, 12])
def test_esc_leaves_the_scene_as_it_was(bake, slices):
    pendulum()
    before, running = snapshot(), bake()
    assert all(running.send("TIMER") == "PASS_THROUGH" for _ in range(slices))
    assert running.send("ESC") == "CANCELLED"
    assert snapshot() == before and bpy.ops.trunnion.bake.poll()


def test_a_refusal_is_reported_and_frees_the_button(bake):
    arm, _ = pendulum()
    api.add_body(arm, mass=1)
    arm.trunnion_body.mass = 0
    running = bake()
    while running.send("TIMER") == "PASS_THROUGH":
        pass
    (message,) = running.operator.reports
    assert running.outcome == "CANCELLED" and arm.name in message and bpy.ops.trunnion.bake.poll()


@pytest.mark.parametrize(
    ("ending", "centre"), [(("LEFTMOUSE", "RELEASE"), (0, 0, -0.5)), (("ESC",), (0.5, 0, 0))]
)
def test_a_drag_follows_the_mouse_and_is_kept_or_cancelled(ending, centre):
    on_the_card()
    arm, _ = pendulum()
    bpy.context.view_layer.update()
    with in_the_view():
        pixel = look_along_y((0, 0, 0), 4)
        assert Modal(TRUNNION_OT_drag, at=pixel(0, 0, 1)).outcome == "PASS_THROUGH"
        dragging = Modal(TRUNNION_OT_drag, at=pixel(0.8, 0, 0))
        dragging.send("MOUSEMOVE", at=pixel(0, 0, -0.8))
        assert world(arm)[:3, 3] == pytest.approx((0, 0, -0.5), abs=1e-3)
        dragging.send(*ending)
    assert world(arm)[:3, 3] == pytest.approx(centre, abs=1e-3)
