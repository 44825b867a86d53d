"""The scene's true motion as the columns of a motion file."""

from collections.abc import Iterator

import bpy
import numpy as np
from mathutils import Quaternion

from ....formats.recordings.layout import Form
from ....formats.recordings.vocabulary import (
    ANGLES,
    CONVENTIONS,
    COORDINATE_WORDS,
    LENGTHS,
    POSITION,
    TIMES,
)
from ....solver.errors import TrunnionError
from ....solver.multibody.coordinates import LENGTH_COORDINATES
from ....solver.spatial.angles import accumulated
from ....solver.spatial.frames import matrix_quaternion
from ...animation import stepping
from ...animation.rotation import continuous
from ...host.parts import Part
from ...measures.meter import Measure, Meter
from ...properties.joint import is_joint
from ...rig.elements.body import is_simulated

Columns = Iterator[tuple[str, np.ndarray]]


def columns_of(
    scene: bpy.types.Scene,
    parts: list[Part],
    joints: bool,
    form: Form,
    axes: np.ndarray,
    times: np.ndarray,
) -> dict[str, np.ndarray]:
    stepping.forget()  # a script may have changed the scene since
    meter = Meter(scene, axes)
    columns = {f"time ({form.time_unit})": times / TIMES[form.time_unit]}
    for part in parts:
        found = (_coordinates if joints else _poses)(meter, part, form, times)
        columns |= {f"{part.name}.{heading}": values for heading, values in found}
    if len(columns) == 1:
        kind = "joints that move" if joints else "bodies: select some objects or bones"
        raise TrunnionError(f"There is no motion to export, since there are no {kind}")
    return columns


def _length(word: str, values: np.ndarray, form: Form) -> tuple[str, np.ndarray]:
    return f"{word} ({form.length_unit})", values / LENGTHS[form.length_unit]


def _angle(word: str, values: np.ndarray, form: Form) -> tuple[str, np.ndarray]:
    return f"{word} ({form.angle_unit})", values / ANGLES[form.angle_unit]


def _coordinates(meter: Meter, part: Part, form: Form, times: np.ndarray) -> Columns:
    if not is_joint(part):
        raise TrunnionError(f"{part.name!r} is not a joint", [part.name])
    words = {name: word for word, name in COORDINATE_WORDS.items()}
    for name in part.owner.trunnion_joint.coordinates:
        values = meter.take(Measure("COORDINATE", part, coordinate=name), times).values[:, 0]
        yield (_length if name in LENGTH_COORDINATES else _angle)(words[name], values, form)


def _poses(meter: Meter, part: Part, form: Form, times: np.ndarray) -> Columns:
    def measured(quantity: str) -> np.ndarray:
        return meter.take(Measure(quantity, part), times).values

    if is_simulated(part):
        meter.find(part)  # without a bake it would seem to stand still
    for word, values in zip(POSITION, measured("POSITION").T, strict=False):
        yield _length(word, values, form)
    words = CONVENTIONS[form.convention]
    if form.convention in ("YAW_PITCH_ROLL", "ZXZ"):
        turns = measured("ZXZ" if form.convention == "ZXZ" else "ZYX")
    else:
        R = measured("ORIENTATION").reshape(-1, 3, 3)
        if form.convention == "QUATERNION":
            yield from zip(words, continuous("QUATERNION", R, np.eye(4)[0]).T, strict=True)
            return
        if form.convention == "AXIS_ANGLE":
            turns = np.array([Quaternion(q).to_exponential_map() for q in matrix_quaternion(R)])
        else:
            turns = accumulated(R, form.convention.removeprefix("EULER_"))
    yield from (_angle(word, values, form) for word, values in zip(words, turns.T, strict=True))
