"""From rig to keys."""

from dataclasses import dataclass
from functools import partial

import bpy

from ...formats.motion_file import motion_to_bytes
from ...solver.analysis.simulation import RunError, Simulation
from ...solver.compiler.background import in_background
from ...solver.results.motion import Motion
from ..animation import stepping
from ..animation.sampling import Animation
from ..host import memory, versioning
from ..host.parts import Part, scene_parts
from ..host.slices import PAUSE, Slices
from ..host.timing import frame_at
from ..keys.keeping import fit_ahead
from ..keys.shot import Baked, Shot, baked_in, remember, shot_of, true_shot
from ..keys.writer import restore, write_shot
from ..measures.results import keep_previous, previous_values
from ..properties.simulation import settings_of
from ..rig.reader import Reader
from ..rig.reading import Rig, read_in_slices, split
from ..scaling import apply as scaling
from ..session import status
from ..storage import store
from .choosing import baked_with, choose, stands_for
from .fingerprint import fingerprint

ALMOST = 0.99  # the share that is shown while keys are fitted


@dataclass(frozen=True)
class _Result:
    baked: Baked
    data: bytes
    notes: list[str]
    fingerprint: str


def bake_in_slices(
    scene: bpy.types.Scene, parts: list[Part] | None = None, until_failure: bool = False
) -> Slices[list[str]]:
    """Yields the share done, if it is known, and returns notes.

    The scene is untouched until the last slice.
    """
    memory.forget(keys=parts is None)
    status.note_failure(None)
    passes, reader = stepping.passes(), Reader(scene)
    rigs = yield from choose(reader, parts)
    replaced = _replaced(scene, rigs, replace_all=parts is None)
    quick = rigs
    if passes != stepping.passes():  # so a quick reading would not be the same
        reader = Reader(scene, store.Guesses(rigs, replaced))
        quick = split((yield from read_in_slices(reader)))
    prints = yield from _fingerprints(rigs, quick, reader.animation)
    results = []
    for done, (rig, found) in enumerate(zip(rigs, prints, strict=True)):
        motion, said = yield from _simulate(scene, rig, until_failure, done, len(rigs))
        yield ALMOST * (done + 1) / len(rigs)
        notes = [*rig.notes, *motion.notes, *said]
        data = yield from in_background(partial(motion_to_bytes, motion))
        results.append(_Result(Baked(rig, motion, scene), data, notes, found))
        yield
    kept = baked_in(scene, replaced) if parts else ()
    yield from _fit_ahead(scene, shot_of((*kept, *(each.baked for each in results))))
    previous = yield from previous_values(scene)
    yield PAUSE
    notes = _store_and_write(scene, results, replace_all=parts is None)
    keep_previous(scene, previous)
    return notes


def _store_and_write(
    scene: bpy.types.Scene, results: list[_Result], replace_all: bool
) -> list[str]:
    rigs = [each.baked.rig for each in results]
    with store.changing(scene):
        texts = list(map(store.own_text, rigs))
        store.drop(_replaced(scene, rigs, replace_all), but=rigs)
        for index, each in enumerate(results):
            texts[index] = store.put(each.baked.rig, each.notes, each.fingerprint, texts[index])
            remember(texts[index], each.baked.motion)
        notes = write_motion(scene)
        for each, text in zip(results, texts, strict=True):
            store.put_motion(text, each.data)
    return notes


def _replaced(scene: bpy.types.Scene, rigs: list[Rig], replace_all: bool) -> list[Part]:
    bodies = (part for rig in rigs for part in rig.bodies.values())
    return list(scene_parts(scene)) if replace_all else baked_with(scene, bodies)


def write_motion(scene: bpy.types.Scene) -> list[str]:
    """Key the stored motion, scaled. Never simulates."""
    versioning.check(settings_of(scene).version, f"Scene {scene.name!r}")
    shot = scaling.scaled(scene, true_shot(scene))
    with shot.keying():
        notes = list(dict.fromkeys([*shot.notes, *write_shot(scene, shot)]))
    versioning.stamp(scene)
    settings_of(scene).notes = "\n".join(notes)
    return notes


def write_in_slices(scene: bpy.types.Scene) -> Slices[list[str]]:
    """Likewise, with the scene untouched until the last slice."""
    yield from _fit_ahead(scene, true_shot(scene))
    yield PAUSE
    return write_motion(scene)


def clear(scene: bpy.types.Scene, parts: list[Part] | None = None) -> None:
    memory.forget()
    with store.changing(scene):
        if parts is not None:
            store.drop(baked_with(scene, [each for part in parts for each in stands_for(part)]))
            write_motion(scene)
            return
        restore(scene.objects)
        store.drop(scene_parts(scene))
        scaling.clear(scene)
        settings_of(scene).notes, settings_of(scene).fastest_turn = "", 0.0


def _fingerprints(rigs: list[Rig], quick: list[Rig], animation: Animation) -> Slices[list[str]]:
    """For each of the `rigs`, that of the same mechanism in a quick reading."""
    places = {part: index for index, rig in enumerate(rigs) for part in rig.bodies.values()}
    found = [""] * len(rigs)
    for rig in quick:
        index, *others = {places.get(p) for p in rig.bodies.values() if p.is_editable} or {None}
        if index is not None and not others:
            found[index] = yield from fingerprint(rig, animation)
    return found


def _simulate(
    scene: bpy.types.Scene, rig: Rig, until_failure: bool, done: int, count: int
) -> Slices[tuple[Motion, list[str]]]:
    try:
        simulation = Simulation(rig.mechanism, settings_of(scene).backend.lower())
        yield
        while (share := simulation.advance()) < 1.0:
            yield ALMOST * (done + share) / count
        return simulation.motion(), []
    except RunError as error:
        frame = float(frame_at(scene, error.motion.end))
        if until_failure:
            return error.motion, [f"The motion stops on frame {frame:.0f}. {error}"]
        status.note_failure(error, frame)
        raise


def _fit_ahead(scene: bpy.types.Scene, shot: Shot) -> Slices[None]:
    """So that `write_motion` finds the keys ready."""
    foreseen = yield from scaling.foreseen(scene, shot)
    yield from fit_ahead(scene, foreseen)
