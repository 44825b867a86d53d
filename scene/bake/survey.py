"""Works out a scene's status: freedoms, loops, problems, and whether the bake is outdated."""

from dataclasses import dataclass, field
from functools import partial

import bpy
import numpy as np

from ...solver.analysis.diagnosis import diagnose
from ...solver.analysis.simulation import solving_in_background
from ...solver.compiler.backends import wasm_problem
from ...solver.errors import TrunnionError
from ...solver.geometry.remembering import by_mesh
from ..host.parts import scene_parts
from ..host.slices import Slices
from ..properties.simulation import settings_of
from ..rig.previews import Preview, previews_of
from ..rig.reader import Reader
from ..rig.reading import read_in_slices, split
from ..storage import store, takes
from ..storage.rig import Rig
from .changes import changes

LARGEST_UNASKED = 60  # bodies; diagnosing more would take too long after each edit

Problem = tuple[str, list[str]]  # a message, and the names of the parts at fault


@dataclass
class Status:
    bodies: int = 0
    mechanisms: int = 0
    freedoms: int = 0
    loops: int = 0
    redundant: int = 0
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    checked: bool = True  # False if a mechanism is too large to diagnose unasked
    backend: str = ""  # a sentence on what runs the simulation
    baked: bool = False
    outdated: bool = False
    takes: list[str] = field(default_factory=list)  # the identifiers of those on show
    masses: dict[str, float] = field(default_factory=dict)
    centres: dict[str, tuple[float, ...]] = field(default_factory=dict)  # in own coordinates
    previews: list[Preview] = field(default_factory=list)  # of the drivers' plans

    @property
    def faulty(self) -> set[str]:
        return {names[0] for _, names in self.problems if names}


def survey(scene: bpy.types.Scene, thorough: bool = False) -> Slices[Status]:
    """A thorough survey may step the scene, and diagnoses mechanisms of any size."""
    status = Status(baked=bool(store.stored(scene) or store.bereft(scene)))
    status.takes = [each.identifier for each in takes.on_show(scene)]
    if not any(part.role for part in scene_parts(scene)):
        status.outdated = status.baked
        return status
    try:
        whole = yield from read_in_slices(Reader(scene, None if thorough else store.Guesses()))
        if status.baked:
            status.outdated = (yield from changes(scene, None if thorough else whole)).is_outdated
    except TrunnionError as error:
        status.problems.append((str(error), list(error.items)))
        return status
    problem = wasm_problem()
    status.backend = f"Running on numpy: {problem}" if problem else "Compiled code is available"
    status.bodies = len(whole.bodies)
    status.problems += [_problem(whole, error) for error in whole.problems]
    status.notes += whole.notes
    for body in whole.mechanism.bodies:
        yield
        name = whole.bodies[body.name].name
        centre = np.divide(body.com, whole.scale_of(body.name))
        own = np.linalg.pinv(whole.rest[body.name]) @ [*centre, 1.0]
        status.masses[name], status.centres[name] = body.mass, tuple(own[:3].tolist())
    for rig in split(whole):
        yield
        status.mechanisms += 1
        if len(rig.bodies) > LARGEST_UNASKED and not thorough:
            status.checked = False
        elif not rig.problems:
            work = partial(_diagnosed, rig.mechanism, settings_of(scene).backend.lower())
            diagnosis = yield from solving_in_background(rig.mechanism, work)
            status.freedoms += diagnosis.freedoms
            status.loops += diagnosis.loops
            status.redundant += diagnosis.redundant
            status.problems += [_problem(rig, error) for error in diagnosis.problems]
            status.notes += diagnosis.notes
            is_due = status.outdated or not status.baked
            if is_due and rig.mechanism.drivers and not diagnosis.problems:
                status.previews += yield from solving_in_background(
                    rig.mechanism, partial(previews_of, rig)
                )
    return status


_diagnosed = by_mesh(diagnose)


def _problem(rig: Rig, error: TrunnionError) -> Problem:
    parts = (rig.bodies.get(name) for name in error.items)
    return str(error), [p.name if p else name for p, name in zip(parts, error.items, strict=True)]
