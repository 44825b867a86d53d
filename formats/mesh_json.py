"""A Mesh in JSON: rows of three numbers or, for a large one, its bytes packed into text."""

import binascii
import zlib
from base64 import b64decode, b64encode
from typing import Any

import numpy as np

from ..solver.errors import TrunnionError
from ..solver.mechanism.limits import MAX_FILE_BYTES
from ..solver.spatial.values import Mesh

READABLE_ROWS = 1000
_TYPES = {"vertices": "<f8", "triangles": "<i4"}


def mesh_to_json(mesh: Mesh) -> dict[str, Any]:
    return {
        key: rows.tolist()
        if len(rows) <= READABLE_ROWS
        else b64encode(zlib.compress(rows.tobytes(), 1)).decode()
        for key, rows in (("vertices", mesh.vertices), ("triangles", mesh.triangles))
    }


def mesh_from_json(data: dict[str, Any], owner: str) -> Mesh:
    if set(data) != set(_TYPES):
        raise TrunnionError(f"{owner}: a mesh has just the keys 'vertices' and 'triangles'")
    return Mesh(*(_rows(data[key], kind, f"{owner}: {key}") for key, kind in _TYPES.items()))


def _rows(value: Any, kind: str, what: str) -> np.ndarray:
    try:
        if isinstance(value, str):
            packed = zlib.decompressobj()
            content = packed.decompress(b64decode(value), 2 * MAX_FILE_BYTES)
            if packed.eof:
                return np.frombuffer(content, kind).reshape(-1, 3)
        else:
            rows = np.array(value, dtype=float).reshape(len(value), 3)
            if kind == "<f8" or np.all((rows % 1 == 0) & (np.abs(rows) < 2**31)):
                return rows
    except (ValueError, TypeError, binascii.Error, zlib.error):
        pass
    raise TrunnionError(f"{what} must be rows of three {'numbers' if kind == '<f8' else 'indices'}")
