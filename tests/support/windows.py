"""What Blender's event loop would do, which Blender as a module does not run."""

import math
import time
from types import SimpleNamespace

import bpy
import gpu
import numpy as np
import pytest
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Euler, Matrix

from trunnion.scene.session import timer


def run_timer(until=None):
    """Until it has no more to do, or `until()` holds."""
    assert bpy.app.timers.is_registered(timer.tick)
    deadline = time.monotonic() + 60
    while (wait := timer.tick()) is not None and not (until and until()):
        assert time.monotonic() < deadline
        time.sleep(wait)


class StandIn:
    """Stands where Blender's instance of a panel or an operator would: scripts cannot make one."""

    def __init__(self, kind, **values):
        self._kind, self.reports = kind, []
        vars(self).update(values)

    def __getattr__(self, name):
        found = next((vars(each)[name] for each in self._kind.__mro__ if name in vars(each)), self)
        if found is self:
            raise AttributeError(name)
        return found.__get__(self, self._kind) if hasattr(found, "__get__") else found

    def report(self, kind, message):
        self.reports.append(message)


class Modal:
    """Invokes a modal operator in the real context, and hands it events."""

    def __init__(self, kind, at=(0, 0), **properties):
        self.operator = StandIn(kind, **properties)
        manager = bpy.context.window_manager
        self.window_manager = SimpleNamespace(
            modal_handler_add=lambda operator: None,  # it takes only Blender's own instances
            event_timer_add=manager.event_timer_add,
            event_timer_remove=manager.event_timer_remove,
        )
        (self.outcome,) = self.operator.invoke(self, _event("LEFTMOUSE", "CLICK_DRAG", at))

    def __getattr__(self, name):
        return getattr(bpy.context, name)

    def send(self, kind, value="NOTHING", at=(0, 0)):
        (self.outcome,) = self.operator.modal(self, _event(kind, value, at))
        return self.outcome


def _event(kind, value, at):
    region = bpy.context.region
    left, bottom = (region.x, region.y) if region else (0, 0)
    return SimpleNamespace(
        type=kind,
        value=value,
        ctrl=False,
        mouse_region_x=at[0],
        mouse_region_y=at[1],
        mouse_prev_press_x=left + at[0],
        mouse_prev_press_y=bottom + at[1],
    )


def in_the_view(region="WINDOW"):
    window = bpy.context.window_manager.windows[0]
    area = next(each for each in window.screen.areas if each.type == "VIEW_3D")
    found = next(each for each in area.regions if each.type == region)
    return bpy.context.temp_override(window=window, area=area, region=found)


def look_along_y(centre, distance):
    """Within `in_the_view`, and `on_the_card`. Returns the map from the world to pixels."""
    region, view = bpy.context.region, bpy.context.region_data
    view.view_location, view.view_distance, view.view_perspective = centre, distance, "ORTHO"
    view.view_rotation = Euler((math.pi / 2, 0, 0)).to_quaternion()
    view.update()
    return lambda *point: location_3d_to_region_2d(region, view, point)


def on_the_card():
    """Blender 4 cannot draw without a window."""
    if not hasattr(gpu, "init"):
        pytest.skip("this Blender has no graphics without a window")
    gpu.init()


def drawn(draw, in_space=True):
    """The pixels that a viewport handler paints, by row, column and RGBA."""
    region, view = bpy.context.region, bpy.context.region_data
    size = width, height = region.width, region.height
    to_pixels = Matrix.Translation((-1, -1, 0)) @ Matrix.Diagonal((2 / width, 2 / height, 1, 1))
    canvas = gpu.types.GPUOffScreen(*size)
    with canvas.bind():
        frame = gpu.state.active_framebuffer_get()
        frame.clear(color=(0, 0, 0, 0), depth=1.0)
        gpu.matrix.load_matrix(view.view_matrix if in_space else Matrix())
        gpu.matrix.load_projection_matrix(view.window_matrix if in_space else to_pixels)
        draw()
        pixels = frame.read_color(0, 0, *size, 4, 0, "UBYTE")
    canvas.free()
    pixels.dimensions = width * height * 4
    return np.array(pixels).reshape(height, width, 4) / 255
