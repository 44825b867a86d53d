"""Adds a camera on a mount, sized to the vehicle that it films."""

from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ....solver.elements.tyre.alignment import chassis_axes
from ....solver.errors import TrunnionError
from ....solver.spatial.poses import placed_points
from ....solver.vehicle.exaggeration import towed_by
from ...animation.stepping import at_rest
from ...bake.pipeline import write_motion
from ...host import events
from ...host.parts import Part
from ...host.timing import time_at
from ...keys.shot import shift_of, true_shot
from ...scaling import extras, mounts
from ...scaling.study import Study, study_of
from ...shapes.mass.shapes import skeleton

LENSES = {"chase": 32.0, "wheel_arch": 26.0}  # mm
ZOOM = (18.0, 400.0)  # mm


def add_camera(scene: Any, body: Part, kind: str, frame: float, **settings: Any) -> Any:
    """`body` is a vehicle's, and `settings` are the mount's. It becomes the scene's camera."""
    study = study_of(scene, true_shot(scene))
    if not mounts.is_vehicle(study, body):
        raise TrunnionError(f"{body.name!r} has no motion to film: press Bake first", [body.name])
    radius, sizes = _measured(study, body)
    settings |= sizes | {"time": float(time_at(scene, study.true_frames(np.array([frame])))[0])}
    name, before = f"{body.object.name} {kind.replace('_', ' ').title()}", scene.camera
    camera: Any = bpy.data.objects.new(f"{name} Camera", bpy.data.cameras.new(f"{name} Camera"))
    camera.data.clip_start, camera.data.clip_end = 0.1 * radius, 1e4 * radius
    camera.data.display_size = 2.0 * radius
    jobs = {"stand": "Stand", "aim": "Aim"} if kind == "trackside" else {kind: "Mount"}
    made = [_mount(f"{name} {label}", body, job, settings) for job, label in jobs.items()]
    try:
        with events.muted():
            for each in (camera, *made):
                scene.collection.objects.link(each)
            camera.parent, scene.camera = made[0], camera
            if kind == "trackside":
                _pan_and_zoom(camera, made[1])
            else:
                camera.data.lens = LENSES[kind]
            # Where each waits while there is no bake.
            tracks = mounts.with_mounts(study_of(scene, shot := true_shot(scene)), shot).tracks
            for each in made:
                each.matrix_basis = Matrix(tracks[Part(each)](study.frames[:1])[0].tolist())
                each.empty_display_size = 0.3 * radius / each.scale.x
            write_motion(scene)
    except BaseException:
        bpy.data.batch_remove([camera, camera.data, *made])
        scene.camera = before
        raise
    return camera


def _mount(name: str, body: Part, job: str, settings: dict[str, Any]) -> Any:
    mount: Any = bpy.data.objects.new(name, None)
    mount[extras.MARK], mount.hide_select = mounts.KIND, True
    with events.muted():
        mount.trunnion_mount.body.point_to(body)
        for key, value in (settings | {"job": job}).items():
            setattr(mount.trunnion_mount, key, value)
    return mount


def _pan_and_zoom(camera: Any, aim: Any) -> None:
    """Blender evaluates so simple a driver without running Python."""
    camera.constraints.new("TRACK_TO").target = aim
    driver = camera.data.driver_add("lens").driver
    distance, width = driver.variables.new(), driver.variables.new()
    distance.name, distance.type = "distance", "LOC_DIFF"
    distance.targets[0].id, distance.targets[1].id = camera, aim
    width.name, width.type = "width", "TRANSFORMS"
    width.targets[0].id, width.targets[0].transform_type = aim, "SCALE_X"
    lens = f"{camera.data.sensor_width:g} * distance / width"
    driver.expression = f"min(max({lens}, {ZOOM[0]:g}), {ZOOM[1]:g})"


def _measured(study: Study, body: Part) -> tuple[float, dict[str, float]]:
    """A tyre's radius in the scene's units, and in such radii the vehicle with its trailers."""
    simulated, name = study.bodies[body]
    mechanism, scene = simulated.mechanism, study.scene
    train = [name, *towed_by(mechanism, name)]
    tyres = [each for chassis in train for each in mechanism.tyres if each.chassis == chassis]
    carriers = {study.part_named(body, each) for each in train}
    axes, radius = chassis_axes(mechanism, tyres[0]), tyres[0].radius
    hubs = np.array([each.point for each in tyres]) @ axes
    reaches = np.array([(each.radius, 0.5 * each.width, each.radius) for each in tyres])
    points, back = [hubs - reaches, hubs + reaches], np.linalg.inv(shift_of(body))
    with at_rest(scene):
        for corners in _boxes(body, carriers):
            box = simulated.unit * placed_points(back, corners) @ axes
            # Models come with shadow planes and backdrops, which may ride on the body.
            if np.ptp(box[:, 1]) < 2.0 * np.ptp(hubs[:, 1]) + 8.0 * radius:
                points.append(box)
    every, chassis = np.vstack(points), np.array([each.chassis for each in tyres])
    length, width, height = np.ptp(every, axis=0) / radius
    tail = (min(hubs[chassis == each, 0].mean() for each in train) - every[:, 0].min()) / radius
    sizes = {"length": length, "width": width, "height": height, "tail": tail}
    return radius / simulated.unit, sizes


def _boxes(body: Part, carriers: set[Part | None]) -> Iterator[np.ndarray]:
    """The corners in the world of each mesh or instance that rides on these bodies."""
    for shown in bpy.context.evaluated_depsgraph_get().object_instances:
        owner: Any = (shown.parent if shown.is_instance else shown.object).original
        if shown.object.type != "MESH" or owner.hide_render or extras.kind_of(owner):
            continue
        if Part(owner).body in carriers or (body.bone and skeleton(owner) == body.object):
            X = np.array(shown.matrix_world)
            yield placed_points(X, np.array(shown.object.bound_box))
