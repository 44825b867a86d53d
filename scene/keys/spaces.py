"""What a keyed part's channels were relative to, to tell later how an edit has moved it."""

import json
import zlib
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ..animation import stash, transforms
from ..animation.sampling import Animation
from ..host.parts import Family, Part
from ..storage import store

UNKEYED = ("rotation_mode", "scale", *stash.DELTAS)


@dataclass(frozen=True)
class Space:
    anchor: Part | None  # the nearest ancestor that moves
    matrix: np.ndarray  # the space of the channels, in the anchor's frame
    values: stash.Values  # the channels that have no baked keys
    landmarks: np.ndarray  # a few points of its shape, which move when its origin is set

    @classmethod
    def now(cls, animation: Animation, part: Part) -> Self:
        anchor = next((p for p in list(part.lineage())[1:] if _moves(animation, p)), None)

        def relative(each: Part) -> np.ndarray:
            if each == anchor:
                return np.eye(4)
            return space_of(each) @ np.array(each.owner.matrix_basis, dtype=float)

        def space_of(each: Part) -> np.ndarray:
            return transforms.parent_space(each, relative) if each.parent else np.eye(4)

        names = [name for name in UNKEYED if name != "scale" or name not in stash.held(part)]
        landmarks = landmarks_of(animation.family, part)
        return cls(anchor, space_of(part), stash.present(part, names), landmarks)

    @classmethod
    def kept(cls, part: Part) -> Self | None:
        if not (text := part.owner.trunnion_space):
            return None
        (bone, matrix, values, landmarks), each = json.loads(text), part.owner.trunnion_anchor
        if each and bone and not (each.pose and bone in each.pose.bones):  # it was renamed
            bone = next((p.bone for p in list(part.lineage())[1:] if p.object == each), "")
        return cls(each and Part(each, bone), np.array(matrix), values, np.array(landmarks))

    def keep(self, part: Part) -> None:
        if (noted := self._noted()) != _noted_on(part):
            part.owner.trunnion_space, part.owner.trunnion_anchor = noted

    def is_kept(self, part: Part) -> bool:
        return self._noted() == _noted_on(part)

    def _noted(self) -> tuple[str, Any]:
        anchor = self.anchor or Part(None)
        numbers = [self.matrix.tolist(), self.values, self.landmarks.tolist()]
        return json.dumps([anchor.bone, *numbers]), anchor.object

    def places_like(self, other: Self) -> bool:
        return (
            self.anchor == other.anchor
            and self.values == other.values
            and bool(np.abs(self.matrix - other.matrix).max() < 1e-7)
        )


def token(each: Any) -> str:
    """Changes with the bake that an object's keys come from, and with edits that place it."""
    found = []
    for part in stash.keyed_parts(each):
        text = part.owner.trunnion_motion
        found += [text and text.get(store.MARK) and store.record(text)["id"]]
        found += [part.owner.trunnion_moved, part.owner.trunnion_stash]
    return str(zlib.crc32(repr(found).encode()))


def _noted_on(part: Part) -> tuple[str, Any]:
    return part.owner.trunnion_space, part.owner.trunnion_anchor


def _moves(animation: Animation, part: Part) -> bool:
    return stash.is_keyed(part) or not animation.is_still(part) or animation.is_indirect(part)


def landmarks_of(family: Family, part: Part) -> np.ndarray:
    each = part.object
    if part.bone:
        points = [(0.0, 0.0, 0.0), (0.0, part.owner.bone.length, 0.0)]
    elif found := _points_of(each):
        picked = (found[index] for index in sorted({0, len(found) // 3, len(found) - 1}))
        points = [point.head_local[:] if each.pose else point.co[:3] for point in picked]
    else:  # it is what rides on it
        still = (child for child in family.children(each) if not child.animation_data)
        frames = (child.matrix_parent_inverse @ child.matrix_basis for child in still)
        X = np.array(next(frames, np.eye(4)))
        points = (X[:3, 3] + np.vstack([np.zeros(3), X[:3, :2].T])).tolist()
    return np.column_stack([points, np.ones(len(points))])


def _points_of(each: Any) -> Any:
    if splines := getattr(each.data, "splines", None):
        return splines[0].bezier_points or splines[0].points
    return getattr(each.data, "bones" if each.pose else "vertices", None)
