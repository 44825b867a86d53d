"""Works out a scene's status: freedoms, loops, problems, and whether the bake is outdated."""

from functools import lru_cache

import bpy
import numpy as np

from ..solver.compiler.backends import wasm_problem
from ..solver.diagnosis import diagnose
from ..solver.errors import TrunnionError
from . import store
from .fingerprint import fingerprint
from .parts import scene_parts
from .properties.simulation import settings_of
from .rig import Rig, read_what_can_be, split
from .sampling import Animation
from .status import Problem, Status

LARGEST_UNASKED = 60  # bodies; diagnosing more would make editing stutter


def survey(scene: bpy.types.Scene, thorough: bool = False) -> Status:
    """A thorough survey may step the scene, and diagnoses mechanisms of any size."""
    status = Status(baked=bool(store.stored(scene)))
    if not any(part.role for part in scene_parts(scene)):
        status.outdated = status.baked
        return status
    try:
        whole = read_what_can_be(scene, quick=not thorough)
        status.outdated = is_outdated(scene, None if thorough else whole)
    except TrunnionError as error:
        status.problems.append((str(error), list(error.items)))
        return status
    problem = wasm_problem()
    status.backend = f"Running on numpy: {problem}" if problem else "Compiled code is available"
    status.bodies = len(whole.bodies)
    status.problems += [_problem(whole, error) for error in whole.problems]
    status.notes += whole.notes
    for body in whole.mechanism.bodies:
        name = whole.bodies[body.name].name
        own = np.linalg.pinv(whole.rest[body.name]) @ [*np.divide(body.com, whole.scale), 1.0]
        status.masses[name], status.centres[name] = body.mass, tuple(own[:3].tolist())
    for rig in split(whole):
        status.mechanisms += 1
        if len(rig.bodies) > LARGEST_UNASKED and not thorough:
            status.checked = False
        elif not rig.problems:
            diagnosis = _diagnosed(rig.mechanism, settings_of(scene).backend.lower())
            status.freedoms += diagnosis.freedoms
            status.loops += diagnosis.loops
            status.redundant += diagnosis.redundant
            status.problems += [_problem(rig, error) for error in diagnosis.problems]
            status.notes += diagnosis.notes
    return status


def is_outdated(scene: bpy.types.Scene, quick_rig: Rig | None = None) -> bool:
    """Whether any stored motion is of a rig that has changed since."""
    texts = set(store.stored(scene))
    if not texts:
        return False
    animation = Animation(scene)
    for rig in split(quick_rig or read_what_can_be(scene, quick=True)):
        text = store.text_of(rig.bodies.values())
        if text and not rig.problems and text.get("fingerprint") == fingerprint(rig, animation):
            texts.discard(text)
    return bool(texts)


_diagnosed = lru_cache(maxsize=32)(diagnose)


def _problem(rig: Rig, error: TrunnionError) -> Problem:
    parts = (rig.bodies.get(name) for name in error.items)
    return str(error), [p.name if p else name for p, name in zip(parts, error.items, strict=True)]
