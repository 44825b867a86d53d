"""Takes the scene's listed measures, with all that the sidebar and the viewport show of them."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ...solver.errors import TrunnionError
from ...solver.measures.quantities import VECTOR
from ...solver.measures.series import Series
from ..animation import stepping
from ..animation.clock import speeds, true_clock
from ..host.parts import Part
from ..host.slices import Slices
from ..host.timing import time_at
from ..keys.shot import shot_of_take
from ..storage import store, takes
from .meter import Measure, Meter
from .plots.layout import Curve, Plot

Previous = dict[Measure, tuple[str, np.ndarray]]  # a signature, and the table of values


@dataclass
class Result:
    """Holds no Blender data. Angles are in the scene's unit."""

    series: Series | None = None
    previous: Series | None = None
    takes: dict[str, Series] = field(default_factory=dict)
    statistics: np.ndarray | None = None
    problem: str = ""
    reports: list[str] = field(default_factory=list)
    trail: np.ndarray | None = None  # in Blender units, in the frame of `seen_from`
    arrows: np.ndarray | None = None  # in the world's axes, as shares of the longest


@dataclass(eq=False)
class Results:
    entries: list[Result]
    true_time: Callable[[float], float]  # of a frame on show


def take_listed(scene: Any) -> Slices[Results]:
    entries = scene.trunnion_measures.entries
    stepping.forget()
    try:
        clock = true_times(scene)
        meter = Meter(scene)
        times = meter.fine_times()
    except TrunnionError as error:
        return Results([Result(problem=str(error)) for _ in entries], lambda frame: 0.0)
    shown = np.arange(scene.frame_start, scene.frame_end + 1)
    passed = clock(shown)
    results: list[Result] = []
    while len(results) < len(scene.trunnion_measures.entries):
        results.append(_result(meter, scene.trunnion_measures.entries[len(results)], times))
        yield
    for name in [each.name for each in scene.trunnion_takes.entries if each.plot]:
        with suppress(TrunnionError):  # a take may lack what is measured
            _add_take(scene, takes.named(scene, name), times, results)
        yield
    return Results(results, lambda frame: float(np.interp(frame, shown, passed)))


def true_times(scene: Any) -> Callable[[np.ndarray], np.ndarray]:
    """From the frames on show to the seconds of the true motion, which Time Scale sets."""
    clock = true_clock(scene, speeds(scene))
    return lambda frames: time_at(scene, clock(frames))


def seen_from(measure: Measure) -> Part | None:
    return measure.reference or measure.base


def trail(meter: Meter, measure: Measure, times: np.ndarray) -> np.ndarray:
    observer = seen_from(measure)
    series = meter.take(Measure("POSITION", measure.action, observer, observer), times)
    return series.values[:, :3] / meter.markers.metres(measure.action, observer)


def plot_of(scene: Any, results: Results) -> Plot:
    settings = scene.trunnion_measures
    curves, across = [], None
    for entry, result in zip(settings.entries, results.entries, strict=True):
        if result.series is None:
            continue
        before = result.previous if settings.previous else None
        own = [
            Curve(
                label,
                result.series.unit,
                (result.series.times, result.series.values[:, column]),
                (before.times, before.values[:, column]) if before else None,
                {name: (s.times, s.values[:, column]) for name, s in result.takes.items()},
            )
            for column, label in enumerate(result.series.labels(entry.label))
            if entry.shows(column) or len(result.series.columns) == 1
        ]
        if entry.across and own and across is None:
            across = own.pop(0)
        curves += own if entry.plot else []
    return Plot(tuple(curves), across)


def previous_values(scene: Any) -> Slices[Previous]:
    """What the listed measures show before a bake."""
    found = {}
    if scene.trunnion_measures.entries and store.stored(scene):
        with suppress(TrunnionError):
            meter = Meter(scene)
            times = meter.fine_times()
            for measure in _listed(scene).values():
                yield
                with suppress(TrunnionError):
                    series = meter.take(measure, times)
                    table = np.column_stack([series.times, series.values]).ravel()
                    found[measure] = _signature(measure, series), table
    return found


def keep_previous(scene: Any, values: Previous) -> None:
    """Once the bake has succeeded."""
    for index, measure in _listed(scene).items() if values else ():
        if measure in values:
            entry = scene.trunnion_measures.entries[index]
            entry.previous_of, entry["previous"] = values[measure]


def _listed(scene: Any) -> dict[int, Measure]:
    found = {}
    for index, entry in enumerate(scene.trunnion_measures.entries):
        with suppress(TrunnionError):
            found[index] = Measure.listed(entry)
    return found


def _result(meter: Meter, entry: Any, times: np.ndarray) -> Result:
    result = Result()
    try:
        measure = Measure.listed(entry)
        if entry.uses("report") and measure.action:
            result.reports = meter.reports(measure.action)
        series = meter.take(measure, times)
        if entry.trail and entry.uses("trail"):
            result.trail = trail(meter, measure, times)
        if entry.arrow and entry.uses("arrow"):
            result.arrows = _arrows(meter, measure, series)
    except TrunnionError as error:
        return replace(result, problem=str(error))
    if entry.previous_of == _signature(measure, series) and "previous" in entry:
        table = np.array(entry["previous"]).reshape(-1, 1 + len(series.columns))
        result.previous = replace(series, times=table[:, 0], values=table[:, 1:])
    if meter.scene.unit_settings.system_rotation == "DEGREES":
        series = series.in_degrees()
        result.previous = result.previous and result.previous.in_degrees()
    return replace(result, series=series, statistics=series.statistics())


def _add_take(scene: Any, take: Any, times: np.ndarray, results: list[Result]) -> None:
    meter = Meter(scene, shot=(shot := shot_of_take(scene, take)))
    times = times[times <= max((each.motion.end for each in shot.baked), default=0.0) + 1e-9]
    for entry, result in zip(scene.trunnion_measures.entries, results, strict=False):
        if result.series and take not in takes.on_show(scene):
            with suppress(TrunnionError):
                series = meter.take(Measure.listed(entry), times)
                in_degrees = scene.unit_settings.system_rotation == "DEGREES"
                result.takes[take.name] = series.in_degrees() if in_degrees else series


def _arrows(meter: Meter, measure: Measure, series: Series) -> np.ndarray | None:
    if series.columns == VECTOR:
        vectors = meter.frame(measure.reference, series.times).to_world(series.values[:, :3])
    elif measure.action.role == "SPRING" and (end := measure.action.owner.trunnion_spring.end):
        span = meter.frame(Part(end), series.times).p - meter.frame(measure.action, series.times).p
        vectors = series.values * span / (np.linalg.norm(span, axis=1, keepdims=True) + 1e-300)
    else:
        return None
    return vectors / (np.linalg.norm(vectors, axis=1).max() + 1e-9)


def _signature(measure: Measure, series: Series) -> str:
    return repr([*_settings(measure), series.columns, series.unit])


def _settings(measure: Measure) -> list[Any]:
    """Files hold these, so one that is not in use adds nothing."""
    named = [each and each.name for each in (measure.action, measure.base, measure.reference)]
    found = [measure.quantity, *named, measure.moving_frame, measure.coordinate, measure.report]
    found += [measure.expression] if measure.expression else []
    axis = measure.against
    return found + ([_settings(axis.measure), axis.ticked] if axis else [])
