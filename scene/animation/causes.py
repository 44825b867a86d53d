"""What a quick reading cannot see: the settings and keys behind constraints, drivers and the NLA.

Names, a bake's own changes, and values that depend on the current frame are left out.
"""

import hashlib
import re
import zlib
from collections.abc import Collection, Iterable, Iterator
from typing import Any

import bpy
import numpy as np

from ..host import curves
from ..host.arrays import column
from ..host.modifiers import own_modifiers
from ..host.parts import Part
from . import stash
from .actions import own_curves
from .sampling import Animation, has_indirect_parent

# These change no pose, or Blender writes them as it evaluates.
IGNORED = {"active", "select", "show_expanded", "lock", "strip_time", "set_inverse_pending"}
EVALUATED = ("matrix", "dimensions", "frame_current", "frame_float", "frame_subframe")
COMPONENT = re.compile(r"(\[\d+\]|\.[xyzwrgba]|\.translation)+$")
PATH_SETTINGS = ("use_path", "use_path_follow", "use_path_clamp", "path_duration")
SPLINE_SETTINGS = ("use_cyclic_u", "use_endpoint_u", "order_u", "resolution_u")


class Causes:
    """Gathers plain values in `found`, a list for each part or property that it visits."""

    def __init__(self, animation: Animation) -> None:
        self.animation = animation
        self.found: list[Any] = []
        self.followed: set[Part] = set()  # the targets of constraints and drivers
        self._seen: set[Any] = set()
        self._pending: list[tuple[Part, bool]] = []

    def gather(self, start: Part, with_lineage: bool = False) -> None:
        """`with_lineage` counts all that moves it and its parents, be it only plain keys."""
        for driver in _drivers(start.object, start.path("trunnion_")):
            if "trunnion_scaling" not in driver.data_path:
                self.found.append(self._driver(driver))
        target = Part.referred(start.owner.trunnion_goal.target) if start.role == "GOAL" else None
        self._pending += [(start, with_lineage), *([(target, False)] if target else [])]
        while self._pending:
            part, is_cause = self._pending.pop()
            is_cause = is_cause or self.animation.is_indirect(part)
            if self._is_new(part, is_cause):
                self._pending += [(part.parent, is_cause)] if part.parent else []
                self.found += [list(self._movers(part))] if is_cause else []

    def geometry(self, each: Any) -> list[Any]:
        """What shows most edits to an object's shape, without evaluating it."""
        modifiers = own_modifiers(each)
        moving = _moving_paths(each) if modifiers else ()
        found = [[(m.type, self._settings(m, moving)) for m in modifiers]]
        data = each.data
        if each.type != "MESH":
            return [*found, self._shape(each)]
        if data.is_editmode or not data.vertices:
            return found
        positions = column(data.attributes["position"].data, "vector", np.float32, 3)
        return [*found, len(data.edges), len(data.loops), zlib.crc32(positions.data)]

    def _is_new(self, *key: Any) -> bool:
        is_new = key not in self._seen
        self._seen.add(key)
        return is_new

    def _movers(self, part: Part) -> Iterator[Any]:
        """All that moves a part by itself."""
        paths = tuple(map(part.path, (*stash.TRANSFORMS, "constraints")))
        yield self._animated(part.object, paths)
        moving = _moving_paths(part.object)
        values = self.animation.rest_values(part).items()
        yield [value for name, value in values if part.path(name) not in moving]
        for holder, silent in self.animation.rivals(part, stash.TRANSFORMS).items():
            self._pending.append((holder, True))
            if moving.isdisjoint(stash.paths(holder, silent)):
                yield list(stash.own(holder, silent).values())
        for constraint in part.owner.constraints:
            yield constraint.type, self._settings(constraint, moving, {"enabled", "mute"})
        if not part.bone and has_indirect_parent(part.object):
            yield part.object.parent_vertices[:], self._shape(part.object.parent)

    def _animated(self, block: Any, paths: tuple[str, ...]) -> list[Any]:
        """The keys, drivers and NLA strips that act on these paths."""
        keyed = [curve for each in own_curves(block).values() for curve in each]
        found: list[Any] = [_digests(keyed, paths), *map(self._driver, _drivers(block, paths))]
        data = getattr(block, "animation_data", None)
        for track in data.nla_tracks if data and data.use_nla else ():
            found.append(
                [track.mute, track.is_solo, *(self._strip(s, paths) for s in track.strips)]
            )
        return found

    def _strip(self, strip: Any, paths: tuple[str, ...]) -> list[Any]:
        is_evaluated = not strip.use_animated_influence or any(map(curves.plays, strip.fcurves))
        return [
            self._settings(strip, (), {"influence"} if is_evaluated else ()),
            _digests(_strip_curves(strip), paths),
            _digests(strip.fcurves, ("",)),
            [self._settings(each) for each in strip.modifiers],
            [self._strip(each, paths) for each in strip.strips],
        ]

    def _driver(self, curve: Any) -> list[Any]:
        found = [curve.array_index, curve.driver.type, curve.driver.expression]
        found += [
            [key.co[:] for key in curve.keyframe_points],
            *map(self._settings, curve.modifiers),
        ]
        for variable in curve.driver.variables:
            for target in variable.targets:
                found += [variable.name, variable.type, self._settings(target)]
                if variable.type == "SINGLE_PROP":
                    found.append(self._value(target.id, target.data_path))
                elif variable.type == "CONTEXT_PROP" and target.context_property == "ACTIVE_SCENE":
                    found.append(self._value(self.animation.scene, target.data_path))
                elif isinstance(target.id, bpy.types.Object):
                    self._follow(target.id, target.bone_target)
        return found

    def _value(self, block: Any, path: str) -> Any:
        """Of a property that a driver reads."""
        whole = COMPONENT.sub("", path)
        inner, _, name = whole.rpartition(".")
        try:
            value = block.path_resolve(path)
        except (AttributeError, ValueError):
            return None
        if isinstance(block, bpy.types.Object) and name.startswith((*stash.TRANSFORMS, *EVALUATED)):
            self._follow(block, getattr(block.path_resolve(inner), "name", "") if inner else "")
            return path.removeprefix(inner)
        if name.startswith(EVALUATED):
            return name
        if whole not in _moving_paths(block):
            return value if isinstance(value, int | float) else None
        if self._is_new(block, whole):  # drivers may read each other in a circle
            self.found.append(self._animated(block, (whole,)))
        return None

    def _settings(
        self, struct: Any, moving: Collection[str] = (), skipped: Collection[str] = ()
    ) -> list[Any]:
        """Defaults are left out, so that a later Blender's new settings outdate nothing."""
        found: list[Any] = []
        for field in struct.bl_rna.properties:
            name = field.identifier
            value = getattr(struct, name)
            if name == "targets":
                found += map(self._settings, value)
            elif field.is_readonly or name in IGNORED or name in skipped:
                continue
            elif isinstance(value, bpy.types.Object) and name != "id":
                self._follow(value, getattr(struct, name.replace("target", "subtarget"), ""))
                reads_mesh = getattr(struct, "subtarget", "") or hasattr(struct, "shrinkwrap_type")
                found.append([name, (value.type == "CURVE" or reads_mesh) and self._shape(value)])
            elif isinstance(value, bpy.types.Action) and isinstance(struct, bpy.types.Constraint):
                found.append(_digests(_strip_curves(struct), ("",)))
            elif field.type in {"BOOLEAN", "INT", "FLOAT", "ENUM"}:
                is_array = getattr(field, "is_array", False)
                value = np.ravel(value).tolist() if is_array else value
                if not (
                    value == _default(field) or (moving and struct.path_from_id(name) in moving)
                ):
                    found.append([name, sorted(value) if isinstance(value, set) else value])
        return found

    def _follow(self, target: Any, bone: Any) -> None:
        has_bone = target.pose and isinstance(bone, str) and bone in target.pose.bones
        part = Part(target, bone if has_bone else "")
        self.followed.add(part)
        self._pending.append((part, True))

    def _shape(self, each: Any) -> Any:
        """Of a path or a surface."""
        data = each.data
        if each.type == "MESH":
            return _numbers(data.vertices, "co", 3)
        if each.type != "CURVE":
            return None
        found = [self._value(data, name) for name in (*PATH_SETTINGS, "eval_time")]
        found.append(data.twist_mode)
        is_keyed = any(path.startswith("splines") for path in _moving_paths(data))
        for spline in () if is_keyed else data.splines:
            found += [spline.type, *(getattr(spline, name) for name in SPLINE_SETTINGS)]
            knots = spline.bezier_points
            found += [_numbers(knots, name, 3) for name in ("co", "handle_left", "handle_right")]
            found += [_numbers(spline.points, "co", 4), _numbers(knots or spline.points, "tilt", 1)]
        return [*found, self._animated(data, ("splines",))]


def followed_by(animation: Animation, part: Part) -> set[Part]:
    """All whose motion reaches a part through constraints and drivers."""
    causes = Causes(animation)
    causes.gather(part)
    return {each for target in causes.followed for each in target.lineage()}


def _default(field: Any) -> Any:
    if getattr(field, "is_array", False):
        return list(field.default_array)
    return field.default_flag if field.is_enum_flag else field.default


def _drivers(block: Any, paths: str | tuple[str, ...]) -> list[Any]:
    data = getattr(block, "animation_data", None)
    return [each for each in (data.drivers if data else ()) if each.data_path.startswith(paths)]


def _strip_curves(strip: Any) -> list[Any]:
    return curves.curves_in(curves.bag_of(strip.action, getattr(strip, "action_slot", None)))


def _moving_paths(block: Any) -> set[str]:
    """Of the values that the user's keys, drivers or strips change with the frame."""
    data = getattr(block, "animation_data", None)
    if not data:
        return set()
    strips = [strip for track in data.nla_tracks for strip in track.strips]
    for strip in strips:
        strips.extend(strip.strips)
    layered = (curve for strip in strips for curve in _strip_curves(strip))
    return {*own_curves(block), *(each.data_path for each in (*data.drivers, *layered))}


def _digests(found: Iterable[Any], paths: tuple[str, ...]) -> list[Any]:
    return sorted((c.array_index, curves.digest(c)) for c in found if c.data_path.startswith(paths))


def _numbers(points: Any, name: str, width: int) -> str:
    return hashlib.sha1(column(points, name, np.float32, width).tobytes()).hexdigest()
