"""The reference cases, and changes to a mechanism that must not change its motion."""

import json
from dataclasses import fields, is_dataclass, replace
from pathlib import Path

import numpy as np

from support.mechanisms import tensor, vector
from trunnion.formats.mechanism_file import read_mechanism
from trunnion.solver.analysis.simulation import simulate
from trunnion.solver.multibody.joints import JointSpring

FOLDER = Path(__file__).parent.parent / "cases"
NAMES = sorted(path.stem for path in FOLDER.glob("*.json"))


def load(name):
    path = FOLDER / f"{name}.json"
    return read_mechanism(path), json.loads(path.read_text())["reference"]


def shortened(name, share):
    """The case for the first share of its duration."""
    mechanism, reference = load(name)
    count = max(2, round(share * (len(reference["times"]) - 1)) + 1)
    reference["times"] = reference["times"][:count]
    for key in ("probes", "efforts"):
        reference[key] = {name: rows[:count] for name, rows in reference.get(key, {}).items()}
    return replace(mechanism, duration=reference["times"][-1]), reference


def probe_paths(mechanism, times, backend):
    sample = simulate(mechanism, backend).at(times)
    return {each.name: sample.position(each.body, each.point) for each in mechanism.probes}, sample


def farthest(paths, expected):
    return max(np.linalg.norm(paths[name] - expected[name], axis=1).max() for name in expected)


def effort_error(sample, reference):
    """As a share of the peak."""
    efforts = reference.get("efforts", {}).items()
    errors = [np.abs(sample.effort(j) - rows).max() / np.abs(rows).max() for j, rows in efforts]
    return max(errors, default=0.0)


def in_float32(value):
    if isinstance(value, float):
        return float(np.float32(value))
    if isinstance(value, tuple):
        return tuple(map(in_float32, value))
    if is_dataclass(value):
        return replace(value, **{f.name: in_float32(getattr(value, f.name)) for f in fields(value)})
    return value


def shuffled(mechanism, random):
    def mix(items):
        return tuple(items[index] for index in random.permutation(len(items)))

    return replace(mechanism, bodies=mix(mechanism.bodies), joints=mix(mechanism.joints))


def swapped(mechanism, random):
    """Some joints have `a` and `b` exchanged, with the axis reversed so that coordinates agree."""

    def swap(joint):
        joint = replace(joint, a=joint.b, b=joint.a)
        if joint.type == "distance":
            return replace(joint, point=joint.point2, point2=joint.point)
        if joint.type == "universal":
            return replace(joint, axis=joint.axis2, axis2=joint.axis)
        return replace(joint, axis=vector(-np.array(joint.axis)))

    joints = [swap(each) if random.random() < 0.6 else each for each in mechanism.joints]
    return replace(mechanism, joints=tuple(joints))


def transformed(mechanism, R, offset, k):
    """Turned by R, with lengths times k, and then moved. Masses and times stay."""

    def item(each):
        changes = {}
        for name, value in vars(each).items():
            if value is None:
                continue
            if name in ("com", "point", "point2", "point_a", "point_b"):
                changes[name] = vector(k * R @ value + offset)
            elif name in ("axis", "axis2", "angular_velocity", "velocity"):
                changes[name] = vector(R @ value * (k if name == "velocity" else 1.0))
            elif name == "inertia":
                changes[name] = tensor(k * k * R @ value @ R.T)
            elif name in ("pitch", "rest_length"):
                changes[name] = k * value
        return replace(each, **changes)

    def coordinate(each):
        length = k if each.name == "travel" else 1.0
        effort = k * k / length
        if spring := each.spring:
            gains = (spring.stiffness * effort / length, spring.damping * effort / length)
            each = replace(each, spring=JointSpring(*gains, spring.rest * length))
        if each.drive:
            each = replace(each, drive=replace(each.drive, speed=each.drive.speed * length))
        return replace(each, effort=each.effort and each.effort * effort)

    def coupler(each):
        slides = {joint.name for joint in mechanism.joints if joint.type == "prismatic"}
        pairs = zip(each.joints, each.coefficients, strict=True)
        return replace(each, coefficients=tuple(c / k if j in slides else c for j, c in pairs))

    joints = [
        replace(item(j), coordinates=tuple(map(coordinate, j.coordinates)))
        for j in mechanism.joints
    ]
    return replace(
        mechanism,
        gravity=vector(k * R @ mechanism.gravity),
        joints=tuple(joints),
        couplers=tuple(map(coupler, mechanism.couplers)),
        **{
            kind: tuple(map(item, getattr(mechanism, kind)))
            for kind in ("bodies", "springs", "probes")
        },
    )
