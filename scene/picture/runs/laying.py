"""Makes each run's mesh and modifier match its settings and its bake."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ....solver.errors import TrunnionError
from ....solver.mechanism.validation import validate_item
from ....solver.spatial.values import GROUND
from ...host import units
from ...host.nodes import set_modifier_inputs
from ...host.parts import Part, with_role
from ...host.timing import time_at
from ...rig.elements import runs
from ...rig.elements.body import is_simulated
from ...rig.elements.terrain import roads_of
from ...rig.reader import Reader
from ...scaling import extras
from ...scaling.study import Study
from ...shapes.mass.shapes import has_shape
from ...storage import store
from . import looks
from .grounding import ground_input
from .groups import MARK, group_for, wheel_input
from .numbers import Layout

DIAL = "DIAL"


def lay(scene: Any, parts: Iterable[Part] | None = None, study: Study | None = None) -> None:
    """One that cannot be read stays as it is. Reading the rig says why."""
    chosen = runs.runs_in(scene) if parts is None else parts
    for part, layout in layouts_of(scene, chosen, study).items():
        _lay(scene, part.object, layout)


def layouts_of(scene: Any, parts: Iterable[Part], study: Study | None) -> dict[Part, Layout]:
    found, reader = {}, Reader(scene, store.Guesses())
    for part in (each for each in parts if each.is_editable):
        with suppress(TrunnionError):
            reader.turn_to(part)
            item, settings = runs.read(part, reader), runs.settings_of(part)
            validate_item(item, (), {})
            rest = np.array([reader.rest(Part(row.place))[0] for row in settings.wheels])
            layout = Layout(item, settings, runs.metres_of(part, reader), rest)
            parts = [Part.referred(row.body) for row in settings.wheels]
            bodies = (each.body for each in parts if each and each.body)
            is_moved = any(each.body != GROUND for each in item.pulleys)
            if study and is_moved and not any(map(is_simulated, bodies)):
                layout = replace(layout, is_counted=True)
            found[part] = _with_bake(layout, part, study) if study else layout
    return found


def _with_bake(layout: Layout, part: Part, study: Study) -> Layout:
    """A bake of other wheels, or of other sides of them, says nothing of this run."""
    for baked, _ in study.mechanisms:
        mechanism = baked.motion.mechanism
        for run in mechanism.chains if layout.is_closed else mechanism.ropes:
            if baked.rig.elements.get(run.name) == part and _is_alike(run, layout.item):
                times = time_at(study.scene, study.true_frames(study.frames))
                sample = study.keep(("runs", baked.motion), None, lambda: baked.motion.at(times))  # noqa: B023
                return replace(layout, baked=baked, simulated=run, sample=sample, is_counted=True)
    return layout


def _is_alike(a: Any, b: Any) -> bool:
    ways = ([(each.teeth, bool(each.radius)) for each in run.pulleys] for run in (a, b))
    return next(ways) == next(ways) and getattr(a, "type", "") == getattr(b, "type", "")


def has_dial(each: Any, settings: Any) -> bool:
    """The user may have deleted it, or copied the run without it."""
    return bool((dial := settings.dial) and dial.parent == each and dial.users_collection)


def dial_of(each: Any, settings: Any) -> Any:
    if not has_dial(each, settings):
        dial = settings.dial = bpy.data.objects.new(f"{each.name} Dial", None)
        dial[extras.MARK], dial.parent, dial.hide_viewport = DIAL, each, True
        each.users_collection[0].objects.link(dial)
    return settings.dial


def _lay(scene: Any, each: Any, layout: Layout) -> None:
    settings, count = layout.settings, len(layout.order)
    kind, inputs, placings = looks.look_of(layout)
    gravity = np.array(units.gravity(scene), dtype=float)
    vectors = {"gravity": gravity if gravity.any() else (0.0, 0.0, -1.0), **placings}
    tables = layout.attributes() | {name: np.tile(e, (count, 1)) for name, e in vectors.items()}
    _fill(each, {name: values.astype(np.float32) for name, values in tables.items()})
    ground = _ground_under(scene, settings) if kind == "Track" else []
    inputs |= {ground_input(index): mesh for index, mesh in enumerate(ground)}
    group = group_for(kind, count, len(ground))
    ours = (m for m in each.modifiers if m.type == "NODES" and MARK in (m.node_group or ()))
    modifier = next(ours, None) or each.modifiers.new(kind, "NODES")
    if modifier.node_group != group:
        modifier.node_group = group
    rows = (settings.wheels[int(index)] for index in layout.order)
    inputs |= {wheel_input(index): row.place for index, row in enumerate(rows)}
    set_modifier_inputs(modifier, inputs | {"Dial": dial_of(each, settings)})


def _ground_under(scene: Any, settings: Any) -> list[Any]:
    """The meshes that the tyres on its wheels run on, from the largest."""
    wheels = {Part.referred(row.body) for row in settings.wheels}
    tyres = (each.owner.trunnion_tyre for each in with_role(scene, "TYRE"))
    terrains = {
        each.terrain for each in tyres if each.terrain and Part.referred(each.body) in wheels
    }
    found = {
        mesh for each in terrains for mesh in roads_of(each.trunnion_terrain) if has_shape(mesh)
    }
    return sorted(found, key=lambda each: (-len(getattr(each.data, "polygons", ())), each.name))


def _fill(each: Any, tables: dict[str, np.ndarray]) -> None:
    stamp = hashlib.sha1(b"".join(values.tobytes() for values in tables.values())).hexdigest()
    if each.data.get(MARK) == stamp or each.mode == "EDIT":
        return
    if each.data.users > 1:
        each.data = each.data.copy()
    mesh = each.data
    mesh.clear_geometry()
    mesh.vertices.add(len(tables["rim"]))
    for name, values in tables.items():
        kind, field = ("FLOAT", "value") if values.ndim == 1 else ("FLOAT_VECTOR", "vector")
        mesh.attributes.new(name, kind, "POINT").data.foreach_set(field, values.ravel())
    mesh[MARK] = stamp
    mesh.update()
