"""Questions about the rig that need no bake.

A coordinate is given as its joint, or as (joint, coordinate name) where the joint has several. A
joint is its Empty, its bone or its name; results use names.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import bpy

from ..scene.host.parts import Part
from ..scene.properties.simulation import settings_of
from ..scene.rig.reading import read_rig, read_what_can_be
from ..solver.analysis import diagnosis, inverse
from ..solver.errors import TrunnionError
from . import arguments

__all__ = ["diagnose", "inverse_dynamics", "mass_matrix"]

ByJoint = Mapping[Any, float] | None


def diagnose() -> diagnosis.Diagnosis:
    """Degrees of freedom, loops, redundant equations, and the problems that would stop a bake."""
    rig = read_what_can_be(bpy.context.scene)
    if rig.problems:
        return diagnosis.Diagnosis(problems=rig.problems, notes=rig.notes)
    found = diagnosis.diagnose(rig.mechanism, _backend())
    return replace(found, notes=(*rig.notes, *found.notes))


def inverse_dynamics(
    positions: ByJoint = None, speeds: ByJoint = None, accelerations: ByJoint = None
) -> inverse.JointLoads:
    """The efforts and joint reactions that it takes to move these coordinates so."""
    mechanism = read_rig(bpy.context.scene).mechanism
    q, u, a = map(_by_label, (positions, speeds, accelerations))
    return inverse.inverse_dynamics(mechanism, q, u, a, _backend())


def mass_matrix(
    positions: ByJoint = None, coordinates: Iterable[Any] | None = None
) -> inverse.MassMatrix:
    """For one coordinate to each degree of freedom: those given, or the first independent ones."""
    mechanism = read_rig(bpy.context.scene).mechanism
    labels = None if coordinates is None else list(map(_label, arguments.several(coordinates)))
    return inverse.mass_matrix(mechanism, _by_label(positions), labels, _backend())


def _backend() -> str:
    return settings_of(bpy.context.scene).backend.lower()


def _label(key: Any) -> Any:
    if isinstance(key, tuple):
        return _label(key[0]), *key[1:]
    return key if isinstance(key, str) else Part.of(key).name


def _by_label(values: ByJoint) -> dict[Any, float]:
    if not isinstance(values, Mapping | None):
        raise TrunnionError(f"Expected a dict of joints and their values, not {values!r}")
    labelled = {_label(key): value for key, value in (values or {}).items()}
    return {
        key: arguments.number(value, f"The value of {key!r}") for key, value in labelled.items()
    }
