"""Draws a plot's shapes in a viewport."""

from collections.abc import Iterable, Sequence
from typing import Any

import blf
import bpy
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

from .layout import TEXT_SIZE, Box, Line, Shape

FONT = 0


def text_width(text: str) -> float:
    blf.size(FONT, TEXT_SIZE)
    return _width(text)


def _width(text: str) -> float:
    size: Any = blf.dimensions(FONT, text)
    return size[0]


def draw(shapes: Iterable[Shape], origin: tuple[float, float], scale: float) -> None:
    blf.size(FONT, TEXT_SIZE * scale)
    for shape in shapes:
        if isinstance(shape, Box):
            corners = shape.triangles().reshape(-1, 2) * scale + origin
            _paint(gpu.shader.from_builtin("UNIFORM_COLOR"), "TRIS", corners, shape.color)
        elif isinstance(shape, Line):
            points = np.pad(shape.points * scale + origin, ((0, 0), (0, 1)))
            draw_line(points, shape.color, shape.width * scale)
        else:
            x, y = np.multiply(shape.at, scale) + origin
            left = x - shape.anchor * _width(shape.text)
            blf.position(FONT, round(left), round(y - 0.36 * TEXT_SIZE * scale), 0)
            blf.color(FONT, *shape.color)
            blf.draw(FONT, shape.text)


def draw_line(points: np.ndarray, color: Sequence[float], width: float) -> None:
    shader: Any = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
    shader.uniform_float("viewportSize", (bpy.context.region.width, bpy.context.region.height))
    shader.uniform_float("lineWidth", width)
    _paint(shader, "LINE_STRIP", points, color)


def _paint(shader: Any, kind: Any, points: np.ndarray, color: Sequence[float]) -> None:
    batch = batch_for_shader(shader, kind, {"pos": np.ascontiguousarray(points, dtype=np.float32)})
    gpu.state.blend_set("ALPHA")
    shader.uniform_float("color", color)
    batch.draw(shader)
    gpu.state.blend_set("NONE")
