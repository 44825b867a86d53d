"""Colours each driver's path by its planned speed, and shows its jumps and marks, until a bake."""

from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import bpy

from ..host.units import ui_scale
from ..session import status
from ..shapes.glyphs import Color

if TYPE_CHECKING:
    from ..rig.previews import Preview

Label = tuple[Any, str, Color]

# From rest to the top speed of the plan.
RAMP = ((0.9, 0.05, 0.05), (1.0, 0.75, 0.05), (0.1, 0.85, 0.25))
AIRBORNE: Color = (0.85, 0.3, 1.0, 1.0)
TEXT: Color = (1.0, 1.0, 1.0, 1.0)
MISSED: Color = (1.0, 0.35, 0.3, 1.0)
NOTABLE = 0.12  # of the top speed, by which a slow or a fast place stands out to be labelled


def shown(scene: Any) -> "list[Preview]":
    settings = scene.trunnion_overlay
    found = status.current(scene) if settings.show and settings.plans else None
    return [each for each in found.previews if len(each.points) > 1] if found else []


def colors(preview: "Preview") -> Any:
    import numpy as np

    shares = preview.speeds / max(preview.speeds.max(), 1e-6)
    inks = [np.interp(shares, (0.2, 0.6, 1.0), each) for each in zip(*RAMP, strict=True)]
    return np.where(
        preview.is_airborne[:, None], AIRBORNE, np.column_stack([*inks, 0 * shares + 1])
    )


@lru_cache(maxsize=16)
def speed_labels(preview: "Preview") -> list[Label]:
    """At each take-off, and where it is slowest and fastest."""
    speeds, flying = preview.speeds.tolist(), preview.is_airborne.tolist()
    notable, turns, extreme, way = NOTABLE * max(speeds), [], 0, 0
    for at, speed in enumerate(speeds):
        change = speed - speeds[extreme]
        if change * way > 1e-3:
            extreme = at
        elif abs(change) > notable:
            turns.append(extreme)
            extreme, way = at, 1 if change > 0 else -1
    labels = [(preview.points[at], f"{speeds[at]:.0f} m/s", TEXT) for at in (*turns, extreme)]
    jumps = (at for at in range(1, len(flying)) if flying[at] and not flying[at - 1])
    return labels + [(preview.points[at], "Leaves the ground", AIRBORNE) for at in jumps]


def mark_labels(scene: Any, preview: "Preview") -> Iterator[Label]:
    driver = scene.objects.get(preview.driver)
    for row in driver.trunnion_driver.marks if driver else ():
        if row.object and row.object.users_scene:
            late, text = preview.late.get(row.object.name), f"Frame {row.frame:g}"
            if late:
                text += f": {abs(late):.1f} m {'short' if late > 0 else 'past'}"
            yield row.object.matrix_world.translation, f"▼ {text}", MISSED if late else TEXT


@lru_cache(maxsize=16)
def _batch(preview: "Preview") -> Any:
    import gpu
    import numpy as np
    from gpu_extras.batch import batch_for_shader

    content = {
        "pos": preview.points.astype(np.float32),
        "color": colors(preview).astype(np.float32),
    }
    return batch_for_shader(gpu.shader.from_builtin("POLYLINE_SMOOTH_COLOR"), "LINE_STRIP", content)


def draw() -> None:
    import gpu

    context: Any = bpy.context
    if not (context.space_data.overlay.show_overlays and (previews := shown(context.scene))):
        return
    shader: Any = gpu.shader.from_builtin("POLYLINE_SMOOTH_COLOR")
    shader.uniform_float("viewportSize", (context.region.width, context.region.height))
    shader.uniform_float("lineWidth", 5.0 * ui_scale())
    gpu.state.blend_set("ALPHA")
    for preview in previews:
        _batch(preview).draw(shader)
    gpu.state.blend_set("NONE")


def label() -> None:
    import blf
    from bpy_extras.view3d_utils import location_3d_to_region_2d

    context: Any = bpy.context
    if not (context.space_data.overlay.show_overlays and (previews := shown(context.scene))):
        return
    scale = ui_scale()
    blf.size(0, 13 * scale)
    blf.enable(0, blf.SHADOW)
    blf.shadow(0, 5, 0.0, 0.0, 0.0, 1.0)
    for preview in previews:
        for point, text, color in (*speed_labels(preview), *mark_labels(context.scene, preview)):
            if place := location_3d_to_region_2d(context.region, context.region_data, point):
                blf.color(0, *color)
                blf.position(0, place.x - 6 * scale, place.y + 6 * scale, 0)
                blf.draw(0, text)
    blf.disable(0, blf.SHADOW)
