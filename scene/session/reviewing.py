"""Follows the user through the lists of proposals and of clashes."""

from typing import Any

import bpy

from ..host import idle
from .timer import Task

FRAME_SECONDS = 1 / 30
VIEW = 2.2  # the view's distance, in sizes of what it frames


class Rocking(Task):
    def step(self, scene: Any) -> float | None:
        from ..tools.assemblies import rocking

        idle.redraw()
        return FRAME_SECONDS if rocking.displacements() else None

    def drop(self) -> None:
        pass


def changed(settings: Any) -> None:
    from ..tools.assemblies import review

    review.recount(settings.id_data)
    idle.redraw()


def chosen(settings: Any) -> None:
    from ..tools.assemblies import rocking

    rocking.start(settings.id_data)
    if 0 <= settings.active < len(settings.rows):
        row = settings.rows[settings.active]
        _look_at(row.point, row)
        Rocking.of(settings.id_data).wake()


def clash_chosen(settings: Any) -> None:
    if 0 <= settings.clash < len(settings.clashes):
        row = settings.clashes[settings.clash]
        settings.id_data.frame_set(row.frame)
        _look_at(row.point, row)


def _look_at(point: Any, row: Any) -> None:
    size = min((each.dimensions.length for each in (row.a, row.b) if each), default=0.0)
    screen = bpy.context.screen
    for area in (each for each in (screen.areas if screen else ()) if each.type == "VIEW_3D"):
        space: Any = area.spaces.active
        space.region_3d.view_location = point
        space.region_3d.view_distance = VIEW * size or space.region_3d.view_distance
        space.clip_end = max(space.clip_end, 10.0 * space.region_3d.view_distance)
    idle.redraw()
