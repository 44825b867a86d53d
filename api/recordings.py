"""Motion files: a CSV of time, with body poses or joint coordinates."""

import os
from collections.abc import Mapping
from dataclasses import replace

import bpy
import numpy as np

from ..formats.recordings.layout import Form, Preview
from ..formats.recordings.reading import preview_recording
from ..formats.recordings.vocabulary import ANGLES, CONVENTIONS, LENGTHS, TIMES, TRACKER_AXES
from ..formats.table_file import write_columns
from ..scene.bake.pipeline import bake_in_slices
from ..scene.host.parts import Owner, with_role
from ..scene.host.slices import finished
from ..scene.host.timing import time_at
from ..scene.importers.recordings.exporting import columns_of
from ..scene.importers.recordings.importing import SceneNames, importing
from ..scene.measures.meter import sample_times
from ..scene.properties.joint import joints as scene_joints
from ..solver.errors import TrunnionError
from ..solver.measures.exporting import AXES
from . import arguments
from .baking import Selection

__all__ = ["export_motion", "import_motion", "preview_motion"]


def import_motion(
    path: str | os.PathLike[str],
    *,
    length_unit: str = "m",
    angle_unit: str = "rad",
    time_unit: str = "s",
    convention: str = "YAW_PITCH_ROLL",
    axes: str = "AUTO",
    forward: str = "X",
    target: Owner | None = None,
    rate: float | None = None,
    columns: Mapping[str, str | None] | None = None,
) -> list[str]:
    """Key the objects, bones and joints that the headings name, and set the end frame.

    Joint coordinates become drives, and their mechanisms are baked. Headings with no name are for
    `target`. A unit or a convention that a heading states wins. Returns notes for the user.
    A file with frames in place of time has `rate` of them a second, or else the scene's rate.
    `columns` gives other headings for the file's, such as {"ch1": "Arm.x (mm)", "ch2": None}.
    """
    scene, rate = bpy.context.scene, arguments.optional_number(rate, "rate")
    if rate is not None and rate <= 0:
        raise TrunnionError("The rate must be above 0")
    form = replace(
        _form(length_unit, angle_unit, time_unit, convention),
        columns=_mapping(columns),
        rate=rate,
        scene_rate=1 / float(time_at(scene, scene.frame_start + 1)),
    )
    part = None if target is None else arguments.editable(target)
    file = arguments.file_path(path)
    bpy.context.view_layer.update()
    kind = arguments.choice(axes, "kind of axes", ["auto", *AXES, *TRACKER_AXES])
    turned = None
    if kind in TRACKER_AXES:
        form, turned = replace(form, has_yaw=False), np.array(TRACKER_AXES[kind], float).T
    elif kind != "auto":
        turned = arguments.file_axes(kind, forward)
    with importing(scene, file, form, turned, part) as (notes, driven):
        if driven:
            notes.extend(finished(bake_in_slices(scene, driven)))
    bpy.context.view_layer.update()
    return list(dict.fromkeys(notes))


def preview_motion(
    path: str | os.PathLike[str], *, columns: Mapping[str, str | None] | None = None
) -> list[Preview]:
    """How `import_motion` would read each column, and its doubts. It changes nothing."""
    form = Form(columns=_mapping(columns))
    return preview_recording(
        arguments.file_path(path), form, SceneNames(bpy.context.scene).for_files
    )


def export_motion(
    path: str | os.PathLike[str],
    parts: Selection = None,
    *,
    joints: bool = False,
    length_unit: str = "m",
    angle_unit: str = "rad",
    time_unit: str = "s",
    convention: str = "YAW_PITCH_ROLL",
    axes: str = "BLENDER",
    forward: str = "X",
    rate: float | None = None,
) -> None:
    """Write the true motion of `parts` (default: every body), as `import_motion` reads it.

    With `joints`, it is joint coordinates. There are `rate` rows a second, or else one a frame.
    """
    scene = bpy.context.scene
    form = _form(length_unit, angle_unit, time_unit, convention)
    chosen = arguments.parts(parts)
    if chosen is None:
        chosen = scene_joints(scene) if joints else with_role(scene, "BODY")
    chosen = [arguments.part_in_scene(each) for each in chosen]
    times = sample_times(scene, arguments.optional_number(rate, "rate"))
    columns = columns_of(
        scene, chosen, bool(joints), form, arguments.file_axes(axes, forward), times
    )
    write_columns(columns, arguments.file_path(path))


def _form(length_unit: str, angle_unit: str, time_unit: str, convention: str) -> Form:
    return Form(
        arguments.choice(length_unit, "unit of length", LENGTHS),
        arguments.choice(angle_unit, "unit of angle", ANGLES),
        arguments.choice(time_unit, "unit of time", TIMES),
        arguments.choice(convention, "convention", map(str.lower, CONVENTIONS)).upper(),
    )


def _mapping(columns: Mapping[str, str | None] | None) -> Mapping[str, str | None]:
    given = {} if columns is None else columns
    if isinstance(given, Mapping) and all(
        isinstance(heading, str) and isinstance(text, str | None) for heading, text in given.items()
    ):
        return given
    raise TrunnionError(f"columns must be like {{'ch1': 'Arm.x (mm)'}}, not {columns!r}")
