"""Bodies: their mass, how they start, and the path of an animated one."""

from dataclasses import replace
from typing import Any

import numpy as np

from ....solver.errors import TrunnionError
from ....solver.multibody.bodies import Body
from ....solver.spatial.frames import as_vector, matrix_quaternion, quaternion_matrix
from ....solver.spatial.poses import rigid, turn_between
from ....solver.spatial.values import Path, Pose, Quaternion, Table
from ...animation import rotation
from ...host.parts import Part
from ...host.timing import time_at
from ...properties.release import is_released
from ...shapes.mass.bodies import Bulk, mass_properties, needs_shape
from ..builder import Builder
from ..contact.release import release_time, write_release
from ..reader import (
    MOST_SAMPLES_PER_FRAME,
    SAMPLES_PER_FRAME,
    Reader,
    as_tuples,
    body_name,
    float32_noise,
    refuse,
    tidy,
)

LARGEST_PATH_STEP = 0.25  # radians between samples
JUMP = 20  # times the steps before and after it
PRODUCTS = ([0, 0, 1], [1, 2, 2])


def is_simulated(part: Part) -> bool:
    """From the start, or from when it is let go."""
    return part.role == "BODY" and (not part.owner.trunnion_body.animated or is_released(part))


def is_always_simulated(part: Part) -> bool:
    """And so never follows keys of its own."""
    return part.role == "BODY" and not part.owner.trunnion_body.animated


def read(part: Part, shape: Bulk | None, reader: Reader) -> Body:
    """A part with no `shape` only carries others."""
    body = Body(body_name(part), 0.0, reader.point(part))
    axes = reader.axes(part)
    if shape is not None:
        body = _with_mass(body, part, shape, axes, reader)
    if is_released(part):
        if part.parent:
            check_moves_by_itself(part.parent, "An animated body's parent")
        path = replace(
            keyed_path(part, body, reader), release_time=release_time(part, reader.scene)
        )
        return replace(body, path=path)
    if not is_simulated(part):
        check_moves_by_itself(part, "An animated body")
        return replace(body, path=keyed_path(part, body, reader))
    settings = part.owner.trunnion_body
    if settings.use_velocity:
        body = replace(body, velocity=as_vector(map(reader.length, settings.velocity)))
    if settings.use_spin:
        body = replace(body, angular_velocity=as_vector(map(tidy, settings.spin)))
    if settings.use_start:
        shift = axes @ np.array(settings.start_shift) * reader.scale
        turn = _turned_to(axes, np.array(settings.start_turn))
        body = replace(body, start=Pose(as_vector(body.com + shift), turn))
    return body


def check_moves_by_itself(part: Part, what: str) -> None:
    if above := next(filter(is_simulated, part.lineage()), None):
        raise TrunnionError(
            f"{what} must move by itself, but {part.name!r} rides on the simulated body "
            f"{above.name!r}: clear its parent, or use a joint with a drive",
            [part.name, above.name],
        )


def write(body: Body, part: Part, builder: Builder) -> None:
    """For an unturned object whose origin is the centre of mass."""
    part.owner.trunnion_role = "BODY"
    settings, inertia = part.owner.trunnion_body, np.array(body.inertia)
    settings.mass_from = "MASS" if inertia.any() else "PARTICLE" if body.mass else "MASSLESS"
    settings.mass = body.mass
    settings.use_centre = True
    if inertia.any():
        write_inertia(settings, inertia)
    write_start(body, settings, np.eye(3), builder.scale)
    if body.path:
        settings.animated = True
        write_path(body.path, part, builder)


def write_inertia(settings: Any, own_inertia: np.ndarray) -> None:
    settings.use_inertia = True
    settings.moments, settings.products = np.diag(own_inertia), own_inertia[PRODUCTS]


def reframe(part: Part, old: np.ndarray, new: np.ndarray) -> None:
    """Keeps what is set in a body's own axes where it is, as its rest pose gets another origin."""
    if np.array_equal(old, new):
        return
    settings, (old, new) = part.owner.trunnion_body, rigid(np.array([old, new]))
    X = np.linalg.inv(new) @ old
    R, inertia = X[:3, :3], np.diag(settings.moments)
    if settings.use_centre:
        settings.centre = R @ settings.centre + X[:3, 3]
    if settings.use_inertia:
        inertia[PRODUCTS] = inertia[PRODUCTS[::-1]] = settings.products
        write_inertia(settings, R @ inertia @ R.T)
    if settings.use_start:
        settings.start_shift = R @ settings.start_shift
        settings.start_turn = _turned_to(R, np.array(settings.start_turn))


def write_start(body: Body, settings: Any, axes: np.ndarray, scale: float) -> None:
    settings.use_velocity = body.velocity is not None
    settings.velocity = np.divide(body.velocity or (0.0, 0.0, 0.0), scale)
    settings.use_spin = body.angular_velocity is not None
    settings.spin = body.angular_velocity or (0.0, 0.0, 0.0)
    settings.use_start = body.start is not None
    start = body.start or Pose(body.com)
    settings.start_shift = axes.T @ np.subtract(start.position, body.com) / scale
    settings.start_turn = _turned_to(axes.T, np.array(start.rotation))


def _turned_to(axes: np.ndarray, quaternion: np.ndarray) -> Quaternion:
    """The same turn, taken from the axes' own coordinates to those they are given in."""
    R = quaternion_matrix(quaternion) if quaternion.any() else np.eye(3)
    w, x, y, z = matrix_quaternion(axes @ R @ axes.T).tolist()
    return w, x, y, z


def _with_mass(body: Body, part: Part, shape: Bulk, axes: np.ndarray, reader: Reader) -> Body:
    settings = part.owner.trunnion_body
    mass, centre, inertia = 0.0, np.zeros(3), np.zeros((3, 3))
    if needs_shape(part):
        mass, centre, inertia = mass_properties(part, shape, reader.rest(part)[0], reader.scale)
    if settings.mass_from != "DENSITY":
        mass = 0.0 if settings.mass_from == "MASSLESS" else tidy(settings.mass)
    elif not (part.bone or shape.moments.any() or settings.animated):
        note = f"{part.name!r} has no shape to weigh, so it counts as {mass:g} kg: give it a mass"
        reader.notes.setdefault(part, []).append(note)
    if settings.use_centre:
        centre = axes @ [reader.length(each) for each in settings.centre]
    if settings.mass_from in {"PARTICLE", "MASSLESS"}:
        inertia = np.zeros((3, 3))
    elif settings.use_inertia:
        xx, yy, zz, xy, xz, yz = map(tidy, (*settings.moments[:], *settings.products[:]))
        inertia = axes @ np.array([[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]]) @ axes.T
    else:
        inertia[np.abs(inertia) < 1e-7 * np.sqrt(np.outer(*[np.abs(np.diag(inertia))] * 2))] = 0.0
    x, y, z = map(as_vector, ((inertia + inertia.T) / 2).tolist())
    return replace(body, mass=mass, com=as_vector(body.com + centre), inertia=(x, y, z))


def keyed_path(part: Part, body: Body, reader: Reader) -> Path:
    per_frame = SAMPLES_PER_FRAME
    while True:
        poses = reader.poses(per_frame)
        X = poses(part)
        R = rigid(X)[:, :3, :3] @ rigid(X[:1])[0, :3, :3].T
        steps = turn_between(R[:-1], R[1:])
        fastest = max(steps.max(initial=0.0), _keyed_turn(part, reader) / per_frame)
        if fastest <= LARGEST_PATH_STEP or per_frame == MOST_SAMPLES_PER_FRAME:
            break
        per_frame *= 2
    if steps.max(initial=0.0) >= np.pi / 2:
        frame = poses.frames[steps.argmax()]
        raise refuse(part, f"it turns too suddenly to carry anything, on frame {frame:.0f}")

    lever = np.subtract(body.com, reader.point(part))
    positions = X[:, :3, 3] * reader.scale + R @ lever
    rotations = rotation.continuous("QUATERNION", R, np.eye(4)[0])
    # A float32 angle gets coarser as it winds up, and so does the time at which it is evaluated.
    jitter = float32_noise(poses.frames) * per_frame
    rotation_noise = float32_noise(1 + steps.sum()) + jitter * steps.max(initial=0.0)
    strides = np.abs(np.diff(positions, axis=0)).max(axis=1)
    noise = (
        float32_noise(positions)
        + jitter * strides.max(initial=0.0)
        + rotation_noise * np.linalg.norm(lever)
    )
    jumps = _stands_out(strides, noise) | _stands_out(steps, rotation_noise)
    if jumps.any():
        frame = poses.frames[jumps.argmax() + 1]
        note = (
            f"{part.name!r} jumps on frame {frame:.0f}, which jolts what it carries: ease its keys"
        )
        reader.notes.setdefault(part, []).append(note)
    return Path(
        as_tuples(time_at(reader.scene, poses.frames[: len(X)])),
        as_tuples(positions),
        as_tuples(rotations),
        float(noise),
        float(rotation_noise),
    )


def _stands_out(steps: np.ndarray, noise: float) -> np.ndarray:
    padded = np.pad(steps, 1)
    return steps > JUMP * (np.maximum(padded[:-2], padded[2:]) + noise)


def _keyed_turn(part: Part, reader: Reader) -> float:
    """The most that Euler keys turn a part in a frame: whole turns hide between sampled poses."""
    poses = reader.poses(1)
    channels = (poses.channels(each)("rotation_euler") for each in part.lineage())
    return sum(float(np.abs(np.diff(each, axis=0)).max(initial=0.0)) for each in channels)


def write_path(path: Path, part: Part, builder: Builder) -> None:
    if path.release_time is not None:
        write_release(part, builder.scene, path.release_time)
    part.owner.rotation_mode = "QUATERNION"
    R = np.array([quaternion_matrix(np.array(each)) for each in path.rotations])
    columns = {
        "location": (np.divide(path.positions, builder.scale), path.position_noise / builder.scale),
        "rotation_quaternion": (
            rotation.continuous("QUATERNION", R, np.eye(4)[0]),
            path.rotation_noise,
        ),
    }
    for name, (values, noise) in columns.items():
        for index, column in enumerate(values.T.tolist()):
            builder.set_signal(
                part, name, Table(path.times, tuple(column), noise=noise), index=index
            )
