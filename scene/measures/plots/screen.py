"""Draws a plot's shapes in a viewport."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

import blf
import bpy
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

from .layout import TEXT_SIZE, Box, Figure, Line

FONT = 0


def text_width(text: str) -> float:
    blf.size(FONT, TEXT_SIZE)
    return _width(text)


def _width(text: str) -> float:
    size: Any = blf.dimensions(FONT, text)
    return size[0]


def draw(shapes: Iterable[Figure], origin: tuple[float, float], scale: float) -> None:
    blf.size(FONT, TEXT_SIZE * scale)
    for _, (shape, *more) in groupby(shapes, _ink):
        if isinstance(shape, Box):
            corners = shape.triangles().reshape(-1, 2) * scale + origin
            _paint(gpu.shader.from_builtin("UNIFORM_COLOR"), "TRIS", corners, shape.color)
        elif isinstance(shape, Line):
            lines = [each.points for each in (shape, *more) if isinstance(each, Line)]
            ends = np.concatenate([each.repeat(2, axis=0)[1:-1] for each in lines])
            points = np.pad(ends * scale + origin, ((0, 0), (0, 1)))
            draw_line(points, shape.color, shape.width * scale, "LINES")
        else:
            x, y = np.multiply(shape.at, scale) + origin
            left = x - shape.anchor * _width(shape.text)
            blf.position(FONT, round(left), round(y - 0.36 * TEXT_SIZE * scale), 0)
            blf.color(FONT, *shape.color)
            blf.draw(FONT, shape.text)


def _ink(shape: Figure) -> Any:
    """Lines that follow each other in one ink, such as dashes, are drawn at once."""
    return (shape.color, shape.width) if isinstance(shape, Line) else id(shape)


def draw_line(
    points: np.ndarray, color: Sequence[float], width: float, kind: str = "LINE_STRIP"
) -> None:
    shader: Any = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
    shader.uniform_float("viewportSize", (bpy.context.region.width, bpy.context.region.height))
    shader.uniform_float("lineWidth", width)
    _paint(shader, kind, points, color)


def _paint(shader: Any, kind: Any, points: np.ndarray, color: Sequence[float]) -> None:
    batch = batch_for_shader(shader, kind, {"pos": np.ascontiguousarray(points, dtype=np.float32)})
    gpu.state.blend_set("ALPHA")
    shader.uniform_float("color", color)
    batch.draw(shader)
    gpu.state.blend_set("NONE")
