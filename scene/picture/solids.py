"""Makes each flexible solid's shape keys and colours match the stored motion and the settings."""

import uuid
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

from ...solver.scaling.flexing import Flexure
from ..animation.sampling import rest_matrix
from ..host.modifiers import has_mode_keys
from ..host.parts import Part
from ..properties.solid import mesh_of
from ..scaling import caption
from ..scaling.solids import deformation_of, is_flexing
from ..scaling.study import Study
from ..storage import store
from . import colouring, legend, mode_keys
from .added import Additions

LIMIT_UNITS = {"STRESS": 1e6, "DISPLACEMENT": 1e-3}  # of the setting


def show(study: Study, flexures: Mapping[Part, Flexure], additions: Additions) -> None:
    scene, sources = study.scene, {part: part for part in study.bodies if is_flexing(study, part)}
    if sources:
        sources |= {p: first for p, first in store.duplicates(scene).items() if first in sources}
    bent, fields = set(), {}
    for body, source in sources.items():
        part = Part(mesh_of(body.object))
        if problem := _obstacle(study, part, source):
            additions.notes.append(f"{part.name!r} is not shown bent: {problem}")
            continue
        bent.add(part.object)
        _bend(study, part, body, source, flexures.get(source))
        if (kind := part.object.trunnion_solid.colour) != "NONE":
            fields[part] = kind, _field(study, source, kind)
    limits = _limits(fields)
    for part, (kind, field) in fields.items():
        stamp = study.keep(("colours", part), field, lambda: uuid.uuid4().hex)
        colouring.colour(part.object, field, limits[kind], study.frames[0], stamp, additions)
    if limits and not caption.has_camera(scene):
        additions.notes.append("The legend needs a camera. Add one, and make it the scene's")
    clear(scene, bent, {part.object for part in fields})
    legend.show(scene, limits)


def work_ahead(study: Study) -> Iterator[None]:
    """What `show` will need that changes nothing in the scene."""
    for part in [part for part in study.bodies if is_flexing(study, part)]:
        mesh = Part(mesh_of(part.object))
        if (kind := mesh.object.trunnion_solid.colour) != "NONE" and not _obstacle(
            study, mesh, part
        ):
            _field(study, part, kind)
        yield


def clear(scene: Any, bent: Any = (), coloured: Any = ()) -> None:
    """But for these objects."""
    meshes = (each for each in scene.objects if each.type == "MESH" and not each.data.library)
    for each in filter(has_mode_keys, meshes):
        if each not in coloured:
            colouring.uncolour(each)
        if each not in bent:
            mode_keys.remove(each)
    if not coloured:
        legend.show(scene, {})


def _obstacle(study: Study, part: Part, source: Part) -> str:
    each, deformation = part.object, deformation_of(study, source)
    assert deformation
    if each.mode == "EDIT":
        return "leave Edit Mode"
    if each.type != "MESH" or len(each.data.vertices) != len(deformation.solid.mesh.vertices):
        return "its mesh has changed, so bake again"
    return "it has shape keys of its own, so remove those" if mode_keys.users_keys(each) else ""


def _bend(study: Study, part: Part, body: Part, source: Part, flexure: Flexure | None) -> None:
    (simulated, name), deformation = study.bodies[source], deformation_of(study, source)
    assert deformation
    to_world = deformation.solid.X_WS[:3, :3] / simulated.unit
    rest = simulated.rest_matrices[name]
    if part != body:
        X_WB, X_WM = (rest_matrix(study.scene, each) for each in (body, part))
        rest = rest @ np.linalg.pinv(X_WB) @ X_WM
    to_local = np.linalg.pinv(rest[:3, :3]) @ to_world
    shown = flexure.shown if flexure else simulated.modal(name)
    mode_keys.show(part.object, deformation, to_local, shown, study.frames)


def _field(study: Study, part: Part, kind: str) -> colouring.Field:
    (simulated, name), deformation = study.bodies[part], deformation_of(study, part)
    assert deformation
    find = partial(colouring.field_of, deformation, kind, simulated.modal(name), study.frames)
    return study.keep(("field", part), kind, find)


def _limits(fields: Mapping[Part, tuple[str, colouring.Field]]) -> dict[str, float]:
    """Parts share a scale. One that is set comes before those that suit themselves."""
    limits = {}
    for kind, unit in LIMIT_UNITS.items():
        own = {part: field for part, (each, field) in fields.items() if each == kind}
        if own:
            given = max(part.object.trunnion_solid.colour_limit for part in own) * unit
            limits[kind] = given or legend.rounded_up(max(each.peak for each in own.values()))
    return limits
