"""What should hold between joints, and the least change that makes it so."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ...geometry.mesh import components
from ...multibody.joints import Joint
from ...spatial.frames import as_vector, rotation_between, unit
from .loops import HINGES

Slot = tuple[str, str]  # a joint, and its field that holds a point or an axis
ALIGNED = np.radians(2.0)  # axes that are this near to one of the world's are meant to be on it


@dataclass(frozen=True)
class Relations:
    parallel: tuple[tuple[Slot, ...], ...] = ()
    square: tuple[tuple[Slot, Slot], ...] = ()  # a slide, and the hinge that it is across
    flat: tuple[tuple[str, Slot], ...] = ()  # a curve, likewise
    coaxial: tuple[tuple[str, str], ...] = ()  # a hinge, and a joint on its line
    concentric: tuple[tuple[str, ...], ...] = ()
    parallelograms: tuple[tuple[Slot, tuple[Slot, ...]], ...] = ()  # a hinge, and four corners

    def __add__(self, other: "Relations") -> "Relations":
        return Relations(*(own + vars(other)[name] for name, own in vars(self).items()))

    def __bool__(self) -> bool:
        return any(vars(self).values())


@dataclass(frozen=True)
class Drawing:
    joints: Mapping[str, Joint]
    keyed: Collection[str]  # those that stand for keys, and cannot be changed
    tilts: Mapping[str, float] = field(default_factory=dict)  # how far each axis may be off

    def at(self, slot: Slot) -> np.ndarray:
        value = getattr(self.joints[slot[0]], slot[1])
        return unit(value) if slot[1].startswith("axis") else np.array(value, dtype=float)

    def has_alike(self, slots: Sequence[Slot]) -> bool:
        return len({getattr(self.joints[name], which) for name, which in slots}) == 1

    def common_axis(self, slots: Sequence[Slot]) -> np.ndarray:
        """What nearly parallel axes are meant to be."""
        axes = np.array([self.at(slot) for slot in slots])
        axes *= np.sign(axes @ axes[0])[:, None]
        if keyed := [row for row, (name, _) in enumerate(slots) if name in self.keyed]:
            return axes[keyed[0]]
        (typed, count), *_ = Counter(map(as_vector, axes.round(6))).most_common(1)
        if count > 1:
            return axes[np.argmax(axes @ typed)]
        mean = unit(np.array([self.tilts[name] ** -2 for name, _ in slots]) @ axes)
        return np.rint(mean) + 0.0 if np.abs(mean).max() > np.cos(ALIGNED) else mean

    def plainly_has(self, relations: Relations) -> bool:
        """As a linkage that was typed in does: its parallel axes and shared pins are identical."""
        pins = [[(a, "point"), (b, "point")] for a, b in relations.coaxial]
        return not (
            relations.square
            or relations.flat
            or relations.concentric
            or relations.parallelograms
            or any(each.point_b or each.axis_b for each in self.joints.values())
        ) and all(map(self.has_alike, [*relations.parallel, *pins]))

    def centre(self, names: Sequence[str]) -> np.ndarray:
        """The point nearest to the hinges' lines and to the other joints."""
        across = [_across(self.joints[name]) for name in names]
        points = [P @ self.joints[name].point for P, name in zip(across, names, strict=True)]
        return np.linalg.lstsq(np.vstack(across), np.concatenate(points), rcond=None)[0]


def corrected(drawing: Drawing, relations: Relations) -> dict[str, Joint]:
    """The joints that change. With the axes set first, the points' equations are linear."""
    if drawing.plainly_has(relations):
        return {}
    turned = _turned(drawing, _axes(drawing, relations))
    drawing = replace(drawing, joints={**drawing.joints, **turned})
    for (name, which), shift in _shifts(drawing, relations).items():
        joint = turned.get(name, drawing.joints[name])
        moved = {which: getattr(joint, which)} | (
            {"point_b": joint.point_b} if joint.point_b else {}
        )
        turned[name] = replace(joint, **{k: as_vector(v + shift) for k, v in moved.items()})  # type: ignore[arg-type]
    for name, hinge in relations.flat:
        joint, normal = drawing.joints[name], drawing.at(hinge)
        points = joint.curve - np.outer(np.subtract(joint.curve, joint.point) @ normal, normal)
        turned[name] = replace(joint, curve=tuple(map(as_vector, points)))
    return turned


def _axes(drawing: Drawing, relations: Relations) -> dict[Slot, np.ndarray]:
    lone = [(slot,) for pair in relations.square for slot in pair]
    groups = merged([*relations.parallel, *lone])
    group_of = {slot: group for group in groups for slot in group}
    common = {group: drawing.common_axis(group) for group in groups}
    normals = defaultdict(list)
    for slide, hinge in ((group_of[a], group_of[b]) for a, b in relations.square):
        is_held = any(name in drawing.keyed for name, _ in slide)
        normals[hinge if is_held else slide].append(slide if is_held else hinge)
    for group, others in normals.items():
        rows = np.array([common[each] for each in others])
        common[group] = unit(common[group] - np.linalg.pinv(rows, 1e-3) @ rows @ common[group])
    axes = {slot: common[group] for slot, group in group_of.items()}
    # Turning a hinge towards the centre leaves its pin where it was drawn.
    for names in relations.concentric:
        centre = drawing.centre(names)
        for name in (each for each in names if drawing.joints[each].type == "revolute"):
            arm = drawing.at((name, "point")) - centre
            along = abs(arm @ drawing.at((name, "axis")))
            if along > np.cos(drawing.tilts[name]) * np.linalg.norm(arm):
                axes.setdefault((name, "axis"), unit(arm))
    return {slot: axis for slot, axis in axes.items() if slot[0] not in drawing.keyed}


def _turned(drawing: Drawing, axes: Mapping[Slot, np.ndarray]) -> dict[str, Joint]:
    joints: dict[str, Joint] = {}
    for (name, which), line in axes.items():
        joint = joints.get(name, drawing.joints[name])
        old = unit(getattr(joint, which))
        new = line * np.sign(line @ old)
        R = rotation_between(old, new, old)
        changes = {
            key: as_vector(new if key == which else R @ value)
            for key in ("axis", "axis2")
            if (value := getattr(joint, key))
        }
        if joint.axis_b and which == "axis":
            changes["axis_b"] = as_vector(new)
        if joint.point_b and joint.type == "revolute":  # no link could close a gap along the axis
            gap = np.subtract(joint.point_b, joint.point)
            changes["point_b"] = as_vector(joint.point_b - new * (gap @ new))
        joints[name] = replace(joint, **changes)  # type: ignore[arg-type]
    return joints


def _shifts(drawing: Drawing, relations: Relations) -> dict[Slot, np.ndarray]:
    """Each equation is a projection of a sum of points. A centre is a point that costs nothing."""
    joints = drawing.joints
    equations: list[tuple[np.ndarray, dict[Slot, float]]] = []
    centres = {}
    for hinge, other in relations.coaxial:
        equations.append((_across(joints[hinge]), {(hinge, "point"): 1, (other, "point"): -1}))
    for index, names in enumerate(relations.concentric):
        centre = (str(index), "centre")
        centres[centre] = drawing.centre(names)
        equations += [(_across(joints[name]), {(name, "point"): 1, centre: -1}) for name in names]
    for hinge_slot, corners in relations.parallelograms:
        normal = drawing.at(hinge_slot)
        signs = dict(zip(corners, (1.0, -1.0, 1.0, -1.0), strict=True))
        equations.append((np.eye(3) - np.outer(normal, normal), signs))
    if not equations:
        return {}
    slots = list(dict.fromkeys(slot for _, terms in equations for slot in terms))
    points = np.array([centres[slot] if slot in centres else drawing.at(slot) for slot in slots])
    held = {*drawing.keyed, *(name for name, joint in joints.items() if joint.pinned)}
    ease = np.array([1e3 if slot in centres else float(slot[0] not in held) for slot in slots])
    A = np.vstack([np.kron([terms.get(slot, 0.0) for slot in slots], P) for P, terms in equations])
    found = np.linalg.lstsq(A * np.repeat(ease, 3), -A @ points.ravel(), rcond=1e-9)[0]
    shifts = zip(slots, found.reshape(-1, 3), ease, strict=True)
    return {slot: shift for slot, shift, each in shifts if each == 1.0}


def _across(joint: Joint) -> np.ndarray:
    """Projects onto the directions in which it matters where the joint is."""
    axis = unit(joint.axis) * (joint.type in HINGES)
    return np.eye(3) - np.outer(axis, axis)


def merged(groups: Iterable[Sequence[Slot]]) -> list[tuple[Slot, ...]]:
    """Groups that share a member become one."""
    groups = list(groups)
    index = {slot: row for row, slot in enumerate(sorted({s for each in groups for s in each}))}
    ties = [(index[each[0]], index[slot]) for each in groups for slot in each]
    leaders = components(len(index), np.array(ties, dtype=int).reshape(-1, 2)).tolist()
    found = defaultdict(list)
    for slot, leader in zip(index, leaders, strict=True):
        found[leader].append(slot)
    return list(map(tuple, found.values()))
