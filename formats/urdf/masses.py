"""Gives mass and inertia where a robot has none and could not move without them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...solver.errors import listed
from .description import Inertial, UrdfLink

DEFAULT_MASS = 1.0  # kg, for each link of a robot that gives no mass at all
DEFAULT_SHARE = 1e-3  # of the heaviest link
BALL_RADIUS = 0.05  # of a link with a default mass, as a share of the robot's size
SPECK_RADIUS = 1e-3  # of a point mass, likewise


def completed(
    links: Sequence[UrdfLink], middles: Mapping[str, np.ndarray], size: float, free_root: bool
) -> tuple[dict[str, Inertial], list[str]]:
    """Each link's inertial, and notes on those that are not the file's."""
    found = {link.name: link.inertial for link in links}
    impossible = [name for name, each in found.items() if _is_impossible(each.inertia)]
    for name in impossible:
        moments, axes = np.linalg.eigh(found[name].inertia)
        found[name] = replace(found[name], inertia=axes * np.abs(moments) @ axes.T)

    heaviest = max(each.mass for each in found.values())
    mass = DEFAULT_SHARE * heaviest or DEFAULT_MASS
    weighed: list[str] = []
    specks: list[str] = []
    carried = {name: each.mass for name, each in found.items()}
    welded = {name: bool(each.inertia.any()) for name, each in found.items()}
    for link in reversed(links):
        name, own = link.name, found[link.name]
        moves = link.joint.type != "fixed" if link.joint else free_root
        if (moves and not carried[name]) or (not heaviest and (moves or link.visuals)):
            found[name] = Inertial(mass, middles[name], _ball(mass, BALL_RADIUS * size))
            carried[name], welded[name] = mass, True
            weighed.insert(0, name)
        elif own.mass and not welded[name]:
            found[name] = replace(own, inertia=_ball(own.mass, SPECK_RADIUS * size))
            welded[name] = True
            specks.insert(0, name)
        if link.joint:
            carried[link.joint.parent] += carried[name]
            welded[link.joint.parent] |= welded[name] and not moves

    massless = [link.name for link in links if link.joint and not found[link.name].mass]
    notes = {
        "Moments of inertia that were negative are made positive": impossible,
        f"Links with no mass count as balls of {mass:.3g} kg": weighed,
        f"Links with no inertia count as balls of radius {SPECK_RADIUS * size:.2g} m": specks,
        "Links with no mass that need none stay massless": massless,
    }
    return found, [f"{text}: {listed(names)}" for text, names in notes.items() if names]


def _is_impossible(inertia: np.ndarray) -> bool:
    return bool(np.linalg.eigvalsh(inertia)[0] < -1e-9 * np.abs(inertia).max())


def _ball(mass: float, radius: float) -> np.ndarray:
    return 0.4 * mass * radius**2 * np.eye(3)
