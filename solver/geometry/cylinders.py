"""Every pin and hole of a triangle mesh.

Triangles are grouped in several ways, since no one way suits every tessellation. A group counts if
it goes at least two fifths of the way round an axis and its vertices lie on a cylinder.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from .fitting import Feature, FeatureKind, fit_cylinder
from .mesh import SurfaceMesh, components, consecutive, dots, renumbered, sums, unit

FLAT = np.cos(np.radians(0.3))
SMOOTH = np.cos(np.radians(46.0))  # an octagon is round, and a hexagon is not
BELOW_CHAMFER = np.cos(np.radians(25.0))
PARALLEL = np.cos(np.radians(0.5))
SQUARE = np.sin(np.radians(5.0))
LOPSIDED = 0.75  # the mean normal's length: 0 for a whole turn, 0.41 for two thirds, 0.64 for half
PARTIAL = 0.45
FULLNESS = 0.88  # a box with rounded edges has its vertices on a cylinder, but not its faces
FEWEST_TRIANGLES = 8
LARGEST_FACES = 8

Groups = tuple[np.ndarray, np.ndarray]  # a group's number and a triangle, for each membership


def find_cylinders(mesh: SurfaceMesh) -> list[Feature]:
    """Features of the kinds "cylinder" and "hole". The mesh must be `cleaned`."""
    if len(mesh.triangles) < FEWEST_TRIANGLES:
        return []
    found = []
    tried: set[bytes] = set()
    claimed = np.zeros(len(mesh.triangles), dtype=bool)
    for groups in groupings(mesh):
        for triangles, axis in tubes(mesh, *groups):
            if (
                2 * np.count_nonzero(claimed[triangles]) > len(triangles)
                or triangles.tobytes() in tried
            ):
                continue
            tried.add(triangles.tobytes())
            cylinder = fit_cylinder(mesh.vertices[np.unique(mesh.triangles[triangles])], axis)
            if cylinder is None:
                continue
            # How far the faces are from the axis, on average: negative if they face it.
            distances = dots(mesh.centres[triangles] - cylinder.point, mesh.normals[triangles])
            distance = np.average(distances, weights=mesh.areas[triangles])
            if abs(distance) > FULLNESS * cylinder.radius:
                claimed[triangles] = True
                is_whole = (
                    np.linalg.norm(mesh.area_vectors[triangles].sum(axis=0))
                    < PARTIAL * mesh.areas[triangles].sum()
                )
                kind: FeatureKind = "hole" if distance < 0 else "cylinder"
                found.append(replace(cylinder, kind=kind, is_whole=bool(is_whole)))
    return found


def groupings(mesh: SurfaceMesh) -> Iterator[Groups]:
    pairs, edges = mesh.neighbours()
    if not len(pairs):
        return
    everything = np.arange(len(mesh.triangles))
    cosines = dots(*mesh.normals[pairs.T])
    faces = components(len(everything), pairs[cosines > FLAT])

    # Surfaces between sharp edges.
    for smooth in (BELOW_CHAMFER, SMOOTH):
        yield components(len(everything), pairs[cosines > smooth]), everything

    # Fillets leave no sharp edge, but a regular cylinder bends only along parallel edges.
    bent = (cosines > SMOOTH) & (cosines <= FLAT)
    directions = unit(np.subtract(*mesh.vertices[edges[bent].T]))
    yield np.repeat(strips(faces[pairs[bent]], directions), 2), pairs[bent].ravel()

    # An irregular one with fillets is found if it is square to one of the large faces.
    largest = np.argsort(-np.bincount(faces, mesh.areas))[:LARGEST_FACES]
    is_repeat = np.tril(np.abs(mesh.normals[largest] @ mesh.normals[largest].T) > PARALLEL, -1)
    for face in largest[~is_repeat.any(axis=1)]:
        walls = np.abs(mesh.normals @ mesh.normals[face]) < SQUARE
        links = pairs[(cosines > SMOOTH) & walls[pairs].all(axis=1)]
        yield components(len(everything), links)[walls], everything[walls]


def strips(faces: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """Groups edges that are parallel and border one face. `faces` has the two at each edge."""
    # Sorting by the component along a direction of no significance puts parallel edges together.
    along = np.abs(directions @ (0.31, 0.53, 0.79))
    links = consecutive(np.lexsort((np.repeat(along, 2), faces.ravel())))
    edges = links // 2
    same_face = np.equal(*faces.ravel()[links.T])
    parallel = np.abs(dots(*directions[edges.T])) > PARALLEL
    return components(len(directions), edges[same_face & parallel])


def tubes(
    mesh: SurfaceMesh, groups: np.ndarray, triangles: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The groups whose normals go round an axis: their triangles, and roughly that axis."""
    large = np.bincount(groups)[groups] >= FEWEST_TRIANGLES
    if not large.any():
        return
    groups, triangles = renumbered(groups[large]), triangles[large]
    normals, weighted = mesh.normals[triangles], mesh.area_vectors[triangles]
    areas = np.bincount(groups, mesh.areas[triangles])[:, None]
    lopsided = np.linalg.norm(sums(groups, weighted) / areas, axis=1)
    moments = sums(groups, (normals[:, :, None] * weighted[:, None, :]).reshape(-1, 9)) / areas
    spreads, axes = np.linalg.eigh(moments.reshape(-1, 3, 3))
    members, ends = (
        triangles[np.argsort(groups, kind="stable")],
        np.cumsum([0, *np.bincount(groups)]),
    )
    for group in np.flatnonzero((lopsided < LOPSIDED) & (spreads[:, 0] < SQUARE**2)):
        yield members[ends[group] : ends[group + 1]], axes[group, :, 0]
