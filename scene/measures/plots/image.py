"""Saves a plot as a PNG. It is painted in numpy, so it needs neither a window nor a GPU."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ....solver.errors import TrunnionError
from .layout import LIGHT, TEXT_SIZE, Box, Figure, Line, Plot, lay_out

LAYOUT_WIDTH = 800  # a wider image has larger text, not more ticks
SUBSAMPLES = 3  # each way in a pixel
LETTER_SIZE = 1.15 * TEXT_SIZE  # a Text object's letters are smaller than the interface's


def save_png(plot: Plot, path: str, size: tuple[int, int]) -> None:
    if Path(path).is_dir() or not Path(path).parent.is_dir():
        raise TrunnionError(f"Cannot write {path!r}: name a file in a folder that exists")
    pixels = painted(plot, size)
    image: Any = bpy.data.images.new("Plot", *size)
    try:
        image.pixels.foreach_set(pixels.ravel())
        image.filepath_raw, image.file_format = path, "PNG"
        image.save()
    except RuntimeError:
        raise TrunnionError(f"Cannot write {path!r}") from None
    finally:
        bpy.data.images.remove(image)


def painted(plot: Plot, size: tuple[int, int]) -> np.ndarray:
    """RGBA rows, from the bottom."""
    width, height = size
    scale = max(1.0, width / LAYOUT_WIDTH)
    drawing = lay_out(plot, (round(width / scale), round(height / scale)), LIGHT, _text_width)
    pixels = np.ones((height, width, 4), dtype=np.float32)
    for shape in drawing.shapes:
        if len(triangles := _triangles(shape) * scale):
            low = np.clip(np.floor(triangles.min(axis=(0, 1))), 0, size).astype(int)
            high = np.clip(np.ceil(triangles.max(axis=(0, 1))), 0, size).astype(int)
            share = _coverage(triangles - low, *(high - low))[..., None] * shape.color[3]
            patch = pixels[low[1] : high[1], low[0] : high[0], :3]
            patch += share * (shape.color[:3] - patch)
    return pixels


def _triangles(shape: Figure) -> np.ndarray:
    if isinstance(shape, Box):
        return shape.triangles()
    if isinstance(shape, Line):
        start, end = shape.points[:-1], shape.points[1:]
        along = end - start
        along *= 0.5 * shape.width / (np.linalg.norm(along, axis=1, keepdims=True) + 1e-12)
        side = along[:, ::-1] * (1, -1)
        start, end = start - 0.5 * along, end + 0.5 * along  # the overlap closes the bends
        quads = np.stack([start - side, start + side, end + side, end - side], axis=1)
        return quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3, 2)
    shift = shape.anchor * _text_width(shape.text), 0.36 * TEXT_SIZE
    return _lettering(shape.text) + shape.at - shift


def _coverage(triangles: np.ndarray, width: int, height: int) -> np.ndarray:
    """The share of each pixel that is covered: edges count in and out along each row."""
    corners = triangles * SUBSAMPLES
    (ax, ay), (bx, by) = (corners[:, 1] - corners[:, 0]).T, (corners[:, 2] - corners[:, 0]).T
    facing = np.repeat(np.sign(ax * by - ay * bx), 3)
    start, end = corners.reshape(-1, 2), np.roll(corners, -1, axis=1).reshape(-1, 2)
    rows = np.clip(np.ceil(np.sort([start[:, 1], end[:, 1]], 0) - 0.5), 0, height * SUBSAMPLES)
    counts = (rows[1] - rows[0]).astype(int)
    edge = np.repeat(np.arange(len(start)), counts)
    row = rows[0, edge].astype(int) + np.arange(len(edge)) - (np.cumsum(counts) - counts)[edge]
    run, rise = (end - start)[edge].T
    x = start[edge, 0] + run * (row + 0.5 - start[edge, 1]) / rise
    column = np.clip(np.ceil(x - 0.5), 0, width * SUBSAMPLES).astype(int)
    crossings = np.zeros((height * SUBSAMPLES, width * SUBSAMPLES + 1), dtype=np.int16)
    np.add.at(crossings, (row, column), (-facing[edge] * np.sign(rise)).astype(np.int16))
    inside = np.cumsum(crossings, axis=1, dtype=np.int16)[:, :-1] > 0
    parts = (inside[i::SUBSAMPLES, j::SUBSAMPLES] for i, j in np.ndindex(SUBSAMPLES, SUBSAMPLES))
    return sum(parts, np.zeros((height, width), dtype=np.float32)) / SUBSAMPLES**2


def _text_width(text: str) -> float:
    return float(_lettering(text)[..., 0].max(initial=0.0))


@lru_cache(maxsize=256)
def _lettering(text: str) -> np.ndarray:
    """The triangles of a Text object, which is the only lettering that Blender offers headless."""
    letters: Any = bpy.data.curves.new("Lettering", "FONT")
    letters.body, letters.size, letters.resolution_u = text, LETTER_SIZE, 3
    holder = bpy.data.objects.new("Lettering", letters)
    try:
        mesh = holder.to_mesh()
        mesh.calc_loop_triangles()
        corners = [mesh.vertices[i].co[:2] for each in mesh.loop_triangles for i in each.vertices]
        return np.array(corners, dtype=float).reshape(-1, 3, 2)
    finally:
        bpy.data.objects.remove(holder)
        bpy.data.curves.remove(letters)
