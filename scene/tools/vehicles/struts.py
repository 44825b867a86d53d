"""A model's own arms, springs and dampers, stretched between the body and a wheel."""

from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ....solver.geometry.shells import shells_of
from ....solver.spatial.frames import axes_along, frame
from ....solver.vehicle.finding.spans import ends_of
from ...host.parts import Part
from ...rig.reader import Reader
from ...shapes.modelling.struts import stretch
from ...shapes.sources import sources_of
from . import loans
from .dividing import divide, targets_of
from .members import Duty, enlist, job_of, members, new_empty
from .model import Model
from .removing import delete


def span(scene: bpy.types.Scene, car: Any, whole: Any, model: Model) -> None:
    """An object that holds the parts of several wheels is split between them."""
    reader, wheels = Reader(scene), list(model.wheels)
    centres, axes = (
        np.array([each.centre for each in model.wheels.values()]),
        reader.axes(Part(car)),
    )
    for each in _by_wheel(car, whole, reader, centres, axes[:, 1]):
        rest = loans.rest_poses(scene)
        points = np.concatenate(
            [s.mesh.vertices for s in sources_of(rest, [each, *each.children_recursive])]
        )
        ends = ends_of(points @ axes, centres @ axes)
        carriers = [
            model.chassis if n is None else carrier_of(scene, car, wheels[n]) for _, n in ends
        ]
        start, end = (axes @ point for point, _ in ends)
        length = float(np.linalg.norm(end - start))
        R = axes_along(end - start)[:, [1, 2, 0]]  # Stretch To aims Y
        empties = []
        for word, point, carrier in zip(("Top", "Foot"), (start, end), carriers, strict=True):
            job = Duty.STRUT_TOP if carrier == model.chassis else Duty.STRUT_FOOT
            empties.append(made := new_empty(car, f"{each.name} {word}", job, 0.1 * length).object)
            loans.hang(made, carrier, np.eye(4), rest)
            made.matrix_basis = Matrix(frame(R, point).tolist())
        loans.hold_still(car, Part(each), rest)
        loans.attach(car, each, Part(empties[0]), loans.rest_poses(scene))
        stretch(empties[0], empties[1], length)
        enlist(car, Part(each), Duty.STRUT)


def unspan(scene: bpy.types.Scene, car: Any, each: Any, chassis: Part) -> None:
    top = each.parent
    loans.attach(car, each, chassis, loans.rest_poses(scene))
    if top and top.trunnion_member.job in {Duty.STRUT_TOP, Duty.STRUT_FOOT}:
        delete([Part(made) for made in (top, *(c.target for c in top.constraints)) if made])


def knuckle_of(scene: bpy.types.Scene, car: Any, wheel: Part) -> Part:
    """The link that the wheel spins on."""
    return _hinged_to(scene, car, wheel) or wheel


def carrier_of(scene: bpy.types.Scene, car: Any, wheel: Part) -> Part:
    """The link that rises with the wheel, and steers least."""
    knuckle = knuckle_of(scene, car, wheel)
    carrier = _hinged_to(scene, car, knuckle)  # a swing arm's is the frame
    return carrier if carrier and job_of(carrier) == Duty.RIG else knuckle


def _hinged_to(scene: bpy.types.Scene, car: Any, held: Part) -> Part | None:
    joints = (
        each.owner.trunnion_joint for each in members(scene, car, Duty.RIG) if each.role == "JOINT"
    )
    return next(
        (Part.referred(j.a) for j in joints if j.type == "REVOLUTE" and Part.referred(j.b) == held),
        None,
    )


def _by_wheel(
    car: Any, whole: Any, reader: Reader, centres: np.ndarray, left: np.ndarray
) -> list[Any]:
    own = [each for each in sources_of(reader.rest, [whole]) if each.instance is None]
    if whole.type != "MESH" or not own:
        return [whole]
    mesh = own[0].mesh
    shells = shells_of(mesh)
    nearest = np.linalg.norm(shells.boxes.middles[:, None] - centres, axis=2).argmin(axis=1)
    sides = np.sign((mesh.vertices - centres.mean(axis=0)) @ left)[mesh.triangles]
    is_beam = np.ptp(sides, axis=1).max() > 1
    labels = np.empty(len(mesh.triangles), dtype=int)
    labels[shells.origins] = np.repeat(nearest * (not is_beam), np.diff(shells.triangle_starts))
    if not (np.ptp(labels) or targets_of(whole)):
        return [whole]
    pieces = list(divide(car, whole, mesh, labels, int(labels[0])).values())
    bpy.context.view_layer.update()
    return sorted(pieces, key=lambda each: each == whole)  # the others are its children at first
