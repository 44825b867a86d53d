"""From rig to keys: read, simulate, scale, fit, and only then store and write."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import bpy

from ...formats.motion_file import motion_to_bytes
from ...solver.analysis.simulation import RunError, Simulation
from ...solver.compiler.background import in_background
from ...solver.errors import TrunnionError
from ...solver.results.motion import Motion
from ...solver.vibration.looping import is_loop
from ..animation.actions import is_taken
from ..host import events, idle, memory, versioning
from ..host.parts import Part, scene_parts
from ..host.slices import PAUSE, Slices, finished
from ..host.timing import check_length, frame_at
from ..keys.keeping import fit_ahead
from ..keys.shot import Baked, Shot, as_moved, baked_in, fitted, remember, shot_of, true_shot
from ..keys.untouched import look_ahead
from ..keys.writer import restore, write_shot
from ..measures.results import keep_previous, previous_values
from ..picture import showing as picture
from ..picture.runs import dials, laying
from ..properties.simulation import settings_of
from ..rig import rubbers
from ..rig.elements.runs import runs_in
from ..rig.reader import Reader
from ..rig.reading import read_in_slices, split
from ..rig.solid_modes import rig_with_modes, store_modes
from ..rig.symmetry import with_repeats
from ..scaling import apply as scaling
from ..scaling import extras, mounts, take_ghosts
from ..scaling.digest import settings_digest
from ..scaling.study import Study, study_of
from ..storage import store
from ..storage.rig import Rig
from .choosing import baked_with, choose, stands_for
from .fingerprint import fingerprint

ALMOST = 0.99  # the share that is shown while keys are fitted


class BakeError(RunError):
    """A run that failed on this `frame`."""

    def __init__(self, cause: RunError, frame: float) -> None:
        super().__init__(cause, cause.motion)
        self.frame = frame


@dataclass(frozen=True)
class _Simulated:
    baked: Baked
    motion: Motion  # a loop's is not fitted to the frame range
    notes: list[str]


def bake_in_slices(
    scene: Any,
    parts: list[Part] | None = None,
    until_failure: bool = False,
    is_live: bool = False,
) -> Slices[list[str]]:
    """Yields the share done, if it is known, and returns notes.

    The scene is untouched until the last slice.
    """
    rigs, prints = yield from rigs_to_bake(scene, parts)
    yield PAUSE  # a run's first turn may be a long one
    results = yield from _simulate(scene, rigs, until_failure)
    scaled = yield from _scale_and_fit(scene, _true_shot(scene, parts, results))
    packed = yield from _pack(results, is_live)
    previous = yield from previous_values(scene)
    yield from look_ahead(scene, scaled.shot)
    yield PAUSE
    notes = _store_and_write(scene, parts, results, prints, packed, scaled)
    keep_previous(scene, previous)
    return notes


def rigs_to_bake(scene: Any, parts: list[Part] | None) -> Slices[tuple[list[Rig], list[str]]]:
    """With their fingerprints."""
    frames = scene.frame_end - scene.frame_start + 1
    check_length(frames, 1)  # reading may step through them all
    rigs, prints = yield from _read(scene, parts)
    check_length(frames, sum(len(rig.bodies) for rig in rigs))
    for index, rig in enumerate(rigs):
        shown = with_repeats(rig, Reader(scene)) if rig.mechanism.loop else rig
        rigs[index] = yield from rig_with_modes(shown)
    return rigs, prints


def ready_to_show(
    scene: Any, rigs: list[Rig], prints: list[str], motions: list[Motion]
) -> Slices[Callable[[], list[str]]]:
    """For motions that were not simulated. The result stores and writes them, as a bake does."""
    results = [
        _Simulated(Baked(rig, motion, scene), motion, list(motion.notes))
        for rig, motion in zip(rigs, motions, strict=True)
    ]
    scaled = yield from _scale_and_fit(scene, _true_shot(scene, None, results))
    packed = yield from _pack(results)
    yield PAUSE
    return partial(_store_and_write, scene, None, results, prints, packed, scaled)


def write_in_slices(scene: Any) -> Slices[list[str]]:
    """The same way, from the stored motion on."""
    scaled = yield from _scale_and_fit(scene, true_shot(scene))
    yield PAUSE
    return write_motion(scene, scaled)


def write_motion(scene: Any, scaled: scaling.Scaled | None = None) -> list[str]:
    """Keys the stored motion, scaled. It is scaled anew if `scaled` has been overtaken."""
    versioning.check(settings_of(scene).version, f"Scene {scene.name!r}")
    true = true_shot(scene)
    if not (scaled and scaled.is_of(scene, true)):
        scaled = finished(_scale(scene, true))
    with events.muted():
        said = scaling.show(scene, scaled, partial(_write, scene, scaled.study))
        try:
            notes = list(dict.fromkeys([*true.notes, *said, *picture.show(scaled)]))
        finally:
            events.update_own()
    settings_of(scene).notes = "\n".join(notes)
    return notes


def rewrite(scene: Any) -> None:
    """After an edit to a keyed part. A problem goes to the panel, and the keys stay."""
    memory.forget_sampled()
    try:
        write_motion(scene)
    except TrunnionError as error:
        settings_of(scene).notes = str(error)


def relay(scene: Any, run: Part) -> None:
    """After an edit to a chain's or a rope's settings."""
    if any(map(is_taken, run.object.children)):  # its dial
        rewrite(scene)
    else:
        with events.muted():
            laying.lay(scene, [run])
    run.object.update_tag()  # Blender does not report a change to a list


def rescale(scene: Any) -> None:
    """Applies the scaling if its Live is on. A problem goes to the panel, and the keys stay."""
    options = scene.trunnion_scaling
    if options.live and not (memory.activity.is_muted or idle.is_rendering()):
        bpy.context.view_layer.update()  # a script's edits have not been reported until then
        try:
            write_motion(scene)
        except TrunnionError as error:
            options.problem, options.applied = str(error), settings_digest(scene)


def clear(scene: Any, parts: list[Part] | None = None) -> None:
    memory.forget()
    with store.changing(scene):
        if parts is not None:
            store.drop(baked_with(scene, [each for part in parts for each in stands_for(part)]))
            write_motion(scene)
            return
        notes = restore(scene.objects)
        settings_of(scene).loop = False
        store.drop(scene_parts(scene))
        scaling.clear(scene)
        picture.clear(scene)
        extras.remove(scene, take_ghosts.KIND)
        settings_of(scene).notes, settings_of(scene).fastest_turn = "\n".join(notes), 0.0


def _read(scene: Any, parts: list[Part] | None) -> Slices[tuple[list[Rig], list[str]]]:
    """The mechanisms to bake, and the fingerprint that a quick reading will find of each."""
    memory.forget(keys=parts is None)
    passes, reader = memory.activity.passes, Reader(scene)
    quick = rigs = yield from choose(reader, parts)
    if passes != memory.activity.passes:  # so a quick reading would not be the same
        reader = Reader(scene, store.Guesses(rigs, _replaced(scene, parts, rigs)))
        quick = split((yield from read_in_slices(reader)))
    places = {part: index for index, rig in enumerate(rigs) for part in rig.bodies.values()}
    prints = [""] * len(rigs)
    for rig in quick:
        index, *others = {places.get(p) for p in rig.bodies.values() if p.is_editable} or {None}
        if index is not None and not others:
            prints[index] = yield from fingerprint(rig, reader.animation)
    return rigs, prints


def _simulate(scene: Any, rigs: list[Rig], until_failure: bool) -> Slices[list[_Simulated]]:
    results = []
    for done, rig in enumerate(rigs):
        motion: Motion
        try:
            simulation = Simulation(rig.mechanism, settings_of(scene).backend.lower())
            yield
            while (share := simulation.advance()) < 1.0:
                yield ALMOST * (done + share) / len(rigs)
            motion, said = simulation.motion(), []
        except RunError as error:
            frame = float(frame_at(scene, error.motion.end))
            if not until_failure:
                raise BakeError(error, frame) from None
            motion, said = error.motion, [f"The motion stops on frame {frame:.0f}. {error}"]
        yield ALMOST * (done + 1) / len(rigs)
        notes = [*rig.notes, *motion.notes, *said]
        results.append(_Simulated(Baked(rig, fitted(scene, motion), scene), motion, notes))
        yield
    return results


def _pack(results: list[_Simulated], is_live: bool = False) -> Slices[list[bytes]]:
    """After fitting, which needs the memory."""
    packed = []
    for each in results:
        # Unpacking takes a while, which Live has not, and the picture would need it at once.
        may_put_away = not (is_live or picture.reads(each.motion))
        data = yield from in_background(partial(motion_to_bytes, each.motion, may_put_away))
        packed.append(data)
        yield
    return packed


def _true_shot(scene: Any, parts: list[Part] | None, results: list[_Simulated]) -> Shot:
    """What `true_shot` will give once these results are stored."""
    replaced = _replaced(scene, parts, [each.baked.rig for each in results])
    shot = shot_of((*baked_in(scene, replaced), *(each.baked for each in results)))
    return replace(shot, spared=frozenset(store.bereft(scene)).difference(replaced))


def _scale(scene: Any, true: Shot) -> Slices[scaling.Scaled]:
    """A mode's loop is enlarged already, and a Time Scale would tear its seam."""
    if true.baked and all(is_loop(each.motion) for each in true.baked):
        return scaling.Scaled(true, study_of(scene, true), settings_digest(scene))
    return (yield from scaling.scale(scene, true))


def _scale_and_fit(scene: Any, true: Shot) -> Slices[scaling.Scaled]:
    scaled = yield from _scale(scene, true)
    yield from fit_ahead(scene, scaled.shot)
    if runs_in(scene):
        yield PAUSE
        yield from fit_ahead(scene, dials.with_dials(scaled.study, scaled.shot, may_add=False))
    yield from picture.work_ahead(scaled)
    return scaled


def _store_and_write(
    scene: Any,
    parts: list[Part] | None,
    results: list[_Simulated],
    prints: list[str],
    packed: list[bytes],
    scaled: scaling.Scaled,
) -> list[str]:
    rigs = [each.baked.rig for each in results]
    with store.changing(scene):
        texts = list(map(store.own_text, rigs))
        store.drop(_replaced(scene, parts, rigs), but=rigs)
        for index, each in enumerate(results):
            texts[index] = store.put(each.baked.rig, each.notes, prints[index], texts[index])
            remember(texts[index], each.baked.motion)
        rubbers.refit(scene)
        notes = write_motion(scene, scaled)
        for each, text, data in zip(results, texts, packed, strict=True):
            store.put_motion(text, data)
            store_modes(each.baked.rig)
    return notes


def _write(scene: Any, study: Study, shot: Shot) -> list[str]:
    shot = mounts.with_mounts(study, as_moved(scene, shot))
    shot = dials.with_dials(study, shot)
    notes = write_shot(scene, take_ghosts.with_take_ghosts(scene, shot))
    versioning.stamp(scene)  # here, so that the update that it asks for is a muted one
    return notes


def _replaced(scene: Any, parts: list[Part] | None, rigs: list[Rig]) -> list[Part]:
    """Those whose stored motion a bake of `parts` takes away."""
    bodies = (part for rig in rigs for part in rig.bodies.values())
    return list(scene_parts(scene)) if parts is None else baked_with(scene, bodies)
