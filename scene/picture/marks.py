"""Tyre marks: a ribbon for each tyre that slides, each point of which knows its frame."""

from functools import partial
from hashlib import sha1
from typing import Any

import numpy as np
from mathutils import Matrix

from ...solver.spatial.poses import Array
from ...solver.spatial.values import GROUND
from ...solver.vehicle.treads import ribbon
from ..host.graphs import Graph
from .added import Additions, material, new_mesh
from .wheels import Wheel

NAME = "Tyre Marks"
COLOR = (0.006, 0.006, 0.006, 0.7)
DARKEST = 0.85
FRAME, DARKNESS = "mark_frame", "mark_darkness"


def lay(wheels: list[Wheel], additions: Additions) -> None:
    for layer, wheel in enumerate(wheels):
        if not (wheel.terrain and wheel.terrain.trunnion_terrain.show_marks):
            continue
        tread, rig = wheel.tread, wheel.baked.rig
        for index, body in enumerate(tread.road.surfaces):
            deck = rig.bodies.get(body)
            if not (tread.darkness[tread.body == index].any() and (deck or body == GROUND)):
                continue
            is_rough = wheel.terrain.trunnion_terrain.show_roughness
            points, quads, rows, darkness = wheel.study.keep(
                ("marks", tread, index),
                is_rough,
                partial(ribbon, tread, index, is_rough, layer % 12),
            )
            if not len(quads):
                continue
            stamp = f"{wheel.bake} {sha1(points.tobytes() + rows.tobytes()).hexdigest()}"
            make = partial(_mesh, points / rig.scale, quads, wheel.frames[rows], darkness)
            made = additions.object(f"{wheel.tyre.name} Marks", stamp, make)
            additions.modifier(made, NAME, NAME, _revealer)
            made.color = COLOR
            X = np.linalg.pinv(rig.rest[body]) if deck else wheel.shift
            made.matrix_basis = Matrix(X.tolist())
            if deck and not made.constraints:
                _follow(made, deck)


def _follow(made: Any, deck: Any) -> None:
    """By a constraint, since a child would count as a part of the deck."""
    link = made.constraints.new("COPY_TRANSFORMS")
    link.target, link.subtarget, link.mix_mode = deck.object, deck.bone, "BEFORE_FULL"


def _mesh(points: Array, quads: Array, frames: Array, darkness: Array) -> Any:
    mesh = new_mesh(NAME, points, quads)
    for name, values in ((FRAME, frames), (DARKNESS, DARKEST * darkness)):
        layer = mesh.attributes.new(name, "FLOAT", "POINT")
        layer.data.foreach_set("value", values.astype(np.float32))
    mesh.materials.append(material(NAME, COLOR, DARKNESS))
    return mesh


def _revealer() -> Any:
    graph = Graph(NAME)
    laid = graph.node("GeometryNodeInputNamedAttribute", {"Name": FRAME}, data_type="FLOAT")[0]
    is_ahead = graph.math("GREATER_THAN", laid, graph.frame())
    inputs = {"Geometry": graph.geometry, "Selection": is_ahead}
    return graph.giving(graph.node("GeometryNodeDeleteGeometry", inputs)[0])
