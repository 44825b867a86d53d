"""A two-wheeler's front, its steering axis, and the shells of its fork and its swing arm."""

from dataclasses import dataclass, replace

import numpy as np

from ...geometry.shells import Shells
from ...spatial.frames import axes_along, frame
from ...spatial.poses import placed_points
from ..axles import Head, Stance

RAKES = np.radians([8.0, 24.0, 48.0])  # the least that is believed, the usual and the most
STEERED = 0.03  # rad, by which a front wheel must be turned for that to show its axis
BEHIND = 0.45  # radii: what reaches farther behind the steering axis is frame, or handlebar
FAIRING = 0.4, 0.6  # tracks: what is so wide and so tall is fixed to the frame
HANDLEBAR = 2.0  # radii behind the steering axis, at most
LOWER, GUARD = 1.5, 1.9  # radii from the hub, at most, of what rises with the wheel


@dataclass(frozen=True, eq=False)
class Steered:
    """Masks of shells."""

    upper: np.ndarray  # these turn with the handlebar
    lower: np.ndarray  # these rise with the front wheel too
    arm: np.ndarray  # these rise with the rear wheel


def front_votes(body: Shells, stance: Stance) -> dict[str, float]:
    """For the stance's own forward. `body` is in the stance's frame."""
    front, rear = stance.wheels
    turned = [abs(stance.angles(axle)[0][0]) for axle in stance.axles]
    votes = {
        "steered": 3.0 * float(np.clip((turned[0] - turned[1]) / STEERED, -1, 1)),
        "wider at the rear": 0.5 * float(np.clip(5.0 * np.log(rear.width / front.width), -1, 1)),
    }
    if len(grips := _grips(body.vertices, stance)):
        votes["handlebar"] = 2.0 * float(np.clip(5.0 * grips[:, 0].mean() / stance.track, -1, 1))
    turned_round = replace(body, vertices=body.vertices * (-1.0, -1.0, 1.0))
    forks = _legs(body, stance), _legs(turned_round, stance.flipped())
    return votes | {"fork": float(bool(forks[0]) - bool(forks[1]))}


def _grips(points: np.ndarray, stance: Stance) -> np.ndarray:
    """The outermost points of the upper part. Panniers and footrests are lower."""
    high = points[
        points[:, 2] > max(0.62 * points[:, 2].max(initial=0), 2 * stance.wheels[0].radius)
    ]
    return np.asarray(high[np.abs(high[:, 1]) >= 0.85 * np.abs(high[:, 1]).max(initial=0.0)])


def _legs(body: Shells, stance: Stance) -> tuple[float, float] | None:
    """The rake of the longest shell that rises from the front hub, and how far behind it is."""
    wheel, boxes = stance.wheels[0], body.boxes
    hub, radius = stance.local(wheel.centre), wheel.radius
    is_near = boxes.touch(hub - np.multiply((1.0, 1.0, 0.0), radius), hub + 1.2 * radius)
    tried = np.flatnonzero(is_near & (boxes.sides[:, 2] > 0.7 * radius))
    if not len(tried):
        return None
    moments = body.moments(tried)
    spreads, axes = np.linalg.eigh(moments.spreads[:, ::2, ::2])
    x, z = (axes[..., 1] * np.where(axes[:, 1:, 1] < 0, -1.0, 1.0)).T
    rakes, arms = np.arctan2(-x, z), moments.centres - hub
    offsets = -(arms[:, 0] * z + arms[:, 2] * -x)
    is_leg = (spreads[:, 0] < 0.1 * spreads[:, 1]) & (np.abs(offsets) < 0.4 * radius)
    is_leg &= (rakes > RAKES[0]) & (rakes < RAKES[2])
    if not is_leg.any():
        return None
    best = np.argmax(is_leg * moments.areas * spreads[:, 1])
    return float(rakes[best]), float(offsets[best])


def head_of(body: Shells, stance: Stance) -> Head:
    """In the world. `body` is in the stance's frame."""
    wheel = stance.wheels[0]
    hub, radius = stance.local(wheel.centre), wheel.radius
    x, _, z = stance.leftwards(wheel) @ stance.X_WC[:3, :3]
    shown = np.arctan2(abs(z), abs(x))  # a steered wheel leans by its rake
    if np.hypot(x, z) > 3 * STEERED and RAKES[0] < shown < RAKES[2]:
        rake, offset = shown, hub[1] / (np.hypot(x, z) * np.sign(-x))
    elif found := _legs(body, stance):
        rake, offset = found
    else:
        grips = _grips(body.vertices, stance) - hub
        rake = np.arctan2(-grips[:, 0].mean(), grips[:, 2].mean()) if len(grips) else 0.0
        rake, offset = rake if RAKES[0] < rake < 0.7 * RAKES[2] else RAKES[1], 0.1 * radius
    axis = np.array([-np.sin(rake), 0.0, np.cos(rake)])
    back = np.cross(axis, (0.0, 1.0, 0.0)) * np.clip(offset, 0.0, 0.5 * radius)
    point = hub * (1.0, 0.0, 1.0) + back * np.sqrt(1.0 - x * x - z * z) + 2.0 * radius * axis
    return Head(stance.X_WC[:3, :3] @ point + stance.X_WC[:3, 3], stance.X_WC[:3, :3] @ axis)


def steered_shells(shells: Shells, is_body: np.ndarray, stance: Stance) -> Steered:
    """`shells` are in the world, and the stance has its head."""
    assert stance.head is not None
    (front, rear), chosen = stance.wheels, np.flatnonzero(is_body)
    body, radius, D = shells.only(chosen), front.radius, stance.straightening()
    turned = replace(body, vertices=placed_points(D, body.vertices))
    hub = D[:3, :3] @ front.centre + D[:3, 3]
    # Z is along the steering axis from the level of the hub, and X is ahead of it.
    axes = axes_along(stance.head.axis, stance.X_WC[:3, 0])
    origin = stance.head.point + axes[:, 2] * ((hub - stance.head.point) @ axes[:, 2])
    boxes = turned.seen_from(frame(axes, origin)).boxes
    level = turned.seen_from(stance.X_WC)
    arms = level.vertices - stance.local(hub)
    reach = np.maximum.reduceat(np.hypot(arms[:, 0], arms[:, 2]), body.vertex_starts[:-1])

    is_narrow = np.abs([boxes.low[:, 1], boxes.high[:, 1]]).max(axis=0) < 0.5 * front.width + radius
    is_over = level.boxes.touch(*(stance.local(hub) + [[0, 0, 0], [0, 0, GUARD * radius]]))
    is_guard = is_narrow & (reach < np.where(is_over, GUARD, LOWER) * radius)
    is_guard &= (boxes.high[:, 2] > 0.5 * radius) & (boxes.high[:, 0] > -0.6 * radius)
    is_guard &= (reach < LOWER * radius) | (boxes.sides[:, 0] > radius)
    is_fairing = (boxes.sides[:, 1:] > np.multiply(FAIRING, stance.track)).all(axis=1)
    is_fairing &= (boxes.sides[:, 0] > 0.9 * radius) & (boxes.low[:, 2] > 0.5 * radius)
    is_fork = (boxes.low[:, 0] > -BEHIND * radius) & ~is_fairing
    is_fork |= _handlebar(level, boxes.low[:, 0] > -HANDLEBAR * radius, stance) & ~is_fairing
    is_lower = is_guard | (
        is_fork & (reach < LOWER * radius) & (boxes.middles[:, 2] < 1.1 * radius)
    )

    boxes, hub = body.seen_from(stance.X_WC).boxes, stance.local(rear.centre)
    margin = np.array([0.05, np.inf, 0.05]) * rear.radius
    low, high = hub + np.array([[-0.5, -np.inf, -0.6], [2.0, np.inf, 0.6]]) * rear.radius
    is_arm = boxes.touch(hub - margin, hub + margin) & boxes.within(low, high)
    masks = np.zeros((3, len(shells)), dtype=bool)
    masks[:, chosen] = is_fork & ~is_lower, is_lower, is_arm
    return Steered(*masks)


def _handlebar(body: Shells, is_near: np.ndarray, stance: Stance) -> np.ndarray:
    """With all that is on it. `body` is in the stance's frame, with its fork straight."""
    boxes, radius = body.boxes, stance.wheels[0].radius
    grips = _grips(body.points(np.flatnonzero(is_near)), stance)
    if not len(grips):
        return np.zeros(len(body), dtype=bool)
    span, height = np.abs(grips[:, 1]).max(), grips[:, 2].min()
    is_out = np.abs([boxes.low[:, 1], boxes.high[:, 1]]).max(axis=0) > 0.65 * span
    is_bar = is_near & is_out & (boxes.high[:, 2] > height - 0.3 * radius)
    is_bar &= boxes.low[:, 2] > height - 1.2 * radius
    if not is_bar.any():
        return np.asarray(is_bar)
    low, high = boxes[is_bar].around(0.15 * radius)
    low[2] = max(low[2], height - 0.4 * radius)
    return np.asarray(is_bar | boxes.within(low, high + (radius, 0.0, np.inf)))
