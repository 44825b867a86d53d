"""Short stand-ins for the points of meshes, curves and shape keys, which any edit changes."""

import zlib
from typing import Any

import numpy as np

from .arrays import column

SPLINE_SETTINGS = ("use_cyclic_u", "use_endpoint_u", "order_u", "resolution_u")


def of_mesh(data: Any) -> list[Any]:
    # The attribute is much quicker to read, but is not there in Edit Mode.
    is_plain = data.vertices and not data.is_editmode
    points = (data.attributes["position"].data, "vector") if is_plain else (data.vertices, "co")
    return [len(data.edges), len(data.loops), of_points(*points, 3)]


def of_spline(spline: Any) -> list[Any]:
    knots = spline.bezier_points
    found = [spline.type, *(getattr(spline, name) for name in SPLINE_SETTINGS)]
    found += [of_points(knots, name, 3) for name in ("co", "handle_left", "handle_right")]
    found += [of_points(knots or spline.points, name, 1) for name in ("tilt", "radius")]
    return [*found, of_points(spline.points, "co", 4)]


def of_shape_key(block: Any) -> Any:
    if block.points:
        return of_points(block.points, "co", 3)
    names = ("co", "handle_left", "handle_right")  # a curve's, which may be of mixed kinds
    return [getattr(each, name)[:] for each in block.data for name in names if hasattr(each, name)]


def of_points(points: Any, name: str, width: int) -> int:
    return zlib.crc32(column(points, name, np.float32, width).tobytes())
