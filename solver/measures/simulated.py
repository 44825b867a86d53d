"""Measures that only a simulation knows: of joints, springs, energy, loops and other elements."""

import numpy as np

from ..errors import TrunnionError, suggestion
from ..multibody.coordinates import LENGTH_COORDINATES
from ..multibody.joints import Joint, full_name
from ..results.motion import Motion
from ..results.sampling import Sample
from .frame_motion import FrameMotion
from .quantities import QUANTITIES, SCALAR, VECTOR
from .series import Series, with_magnitude

# A report's unit, by the last of these words in its name.
_WORDS = {
    "N": "force load tension drag downforce lift",
    "N m": "torque moment",
    "rad": "angle camber caster inclination steer toe",
    "m/s": "speed velocity",
    "rad/s": "spin",
    "m": "length depth deflection gap distance height radius error offset travel",
    "W": "power",
    "J": "energy",
}
_UNITS = {word: unit for unit, words in _WORDS.items() for word in words.split()}


def of_joint(
    quantity: str, sample: Sample, joint: Joint, coordinate: str, reference: FrameMotion
) -> Series:
    """An empty `coordinate` is the joint's first."""
    if QUANTITIES[quantity].of == "JOINT":
        reaction = sample.reaction(joint.name)
        vectors = reaction[:, :3] if quantity == "REACTION_FORCE" else reaction[:, 3:]
        return _vector(sample, vectors, reference, QUANTITIES[quantity].unit)
    _, name = full_name({joint.name: joint}, joint.name, coordinate)
    position, effort = ("m", "N") if name in LENGTH_COORDINATES else ("rad", "N m")
    readings, unit = {
        "COORDINATE": ([sample.coordinate], position),
        "SPEED": ([sample.speed], f"{position}/s"),
        "EFFORT": ([sample.effort], effort),
        "POWER": ([sample.effort, sample.speed], "W"),
    }[quantity]
    values = np.prod([read(joint.name, name) for read in readings], axis=0)
    return Series(sample.times, values[:, None], SCALAR, unit)


def energy(samples: list[Sample]) -> Series:
    kinetic = np.sum([each.kinetic_energy() for each in samples], axis=0)
    total = np.sum([each.energy() for each in samples], axis=0)
    values = np.column_stack([kinetic, total - kinetic, total])
    return Series(samples[0].times, values, QUANTITIES["ENERGY"].columns, "J")


def closing_joints(motion: Motion) -> list[str]:
    """A joint for each loop: the one where the solver closes it."""
    tree = {each.joint.name for track in motion.tracks for each in track.builder.tree.branches}
    return [joint.name for joint in motion.mechanism.joints if joint.name not in tree]


def reports_of(sample: Sample, element: str) -> dict[str, list[str]]:
    """What the element reports, its force first. Three that end in _x, _y and _z are one vector."""
    own = [quantity for owner, quantity in sample.reported if owner == element]
    found = {}
    for quantity in own:
        axes = [f"{quantity[:-2]}_{axis}" for axis in "xyz"]
        is_vector = quantity in axes and set(axes) <= set(own)
        found[quantity[:-2] if is_vector else quantity] = axes if is_vector else [quantity]
    return dict(sorted(found.items(), key=lambda each: each[0] != "force"))


def report(sample: Sample, element: str, name: str, reference: FrameMotion) -> Series:
    """An empty name is the element's first report."""
    offered = reports_of(sample, element)
    name = name or next(iter(offered), "reports")
    if name not in offered:
        raise TrunnionError(f"{element!r} has no {name!r}{suggestion(name, offered)}", [element])
    values = np.column_stack([sample.report(element, each) for each in offered[name]])
    unit = next((_UNITS[word] for word in reversed(name.split("_")) if word in _UNITS), "")
    if values.shape[1] == 3:
        return _vector(sample, values, reference, unit)
    return Series(sample.times, values, SCALAR, unit)


def _vector(sample: Sample, vectors: np.ndarray, reference: FrameMotion, unit: str) -> Series:
    return Series(sample.times, with_magnitude(reference.from_world(vectors)), VECTOR, unit)
