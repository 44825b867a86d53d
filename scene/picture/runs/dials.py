"""A dial's location counts the turns of a run's first and last wheel, and says when it is taut."""

from collections.abc import Hashable
from dataclasses import replace
from functools import partial
from math import tau
from typing import Any

import numpy as np

from ....solver.elements.runs.wrapping import nearest_turn, wrap_of
from ....solver.spatial.poses import Array, PoseFunction
from ...animation.sampling import carried_matrices
from ...host.memory import activity
from ...host.parts import Part
from ...host.timing import frame_grid
from ...keys.shot import Shot
from ...rig.elements.runs import runs_in
from ...scaling.study import Study
from .groups import DIAL_UNIT
from .laying import dial_of, has_dial, layouts_of
from .numbers import Layout

PER_FRAME = 8  # samples in which to count the turns of a keyed wheel
TAUT = 2e-4  # of its length: less slack than this is not shown in full


def with_dials(study: Study, shot: Shot, may_add: bool = True) -> Shot:
    """`shot` is as it will be keyed. A run whose wheels have no motion yet gets no keys."""
    tracks, versions = dict(shot.tracks), dict(shot.versions)
    for part, layout in layouts_of(study.scene, runs_in(study.scene), study).items():
        if layout.is_counted and (may_add or has_dial(part.object, layout.settings)):
            dial, version = (
                Part(dial_of(part.object, layout.settings)),
                _version(shot, part, layout),
            )
            make = partial(_track, study, shot, part, layout)
            tracks[dial] = study.keep(("dial", part), version, make)
            versions[dial] = study.version, version
    return replace(shot, tracks=tracks, versions=versions)


def _version(shot: Shot, part: Part, layout: Layout) -> Hashable:
    """All that its track depends on beside the true motion. Any edit may have moved a wheel."""
    places = [part, *(Part(row.place) for row in layout.settings.wheels)]
    carriers = (each for place in places for each in place.lineage() if each in shot.tracks)
    numbers = (layout.rest, layout.radii, layout.sides, layout.order)
    return (
        activity.edits,
        *(shot.versions.get(each) or object() for each in carriers),
        *(each.tobytes() for each in numbers),
    )


def _track(study: Study, shot: Shot, part: Part, layout: Layout) -> PoseFunction:
    places = [Part(row.place) for row in layout.settings.wheels]
    first, grid = layout.order[0], study.frames

    def shown(frames: Array) -> tuple[Array, Array]:
        """The run's own matrices, and the angles at which it meets those wheels, since rest."""
        X = carried_matrices(study.scene, shot.tracks, [part, *places], frames)
        wrap = wrap_of(layout.frames(np.stack([X[each] for each in places], axis=1)), layout.radii)
        arriving = wrap.arriving - layout.wrap.arriving
        if layout.is_closed:
            return X[part], arriving[:, [first]] * (1.0, 0.0)
        angles = np.column_stack([wrap.leaving[:, 0] - layout.wrap.leaving[0], arriving[:, -1]])
        return X[part], angles * (layout.radii[[0, -1]] > 0.0)

    if layout.sample:
        true, tautness = _simulated(layout)
    else:
        fine = frame_grid(study.scene, PER_FRAME)
        true, tautness = (
            np.unwrap(nearest_turn(shown(fine)[1], 0.0), axis=0)[::PER_FRAME],
            0.0 * grid,
        )
    near = true + np.unwrap(nearest_turn(shown(grid)[1] - true, 0.0), axis=0)

    def track(frames: Array) -> Array:
        X, angles = shown(frames)
        guess = np.column_stack([np.interp(frames, grid, each) for each in near.T])
        whole, share = np.divmod(frames - grid[0], 1.0)
        eased = np.interp(grid[0] + whole + share * share * (3.0 - 2.0 * share), grid, tautness)
        dial = np.tile(np.eye(4), (len(frames), 1, 1))
        dial[:, :3, 3] = DIAL_UNIT * np.column_stack([nearest_turn(angles, guess) / tau, eased])
        return X @ dial

    return track


def _simulated(layout: Layout) -> tuple[Array, Array]:
    """Those angles on each frame, as they truly are, and how taut it is."""
    run: Any = layout.simulated
    reported = partial(layout.sample.report, run.name)
    if layout.is_closed:
        true = np.outer(reported("travel") / layout.fit.payouts[layout.order[0]], (-1.0, 0.0))
        length = layout.fit.length
    else:
        wound = np.column_stack([reported("wound_first"), -reported("wound_last")])
        true, length = wound / np.where(run.radii, run.radii, np.inf)[[0, -1]], run.length
    return true, np.clip(1.5 - reported("slack") / (TAUT * length), 0.0, 1.0)
