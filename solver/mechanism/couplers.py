"""Turns gears, belts and racks into linear relations between joint coordinates."""

from dataclasses import dataclass

import numpy as np

from ..errors import TrunnionError
from ..spatial.frames import cross, joint_frames, unit
from .description import COORDINATES, LENGTH_COORDINATES, Coupler, Joint, Mechanism

Terms = list[tuple[str, str, float]]  # joint, coordinate and coefficient; their sum stays zero
_PARALLEL = 1e-2  # the sine of an angle that is only a modelling error
_HINGES = ("revolute", "cylindrical", "screw")


@dataclass(frozen=True)
class _Wheel:
    """A gear or a rack, and its motion along or about `axis` relative to the pair's carrier."""

    body: str
    point: np.ndarray
    axis: np.ndarray
    motion: Terms


def linear_form(coupler: Coupler, mechanism: Mechanism) -> Terms:
    by_name = {joint.name: joint for joint in mechanism.joints}
    joints = [by_name[name] for name in coupler.joints]
    if coupler.type == "linear":
        names = coupler.coordinates or [COORDINATES[joint.type][0] for joint in joints]
        return list(zip(coupler.joints, names, coupler.coefficients, strict=True))
    if coupler.type == "rack" and not coupler.coordinates and joints[0].type == "prismatic":
        joints.reverse()
    first, second = _wheels(coupler, joints, mechanism)
    ratio = _ratio(coupler, first, second, mechanism) * (-1.0 if coupler.reverse else 1.0)
    driving = [(joint, name, -ratio * sign) for joint, name, sign in first.motion]
    return driving + second.motion


def _refuse(coupler: Coupler, problem: str) -> TrunnionError:
    return TrunnionError(f"Coupler {coupler.name!r}: {problem}", [coupler.name])


def _wheels(coupler: Coupler, joints: list[Joint], mechanism: Mechanism) -> list[_Wheel]:
    """Teeth mesh in the frame of the body that holds both axes, which may itself be turning."""
    wanted = ("angle", "travel" if coupler.type == "rack" else "angle")
    names = coupler.coordinates or wanted
    for joint, name, kind in zip(joints, names, wanted, strict=True):
        if name not in COORDINATES[joint.type] or (name in LENGTH_COORDINATES) != (
            kind == "travel"
        ):
            verb = "slide" if kind == "travel" else "turn about one axis"
            raise _refuse(coupler, f"joint {joint.name!r} does not {verb}")
    pairs = list(zip(joints, names, strict=True))
    ends = [{joint.a, joint.b} for joint in joints]
    if shared := ends[0] & ends[1]:
        carrier = joints[0].a if joints[0].a in shared else joints[0].b
        return [_wheel(joint, name, carrier) for joint, name in pairs]
    for sun, planet in ((0, 1), (1, 0)):
        for hinge in sorted(mechanism.joints, key=lambda each: each.name):
            frames, carriers = ends[sun] & {hinge.a, hinge.b}, ends[planet] & {hinge.a, hinge.b}
            if frames and carriers and hinge.type in _HINGES and _coaxial(hinge, joints[sun]):
                wheels = [_wheel(*pairs[sun], *frames), _wheel(*pairs[planet], *carriers)]
                arm = _wheel(hinge, "angle", *frames)
                sense = float(np.sign(arm.axis @ wheels[0].axis))
                wheels[0].motion.append((hinge.name, "angle", -sense * arm.motion[0][2]))
                return wheels if sun == 0 else wheels[::-1]
    # No common carrier, as with a chain to a swinging arm: each turns relative to its own `a`.
    return [_wheel(joint, name, joint.a) for joint, name in pairs]


def _wheel(joint: Joint, coordinate: str, carrier: str) -> _Wheel:
    X = joint_frames(joint)[0]
    column = {"x": 0, "swing_x": 0, "angle2": 0, "y": 1, "swing_y": 1}.get(coordinate, 2)
    body, sign = (joint.b, 1.0) if joint.a == carrier else (joint.a, -1.0)
    return _Wheel(body, X[:3, 3], X[:3, column], [(joint.name, coordinate, sign)])


def _coaxial(first: Joint, second: Joint) -> bool:
    axis = unit(first.axis)
    apart = np.subtract(second.point, first.point)
    scale = max(np.linalg.norm(apart), np.linalg.norm(first.point), 1.0)
    parallel = np.linalg.norm(cross(axis, unit(second.axis))) < _PARALLEL
    return bool(parallel and np.linalg.norm(cross(axis, apart)) < 1e-4 * scale)


def _ratio(coupler: Coupler, first: _Wheel, second: _Wheel, mechanism: Mechanism) -> float:
    """How far the second moves when the first turns one radian."""
    apart = second.point - first.point
    normal = cross(first.axis, second.axis)
    parallel = np.linalg.norm(normal) < _PARALLEL
    if coupler.type in ("gear", "internal_gear", "belt"):
        sense = first.axis @ second.axis * (-1.0 if coupler.type == "gear" else 1.0)
        if abs(sense) < _PARALLEL:
            raise _refuse(coupler, "the axes are at right angles: use a bevel or a worm gear")
    elif parallel:
        raise _refuse(coupler, f"the axes are parallel, which a {coupler.type} does not allow")
    else:
        sense = _crossed_sense(coupler.type, first, second, apart)
        if abs(sense) < 1e-6:  # a joint at the shafts' crossing says nothing: ask the bodies
            centres = {body.name: np.array(body.com) for body in mechanism.bodies}
            start, end = (centres.get(each.body, each.point) for each in (first, second))
            sense = _crossed_sense(coupler.type, first, second, end - start)
        if abs(sense) < 1e-6:
            raise _refuse(coupler, "cannot tell where the teeth meet: put each joint at its part")
    size = coupler.sizes[0] if coupler.type == "rack" else coupler.sizes[0] / coupler.sizes[1]
    return float(np.sign(sense)) * size


def _crossed_sense(kind: str, first: _Wheel, second: _Wheel, apart: np.ndarray) -> float:
    if not apart.any():
        return 0.0
    apart = unit(apart)
    if kind == "bevel":
        # Seen from the apex, where the shafts cross, the two turn opposite ways.
        (to_first, to_second), *_ = np.linalg.lstsq(
            np.array([-first.axis, second.axis]).T, apart, rcond=None
        )
        return float(-to_first * to_second)
    # A pinion's teeth move across its axis. A right-handed worm pushes teeth back along its own.
    return float(cross(first.axis, apart) @ second.axis) * (1.0 if kind == "rack" else -1.0)
