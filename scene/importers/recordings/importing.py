"""Turns a motion file into keys: a body's own, or those of a joint's drive."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

import bpy
import numpy as np

from ....formats.recordings.layout import Form
from ....formats.recordings.meanings import Names
from ....formats.recordings.reading import MotionRecording, read_recording
from ....formats.recordings.vocabulary import TRACKER_AXES
from ....solver.errors import TrunnionError, listed
from ...animation import actions
from ...bake import pipeline as baking
from ...host.memory import forget_sampled
from ...host.parts import Part, scene_parts
from ...host.timing import check_length, frame_at
from ...keys import writer
from ...properties.joint import is_joint
from ...rig.builder import Builder, building
from ...rig.elements.body import is_simulated
from ...storage import store
from ..mechanisms import LAST_FRAME
from .drives import Drives
from .poses import PoseKeys
from .undoing import undone_on_failure

EMPTY_SIZE = 0.2  # metres


class SceneNames:
    """A bone answers to "Armature/Bone", to its own name and to that of its joint in URDF."""

    def __init__(self, scene: bpy.types.Scene) -> None:
        self.exact = {part.name: part for part in scene_parts(scene)}
        self.short: dict[str, list[Part]] = {}
        for part in self.exact.values():
            names = {part.bone, part.owner.trunnion_joint_name} if part.bone else set()
            for name in {each.lower() for each in {part.name, *names} if each}:
                self.short.setdefault(name, []).append(part)

    def find(self, name: str, joint: bool = False) -> Part | None:
        exact = self.exact.get(name)
        if exact and (is_joint(exact) or not joint):
            return exact
        found = [each for each in self.short.get(name.lower(), []) if is_joint(each) or not joint]
        if len(found) > 1:
            names = [each.name for each in found]
            raise TrunnionError(f"{name!r} could be {listed(names)}: write one of those", names)
        return next(iter(found), None)

    @property
    def for_files(self) -> Names:
        return Names(self.coordinates, self.has)

    def has(self, name: str) -> bool:
        return name.lower() in self.short

    def coordinates(self, name: str) -> Sequence[str]:
        part = self.find(name, joint=True)
        return part.owner.trunnion_joint.coordinates if part else ()


@contextmanager
def importing(
    scene: bpy.types.Scene, path: str, form: Form, axes: np.ndarray | None, target: Part | None
) -> Iterator[tuple[list[str], list[Part]]]:
    """Gives notes, and the joints to bake within it. All or nothing, that bake included.

    With no `axes`, they are those of the program that wrote the file, or else Blender's.
    """
    names = SceneNames(scene)
    recording = read_recording(path, form, names.for_files)
    last = math.floor(float(frame_at(scene, recording.times[-1])) + 1e-3)
    advice = f"{Path(path).name} lasts {recording.times[-1]:g} s. Check the unit of time"
    check_length(last - scene.frame_start + 1, len(recording.poses), advice)
    if last > LAST_FRAME:
        raise TrunnionError(
            f"{Path(path).name}: it lasts {recording.times[-1]:g} s, which is past Blender's last"
            " frame. Check the unit of time"
        )
    notes = list(recording.notes)
    if axes is None:
        axes = np.array(TRACKER_AXES["y_up"], float).T if recording.is_y_up else np.eye(3)
        notes += ["The file is read with Y up, as Motive writes it"] * recording.is_y_up
    with ExitStack() as undo, building(scene, {}) as builder:
        rekey = undo.enter_context(ExitStack())  # last of all, once the frame range is back
        undo.callback(setattr, scene, "frame_end", scene.frame_end)
        scene.frame_end = max(last, scene.frame_start + 1)
        parts = _posed_parts(recording, names, target, Path(path).stem, builder)
        poses = PoseKeys(scene, recording, parts, axes)
        joints = {name: names.find(name, joint=True) for name, _ in recording.coordinates}
        drives = Drives(scene, recording, joints, set(parts.values()))

        written = [*parts.values(), *drives.written]
        if taken := [part.object for part in written if actions.is_taken(part.object)]:
            writer.restore(taken)
            rekey.callback(baking.write_motion, scene)
        undo.callback(forget_sampled)
        with undone_on_failure(written):
            notes += [*_animate(parts.values()), *poses.write(builder), *drives.write(builder)]
            forget_sampled()  # the true motion has changed
            try:
                yield notes, drives.joints
            except TrunnionError as error:
                message = f"{Path(path).name}: its joint coordinates cannot be baked. {error}"
                raise TrunnionError(message, error.items) from None
        undo.pop_all()
    if builder.created:
        made = listed(each.name for each in builder.created)
        notes.append(f"Empties were made for names that the scene did not have: {made}")
    if baked := list(filter(store.is_baked, parts.values())):
        baking.clear(scene, baked)
    elif taken and not drives.joints:
        notes += baking.write_motion(scene)


def _animate(parts: Iterable[Part]) -> list[str]:
    simulated = list(filter(is_simulated, parts))
    for part in simulated:
        part.owner.trunnion_body.animated = True
    names = listed(part.name for part in simulated)
    return [f"These bodies are now Animated: {names}"] if simulated else []


def _posed_parts(
    recording: MotionRecording, names: SceneNames, target: Part | None, title: str, builder: Builder
) -> dict[str, Part]:
    parts: dict[str, Part] = {}
    for name in recording.poses:
        part = names.find(name) if name else target
        if part is None:
            part = Part(builder.new_object(name or title, None))
            part.object.empty_display_type = "ARROWS"
            part.object.empty_display_size = EMPTY_SIZE / builder.scale
        if part in parts.values():
            raise TrunnionError(f"The file names {part.name!r} in two ways: use one", [part.name])
        parts[name] = part
    return parts
