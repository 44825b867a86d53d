"""Where a modelled arm, spring, damper or axle is held."""

import numpy as np

End = tuple[np.ndarray, int | None]  # a point, and the number of its wheel. None is the body
TIP = 0.06  # of its length: all that is so near to an end is part of it


def ends_of(points: np.ndarray, hubs: np.ndarray) -> tuple[End, End]:
    """Both are in the car's axes: X forward, Y left and Z up."""
    (along, across, tall), middle = np.ptp(points, axis=0), points.mean(axis=0)
    track, hub = np.ptp(hubs[:, 1]), hubs[_nearest(hubs, middle)]
    if across > 0.6 * track:  # a beam from wheel to wheel
        left, right = _tips(points, np.array([0.0, 1.0, 0.0]))
        return (left, _nearest(hubs, left)), (right, _nearest(hubs, right))
    axis = np.linalg.eigh(np.cov(points.T))[1][:, -1]
    if tall > 0.6 * max(along, across):  # a spring or a damper, which hangs from the body
        axis = axis * np.sign(axis[2] or 1.0)
    elif along > 2.0 * across:  # a trailing arm
        axis = axis * np.sign(axis @ (middle - hub) or 1.0)
    else:  # a wishbone, whose two pivots are one end
        axis = np.array([0.0, np.sign(hubs[:, 1].mean() - hub[1]) or 1.0, 0.0])
    inner, outer = _tips(points, axis)
    return (inner, None), (outer, _nearest(hubs, middle))


def _tips(points: np.ndarray, axis: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The middles of the end that the axis points to, and of the other."""
    places = points @ axis
    reach, tips = TIP * np.ptp(places), []
    for farthest in (places.max(), places.min()):
        own = points[np.abs(places - farthest) <= reach]
        tips.append(0.5 * (own.min(axis=0) + own.max(axis=0)))
    return tips[0], tips[1]


def _nearest(hubs: np.ndarray, point: np.ndarray) -> int:
    return int(np.linalg.norm(hubs - point, axis=1).argmin())
