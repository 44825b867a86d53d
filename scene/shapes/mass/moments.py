"""Volume integrals of triangle meshes as people model them: open, flipped, hollow or flat.

A shape's moments are the 4x4 integral of [x y z 1]ᵀ [x y z 1] over its volume. They add up, and
`moved` carries them through any affine map.
"""

from dataclasses import dataclass

import numpy as np

from ....solver.geometry.mesh import (
    SurfaceMesh,
    components,
    dots,
    first_at_same_place,
    renumbered,
    sums,
)

THICKNESS = 0.01  # of sheets and wires, as a share of their size
SHALLOW = 0.9  # an open surface whose outline spans this share of its area holds nothing


@dataclass(frozen=True, eq=False)
class Solid:
    moments: np.ndarray
    hull: SurfaceMesh | None = None  # closed, and facing outwards. Sheets and wires have none
    is_simple: bool = True  # one shell as it was modelled, so nothing in it overlaps
    sheet: SurfaceMesh | None = None  # the faces, if there is no hull


def moved(moments: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return abs(np.linalg.det(matrix[:3, :3])) * matrix @ moments @ matrix.T


def solid(mesh: SurfaceMesh) -> Solid:
    """Where its shells overlap, the moments count each of them."""
    middle = mesh.vertices[mesh.triangles].mean(axis=(0, 1))
    mesh = SurfaceMesh(
        mesh.vertices - middle, mesh.triangles
    )  # far from the origin, digits would cancel
    if is_mended := bool(len(_rim(mesh))):
        mesh = _oriented(
            SurfaceMesh(mesh.vertices, first_at_same_place(mesh.vertices)[mesh.triangles])
        )
    rim = _rim(mesh)
    closed = _capped(mesh, rim) if len(rim) else mesh
    shells = renumbered(components(len(closed.vertices), closed.sides)[closed.triangles[:, 0]])
    volumes = dots(closed.centres, closed.area_vectors) / 3
    shell_volumes = np.bincount(shells, volumes)

    own_shells = shells[: len(mesh.triangles)]
    thickness = THICKNESS * np.linalg.norm(np.ptp(mesh.vertices[mesh.triangles], axis=(0, 1)))
    areas = np.bincount(own_shells, mesh.areas)
    is_shallow = np.linalg.norm(sums(own_shells, mesh.area_vectors), axis=1) > SHALLOW * areas
    flat = np.abs(shell_volumes) <= np.where(is_shallow, 1.0, 1e-4) * thickness * areas
    signs = np.where(flat, 0.0, _signs(closed, shells, shell_volumes))
    corners = closed.vertices[closed.triangles]
    tetrahedra = np.concatenate([corners, np.zeros((len(corners), 1, 3))], axis=1)
    moments = simplices(tetrahedra, volumes * signs[shells])
    if flat.any():
        sheets = np.flatnonzero(flat[own_shells])
        moments += simplices(corners[sheets], mesh.areas[sheets] * thickness)
    shift = np.eye(4)
    shift[:3, 3] = middle
    sides = closed.triangles[signs[shells] > 0], closed.triangles[signs[shells] < 0, ::-1]
    hull = None if flat.all() else SurfaceMesh(closed.vertices + middle, np.vstack(sides))
    sheet = None if hull else SurfaceMesh(mesh.vertices + middle, mesh.triangles)
    return Solid(moved(moments, shift), hull, len(signs) == 1 and not is_mended, sheet)


def wire(vertices: np.ndarray, edges: np.ndarray) -> np.ndarray:
    ends = vertices[edges]
    radius = THICKNESS * np.linalg.norm(np.ptp(vertices, axis=0))
    volumes = np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1) * np.pi * radius**2
    return simplices(ends, volumes) + volumes.sum() * radius**2 / 4 * np.diag([1.0, 1.0, 1.0, 0.0])


def rod(length: float, radius: float) -> np.ndarray:
    """Along Y from the origin."""
    moments = np.diag([radius**2 / 4, length**2 / 3, radius**2 / 4, 1.0])
    moments[1, 3] = moments[3, 1] = length / 2
    return moments * np.pi * radius**2 * length


def simplices(corners: np.ndarray, volumes: np.ndarray) -> np.ndarray:
    """The sum over segments, triangles or tetrahedra, each of the given volume."""
    count = corners.shape[1]
    points = np.concatenate([corners, np.ones((len(corners), count, 1))], axis=2)
    points = np.concatenate([points, points.sum(axis=1, keepdims=True)], axis=1)
    weighted = points * (volumes / (count * (count + 1)))[:, None, None]
    return weighted.reshape(-1, 4).T @ points.reshape(-1, 4)


def _rim(mesh: SurfaceMesh) -> np.ndarray:
    """The directed sides that no neighbour runs back along."""
    count, sides = len(mesh.vertices), mesh.sides
    keys, which = np.unique(sides.min(axis=1) * count + sides.max(axis=1), return_inverse=True)
    surplus = np.bincount(which, np.sign(sides[:, 1] - sides[:, 0])).astype(int)
    edges = np.column_stack(np.divmod(keys, count))
    return np.repeat(np.where(surplus[:, None] > 0, edges, edges[:, ::-1]), np.abs(surplus), axis=0)


def _oriented(mesh: SurfaceMesh) -> SurfaceMesh:
    """With neighbouring triangles wound the same way."""
    count, sides = len(mesh.triangles), mesh.sides
    keys = sides.min(axis=1) * len(mesh.vertices) + sides.max(axis=1)
    order = np.argsort(keys, kind="stable")
    _, starts, uses = np.unique(keys[order], return_index=True, return_counts=True)
    first, second = order[starts[uses == 2]], order[starts[uses == 2] + 1]
    clash = sides[first, 0] == sides[second, 0]
    # Node t is triangle t as it is, and node t + count the same flipped.
    links = np.column_stack([first // 3, second // 3 + count * clash])
    roots = components(2 * count, np.vstack([links, (links + count) % (2 * count)]))
    flipped = (roots[:count] > roots[count:])[:, None]
    return SurfaceMesh(mesh.vertices, np.where(flipped, mesh.triangles[:, ::-1], mesh.triangles))


def _capped(mesh: SurfaceMesh, rim: np.ndarray) -> SurfaceMesh:
    """With each hole closed by a fan from its middle."""
    holes = renumbered(components(len(mesh.vertices), rim)[rim[:, 0]])
    lengths = np.linalg.norm(np.subtract(*mesh.vertices[rim.T]), axis=1) + np.finfo(float).tiny
    weighted = mesh.vertices[rim].mean(axis=1) * lengths[:, None]
    middles = sums(holes, weighted) / np.bincount(holes, lengths)[:, None]
    fans = np.column_stack([rim[:, ::-1], len(mesh.vertices) + holes])
    return SurfaceMesh(np.vstack([mesh.vertices, middles]), np.vstack([mesh.triangles, fans]))


def _signs(mesh: SurfaceMesh, shells: np.ndarray, volumes: np.ndarray) -> np.ndarray:
    """What makes each shell count as solid, unless it is the wall of a cavity in another."""
    signs = np.sign(volumes)
    outer = signs[np.argmax(np.abs(volumes))]
    around = mesh.vertices[mesh.triangles[signs[shells] == outer]]
    for shell in np.flatnonzero(signs == -outer):
        points = mesh.vertices[mesh.triangles[shells == shell]].reshape(-1, 3)
        extremes = points[[*points.argmin(axis=0), *points.argmax(axis=0)]]
        if all(abs(_winding(around - point)) > 0.75 for point in extremes):
            signs[shell] = outer
    return signs


def _winding(triangles: np.ndarray) -> float:
    """How many times the triangles enclose the origin."""
    a, b, c = triangles.transpose(1, 0, 2)
    la, lb, lc = np.linalg.norm(triangles, axis=2).T
    below = la * lb * lc + dots(a, b) * lc + dots(b, c) * la + dots(c, a) * lb
    return float(np.arctan2(dots(a, np.cross(b, c)), below).sum() / (2 * np.pi))
