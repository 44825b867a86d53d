"""Names the columns of a motion of format 1, which held them in its planner's order, unnamed.

That order is written out here, and must never follow the planner's.
"""

from collections.abc import Iterator
from itertools import combinations, product
from typing import Any

import numpy as np

from ..solver.dynamics.model import Column
from ..solver.expressions.parser import parse
from ..solver.mechanism.description import Mechanism
from ..solver.model.builder import ModelBuilder
from ..solver.multibody.joints import Coordinate

BALL = ("turn_w", "turn_x", "turn_y", "turn_z")
# From body a to body b.
LINKS: dict[str, list[Any]] = {
    "fixed": [],
    "revolute": [["angle"]],
    "prismatic": [["travel"]],
    "cylindrical": [["travel"], ["angle"]],
    "screw": [["angle"]],
    "universal": [["angle"], ["angle2"]],
    "spherical": [BALL],
    "planar": [["x"], ["y"], ["angle"]],
    "free": [["x"], ["y"], ["z"], BALL],
}
CONTACT_STATES = ("twist_x", "twist_y", "twist_z", "shear_x", "shear_y", "shear_z")
CONTACT_STATES += ("impact", "shrink", "time", "speed", "travel")  # type: ignore[assignment]


def numbers(
    description: dict[str, Any], builder: ModelBuilder, data: bytes
) -> tuple[Any, Any, bytes]:
    """One track's columns, its starts, lengths and terms, and the bytes that follow it."""
    steps, order, width = description["shape"]
    values = np.frombuffer(data, "<f8", steps * (2 + order * width))
    starts, lengths, terms = np.split(values, [steps, 2 * steps])
    columns = _columns(builder, description["tree"])
    if len(columns) != width:
        raise ValueError("the state is not laid out as the mechanism's")
    return columns, (starts, lengths, terms.reshape(steps, order, width)), data[values.nbytes :]


def _columns(builder: ModelBuilder, tree: list[str]) -> list[Column]:
    """Of all that might be a state, those that are. The tree was stored in its links' order."""
    branches = {each.joint.name: each for each in builder.tree.branches}
    links = [
        ("joints", name, each)
        for name in tree
        for link in LINKS[branches[name].joint.type][
            :: 1 if branches[name].joint.b == branches[name].body else -1
        ]
        for each in link
    ]
    joints = dict.fromkeys([*(each.name for each in builder.mechanism.joints), *tree])
    turns = product(["joints"], joints, ("angle", "angle2", "twist", "travel"), ["turns"])
    asked = list(dict.fromkeys(_of_elements(builder.mechanism)))
    discretes, known = set(builder.elements.discretes), set(builder.columns)
    possible = [
        *((*each, "position") for each in links),
        *turns,
        *sorted(asked, key=discretes.__contains__),
        *((*each, "speed") for each in links),
    ]
    return [each for each in possible if each in known]


def _of_elements(mechanism: Mechanism) -> Iterator[Column]:
    """Auxiliary and discrete states, in the order in which they were asked for."""
    yield from (("joints", each.name, "released") for each in mechanism.joints)
    yield from (("bodies", each.name, "released") for each in mechanism.bodies)
    yield from product(
        ["tyres"], (each.name for each in mechanism.tyres), ("slip_ratio", "slip_angle")
    )
    yield from _of_signals(mechanism, *(wind for each in mechanism.aeros for wind in each.wind))
    for driver in mechanism.drivers:
        yield from (("drivers", driver.name, each.tyre, "brake") for each in driver.wheels)
        yield "drivers", driver.name, "distance"
        signals = driver.speed, driver.steer, driver.throttle, driver.brake
        yield from _of_signals(mechanism, *([driver.steer] if driver.guide else signals))
        yield "drivers", driver.name, "lag"
    for contact in mechanism.contacts:
        own, others = contact.shapes, contact.against
        for pair in product(own, others) if others else combinations(own, 2):
            yield from (("contacts", contact.name, *pair, each) for each in CONTACT_STATES)
    settings = {(j.name, each.name): each for j in mechanism.joints for each in j.coordinates}
    for joint in (each for each in mechanism.joints if each.type == "curve"):
        settings.setdefault((joint.name, "travel"), Coordinate("travel"))
    for name, each in settings.items():
        yield from _of_signals(mechanism, each.effort)
        yield from (("joints", *name, word) for word in ("lower", "upper", "friction", "servo"))
        servo = each.drive if each.drive and each.drive.max_effort is not None else None
        yield from _of_signals(
            mechanism, each.friction, servo and servo.speed, servo and servo.position
        )
    yield from _of_signals(
        mechanism, *(s for each in mechanism.forces for s in (*each.torque, *each.force))
    )
    for name, each in settings.items():
        yield from _of_signals(
            mechanism, *([each.drive.speed, each.drive.position] if each.drive else [])
        )
        yield "joints", *name, "travelled"


def _of_signals(mechanism: Mechanism, *signals: Any) -> Iterator[Column]:
    """An angle that accumulates has a discrete state."""
    values = {each.name: each.value for each in mechanism.variables}
    for text in (each for each in signals if isinstance(each, str)):
        for term in parse(text):
            if term.kind == "variable":
                yield from _of_signals(mechanism, values[term.word.text])
            elif term.kind == "measure":
                yield "expressions", text, str(term.word.start)
