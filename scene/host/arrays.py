"""Blender's collections as arrays."""

from typing import Any

import numpy as np


def column(items: Any, name: str, dtype: Any, width: int = 1) -> np.ndarray:
    """One property of every item, as (N, width). Blender's own type for it is much the fastest."""
    values = np.empty(len(items) * width, dtype=dtype)
    items.foreach_get(name, values)
    return values.reshape(-1, width)
