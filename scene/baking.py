"""From rig to keys."""

from collections.abc import Generator, Iterable

import bpy

from ..formats.motion_file import motion_to_bytes
from ..solver.errors import TrunnionError, listed
from ..solver.motion import Motion
from ..solver.simulation import RunError, Simulation
from ..solver.validation import validate
from . import memory, status, stepping, store, versioning
from .elements.body import is_simulated
from .fingerprint import fingerprint
from .keys.keeping import fit_ahead
from .keys.writer import check_can_be_keyed, restore, write_shot
from .measures.results import keeping_previous
from .parts import Part, scene_parts
from .properties.simulation import settings_of
from .rig import Rig, read_what_can_be, split
from .sampling import Animation
from .scaling import apply as scaling
from .scaling.digest import settings_digest
from .scaling.listing import used_entries
from .shot import Baked, remember, shot_of, true_shot
from .timing import frame_at

ALMOST = 0.99  # the share that is shown while keys are fitted


def bake_in_slices(
    scene: bpy.types.Scene, parts: list[Part] | None = None, until_failure: bool = False
) -> Generator[float, None, list[str]]:
    """Yields the share done, and returns notes. The scene is untouched until the last slice."""
    memory.forget()
    status.note_failure(None)
    passes = stepping.passes()
    rigs = chosen_rigs(scene, parts)
    is_plain = passes == stepping.passes()  # so a quick reading would be the same
    motions, notes = [], []
    for done, rig in enumerate(rigs):
        motion, said = yield from _simulate(scene, rig, until_failure, done, len(rigs))
        motions.append(motion)
        notes.append([*rig.notes, *motion.notes, *said])
    if not settings_digest(scene):  # scaled motion cannot be known before it is stored
        baked = tuple(Baked(*each, scene) for each in zip(rigs, motions, strict=True))
        yield from (ALMOST for _ in fit_ahead(scene, shot_of(baked)))
    with keeping_previous(scene), store.changing(scene):
        _store(scene, rigs, motions, notes, replace_all=parts is None)
        _note_fingerprints(scene, rigs, is_plain)
        return write_motion(scene)


def write_motion(scene: bpy.types.Scene) -> list[str]:
    """Key the stored motion, scaled. Never simulates."""
    versioning.check(settings_of(scene).version, f"Scene {scene.name!r}")
    shot = scaling.scaled(scene, true_shot(scene))
    with shot.keying():
        notes = list(dict.fromkeys([*shot.notes, *write_shot(scene, shot)]))
    versioning.stamp(scene)
    settings_of(scene).notes = "\n".join(notes)
    return notes


def clear(scene: bpy.types.Scene, parts: list[Part] | None = None) -> None:
    memory.forget()
    with store.changing(scene):
        if parts is not None:
            store.drop(_baked_with(scene, [each for part in parts for each in _stands_for(part)]))
            write_motion(scene)
            return
        restore(scene.objects)
        store.drop(scene_parts(scene))
        scaling.clear(scene)
        settings_of(scene).notes, settings_of(scene).fastest_turn = "", 0.0


def chosen_rigs(scene: bpy.types.Scene, parts: list[Part] | None) -> list[Rig]:
    """The mechanisms that these parts belong to, or all of them."""
    whole = read_what_can_be(scene)
    rigs = split(whole)
    if parts is not None:
        wanted = {each for part in parts for each in _stands_for(part)}
        rigs = [rig for rig in rigs if wanted & {*rig.bodies.values(), *rig.elements.values()}]
        if not rigs:
            names = [part.name for part in parts]
            raise TrunnionError(f"No mechanism includes {listed(names) or 'the selection'}", names)
    for rig in [whole] if parts is None else rigs:
        for problem in rig.problems:
            raise problem
        if rig.bodies:
            validate(rig.mechanism)
    # Linked mechanisms are left as they are, unless there is nothing else to bake.
    rigs = [rig for rig in rigs if any(p.is_editable for p in rig.bodies.values())] or rigs
    for part in (part for rig in rigs for part in rig.bodies.values() if is_simulated(part)):
        check_can_be_keyed(part)
    if not rigs and not used_entries(scene):
        raise TrunnionError("There is nothing to simulate: select an object and press Add Body")
    return rigs


def _stands_for(part: Part) -> list[Part]:
    """The part, the body it rides on, and an armature's bones."""
    bones = part.object.pose.bones if part.object.pose and not part.bone else ()
    return [part, part.body or part, *(Part(part.object, bone.name) for bone in bones)]


def _baked_with(scene: bpy.types.Scene, parts: Iterable[Part]) -> list[Part]:
    """All parts that were baked together with any of these."""
    texts = {part.owner.trunnion_motion for part in parts} - {None}
    return [part for part in scene_parts(scene) if part.owner.trunnion_motion in texts]


def _simulate(
    scene: bpy.types.Scene, rig: Rig, until_failure: bool, done: int, count: int
) -> Generator[float, None, tuple[Motion, list[str]]]:
    try:
        simulation = Simulation(rig.mechanism, settings_of(scene).backend.lower())
        while (share := simulation.advance()) < 1.0:
            yield ALMOST * (done + share) / count
        return simulation.motion(), []
    except RunError as error:
        frame = float(frame_at(scene, error.motion.end))
        if until_failure:
            return error.motion, [f"The motion stops on frame {frame:.0f}. {error}"]
        status.note_failure(error, frame)
        raise


def _store(
    scene: bpy.types.Scene,
    rigs: list[Rig],
    motions: list[Motion],
    notes: list[list[str]],
    replace_all: bool,
) -> None:
    bodies = [part for rig in rigs for part in rig.bodies.values()]
    texts = list(map(store.own_text, rigs))
    store.drop(scene_parts(scene) if replace_all else _baked_with(scene, bodies))
    for rig, motion, said, text in zip(rigs, motions, notes, texts, strict=True):
        remember(store.put(rig, motion_to_bytes(motion), said, text), motion)


def _note_fingerprints(scene: bpy.types.Scene, rigs: list[Rig], is_plain: bool) -> None:
    texts = {store.text_of(rig.bodies.values()) for rig in rigs} - {None}
    animation = Animation(scene)
    for rig in rigs if is_plain else split(read_what_can_be(scene, quick=True)):
        if (text := store.text_of(rig.bodies.values())) in texts:
            text["fingerprint"] = fingerprint(rig, animation)
