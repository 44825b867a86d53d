"""Contact shapes whose scale is keyed."""

from dataclasses import replace
from typing import Any

import numpy as np

from ....solver.elements.contact.shapes import ROUND_AXES, Shape
from ....solver.spatial.frames import as_vector, axes_along
from ....solver.spatial.poses import rigid
from ....solver.spatial.values import Mesh
from ...host.parts import Part
from ..builder import Builder
from ..reader import SAMPLES_PER_FRAME, Reader, float32_noise

NOISE = 1e-5  # of a scale
LEAST_SCALE = 1e-3
SCALING = {"STRETCH_TO", "COPY_SCALE", "COPY_TRANSFORMS"}  # constraints


def has_keyed_scale(each: Any, reader: Reader) -> bool:
    """Or may have, where it is driven or constrained."""
    animation, frames = reader.animation, reader.frames(1)
    for part in Part(each).lineage():
        if any(constraint.type in SCALING for constraint in part.owner.constraints):
            return True
        for name in ("scale",) if part.bone else ("scale", "delta_scale"):
            is_keyed = np.ptp(animation.channel(part, frames, name), axis=0).any()
            if is_keyed or animation.is_indirect_value(part.object, part.path(name)):
                return True
    return False


def stretched(shape: Shape, mesh: Mesh, each: Any, carrier: Part, reader: Reader) -> Shape:
    """The object's `shape`, or its mesh where that would not stay a shape of its type."""
    poses = reader.poses(SAMPLES_PER_FRAME)
    X, X_WC = poses(Part(each)), rigid(poses(carrier))
    # What becomes of a point of the rest pose, as seen from the carrier.
    D = X_WC[0] @ np.linalg.inv(X_WC) @ X @ np.linalg.pinv(X[0])
    squares = D[:, :3, :3].swapaxes(1, 2) @ D[:, :3, :3]
    strains = np.abs(squares - np.eye(3)).max(axis=(1, 2))
    if strains.max() < NOISE:
        return shape
    axes = axes_along(shape.axis, shape.axis2)
    own = axes.T @ squares @ axes
    alike = own.diagonal(0, 1, 2)[:, : ROUND_AXES.get(shape.type, 1)]
    misfit = max(np.abs(np.triu(own, 1)).max(), np.ptp(alike, axis=1).max())
    if shape.type == "mesh" or (misfit > NOISE * own.max() and shape.type != "plane"):
        x, _, z = map(as_vector, reader.axes(Part(each)).T)
        shape = Shape("", "mesh", point=reader.point(Part(each)), axis=z, axis2=x, mesh=mesh)
        axes = axes_along(z, x)
    scales = np.sqrt((axes.T @ squares @ axes).diagonal(0, 1, 2)).clip(LEAST_SCALE)
    scales[:, : ROUND_AXES.get(shape.type, 1)] = scales[:, :1]
    shifts = (D[:, :3, :3] - np.eye(3)) @ shape.point + D[:, :3, 3] * reader.scale
    noise = float32_noise(np.abs(X[:, :3]).max() * reader.scale)
    scale = _tables(scales, 1.0, NOISE / 10, poses.frames, reader)
    return replace(shape, scale=scale, shift=_tables(shifts, 0.0, noise, poses.frames, reader))


def _tables(rows: np.ndarray, rest: float, noise: float, frames: np.ndarray, reader: Reader) -> Any:
    return tuple(
        reader.table(frames, each, noise=noise) if np.ptp(each) > noise else rest for each in rows.T
    )


def write_stretch(shape: Shape, part: Part, builder: Builder) -> None:
    for index, (scale, shift) in enumerate(zip(shape.scale, shape.shift, strict=True)):
        builder.set_signal(part, "scale", scale, index=index)
        builder.set_signal(part, "delta_location", shift, 1.0 / builder.scale, index)
