"""Blender's collections as arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...solver.spatial.values import Mesh


def column(items: Any, name: str, dtype: Any, width: int = 1) -> np.ndarray:
    """One property of every item, as (N, width). Blender's own type for it is much the fastest."""
    values = np.empty(len(items) * width, dtype=dtype)
    items.foreach_get(name, values)
    return values.reshape(-1, width)


def joined(meshes: Sequence[Any], scale: float = 1.0) -> Mesh:
    firsts = np.cumsum([0, *(len(each.vertices) for each in meshes)])
    vertices = [np.zeros((0, 3)), *(each.vertices * scale for each in meshes)]
    triangles = [each.triangles + first for each, first in zip(meshes, firsts, strict=False)]
    return Mesh(np.vstack(vertices), np.vstack([np.zeros((0, 3), dtype=int), *triangles]))
