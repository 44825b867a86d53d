"""How large a part is."""

import itertools

import numpy as np

from ...solver.spatial.poses import Array, inverse
from ..host.parts import SHAPED, Part
from .study import Study

BOX = np.array(list(itertools.product((-1.0, 1.0), repeat=3)))
BONE_WIDTH = 0.1  # of its length


def outline(study: Study, part: Part) -> Array:
    """Corners (k, 3) of the boxes around a part and its children, in the part's own frame."""
    if part.bone:
        box = (BOX * (BONE_WIDTH, 1.0, BONE_WIDTH) + (0.0, 1.0, 0.0)) * part.owner.bone.length / 2
        return _in_own_frame(study, part, part, box)
    family = [part.object, *part.object.children_recursive]
    drawn = [each for each in family if each.type in SHAPED and Part(each).body == part.body]
    boxes = [_in_own_frame(study, part, Part(each), np.array(each.bound_box)) for each in drawn]
    corners = np.vstack(boxes) if boxes else BOX[:0]
    if len(corners) and np.ptp(corners, axis=0).any():
        return corners
    return BOX * part.object.empty_display_size / 2


def size_of(study: Study, part: Part) -> float:
    def diagonal() -> float:
        return float(np.linalg.norm(np.ptp(outline(study, part), axis=0)))

    return study.keep(("size", part), None, diagonal)


def _in_own_frame(study: Study, part: Part, holder: Part, points: Array) -> Array:
    first = study.frames[:1]
    X = (inverse(study.own_frame(part)(first)) @ study.matrices(holder)(first))[0]
    return points @ X[:3, :3].T + X[:3, 3]
