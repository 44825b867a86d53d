"""Moves the suspension of a vehicle whose ride is enlarged, so that its wheels stay on the road."""

from collections.abc import Callable, Generator, Mapping, Sequence
from functools import partial
from math import sqrt

import numpy as np

from ..elements.tyre.alignment import axle_of, chassis_axes
from ..multibody.targets import CoordinateTarget, PointTarget, Target, TurnTarget
from ..results.sampling import Sample
from ..scaling.aims import FIRM
from ..scaling.baselines import cubic
from ..scaling.nudging import Nudger, Rows
from ..scaling.simulated import Simulated
from ..spatial.frames import frame, matrix_quaternion, quaternion_matrix, unit
from ..spatial.poses import Array, PoseFunction, attached, compose, inverse, product, remembered
from ..spatial.values import GROUND
from .exaggeration import GRID_STEP, Enlargement, blocks

HEIGHT_ERROR = 1e-4  # m
MOST_ROUNDS = 6
ROWS_IN_A_STRETCH = 1200
MOST_KEPT = 8  # stretches, of some megabytes each


class Footing:
    """For these bodies and treads. It knows no factors, so it lasts while they are dragged."""

    def __init__(self, simulated: Simulated, enlargements: Sequence[Enlargement]) -> None:
        self.simulated, mechanism = simulated, simulated.mechanism
        self.tyres = tyres = mechanism.tyres
        self.rides = [each.ride for each in enlargements]
        self.centres = {body.name: body.com for body in mechanism.bodies}
        self.held = [axle.name for each in tyres if (axle := axle_of(each, mechanism))]
        self.held += [each.joint for driver in mechanism.drivers for each in driver.steering]
        treads = {each.ride.body: each.room.tread for each in enlargements if each.room}
        self.treads = [treads.get(each.chassis, 0.0) for each in tyres]
        X_rest = frame(self.rides[0].axes, self.rides[0].middle)
        car = attached(partial(simulated.displacements.of, self.rides[0].body), X_rest)
        self._car = remembered(lambda frames: (X := car(frames), inverse(X)))
        self._kept: dict[int, _Stretch] = {}

    def corrections(
        self, enlargements: Sequence[Enlargement]
    ) -> Generator[None, None, dict[str, PoseFunction]]:
        """For each body, from its true pose to the one that keeps every wheel on the ground.

        They are solved on a grid and joined by splines. As the car sees them they are small and
        smooth, even that of a spinning wheel.
        """
        first, last = self.simulated.whole_frames[[0, -1]]
        grid = np.arange(first, max(last, first + 1) + GRID_STEP / 2, GRID_STEP)
        found = []
        for index, frames in enumerate(blocks(grid, ROWS_IN_A_STRETCH)):
            stretch = self._kept.get(index) or (yield from _Stretch(self, frames).survey())
            if index < MOST_KEPT:
                self._kept[index] = stretch
            found.append((yield from stretch.changes(enlargements)))

        def correction(rows: Array) -> PoseFunction:
            rows = np.asfortranarray(np.pad(rows, ((1, 2), (0, 0)), "reflect", reflect_type="odd"))

            def at(frames: Array) -> Array:
                places = (np.clip(frames, first, grid[-1]) - first) / GRID_STEP + 1.0
                values, (X, X_inverse) = cubic(rows, places), self._car(frames)
                R = np.moveaxis(quaternion_matrix(values[:, 3:].T), 2, 0)
                change = product(product(X, compose(R, values[:, :3])), X_inverse)
                return self.simulated.in_units(change)

            return remembered(at, calls=2)

        return dict(zip(self.centres, map(correction, np.concatenate(found, axis=1)), strict=True))

    def seen_from_car(self, posed: Sample, frames: Array) -> Generator[None, None, Array]:
        """For each body and frame, the shift and the quaternion from its true pose."""
        true, (_, X_inverse), found = self.simulated.sample(frames), self._car(frames), []
        for body in self.centres:
            before = inverse(product(X_inverse, true.displacement(body)))
            seen = product(product(X_inverse, posed.displacement(body)), before)
            found.append(np.hstack([seen[:, :3, 3], matrix_quaternion(seen[:, :3, :3])]))
            yield
        return np.array(found)


class _Stretch:
    """Some frames of the grid. Use it only once `survey` has run to its end."""

    def __init__(self, footing: Footing, frames: Array) -> None:
        self._footing, self._frames = footing, frames
        self._true = footing.simulated.sample(frames)
        self._normals: list[Array] = []  # of the road under each tyre
        self._nudger: Nudger | None = None

    def survey(self) -> Generator[None, None, "_Stretch"]:
        footing, true = self._footing, self._true
        for tyre in footing.tyres:
            centres, road = (
                true.position(tyre.body, tyre.point),
                tyre.road(footing.simulated.mechanism),
            )
            self._normals.append(road.seats(centres, tyre.radius, true.displacement)[1])
            yield
        self._chassis = list(dict.fromkeys(e.chassis for e in footing.tyres if e.chassis != GROUND))
        bodies = [*self._chassis, *(each.body for each in footing.tyres)]
        self._moved = {body: true.displacement(body) for body in bodies}
        if len(footing.simulated.motion.tracks) == 1 and not any(r.is_towed for r in footing.rides):
            nudger = Nudger(true.states(0), self._measures, list(self._moved), footing.held)
            self._nudger = yield from nudger.survey()
        return self

    def changes(self, enlargements: Sequence[Enlargement]) -> Generator[None, None, Array]:
        """As `Footing.seen_from_car` gives them."""
        footing, frames = self._footing, self._frames
        shown = {each.ride.body: each.displacement(frames) for each in enlargements}
        sinks = np.zeros((len(footing.tyres), len(frames)))
        for each in enlargements:
            sinks[list(map(footing.tyres.index, each.ride.tyres))] = each.sinks(frames).T
        yield
        found, left = np.empty((len(footing.centres), len(frames), 7)), np.arange(len(frames))
        if self._nudger:
            wanted = self._measures(self._moved | shown, slice(None))
            wanted[: len(sinks)] = self._heights(self._moved.__getitem__, slice(None)) - sinks
            posed, is_there = yield from self._nudger.reach(wanted)
            found, left = (yield from footing.seen_from_car(posed, frames)), left[~is_there]
        for rows in blocks(left) if len(left) else ():
            posed = yield from self._posed(rows, shown, sinks[:, rows])
            found[:, rows] = yield from footing.seen_from_car(posed, frames[rows])
        return found

    def _measures(self, moved: Mapping[str, Array], rows: Rows) -> list[Array]:
        """With the joints that are held, these decide a plain car's pose."""
        columns = list(self._heights(moved.__getitem__, rows))
        for body in self._chassis:
            D = moved[body]
            turn = product(D[:, :3, :3], self._moved[body][rows, :3, :3].swapaxes(1, 2))
            columns += [0.5 * (turn[:, i - 1, i - 2] - turn[:, i - 2, i - 1]) for i in range(3)]
            columns += [*(*self._footing.centres[body], 1.0) @ D.transpose(1, 2, 0)[:3]]
        return columns

    def _posed(
        self, rows: np.ndarray, shown: dict[str, Array], sinks: Array
    ) -> Generator[None, None, Sample]:
        """A pose at a time, and as near as the linkage lets it come."""
        footing, shown = self._footing, {body: D[rows] for body, D in shown.items()}
        simulated, tyres, centres = footing.simulated, footing.tyres, footing.centres
        true = simulated.sample(self._frames[rows])
        targets: list[Target] = [CoordinateTarget(name, None, FIRM) for name in footing.held]
        firm = [true.coordinate(name)[:, None] for name in footing.held]
        for ride in footing.rides:
            body, D = ride.body, shown[ride.body]
            if ride.is_towed:  # it is held at its axles, and gives way to its hitch
                targets += [PointTarget(body, each.point, sqrt(FIRM)) for each in ride.tyres]
                firm += [D[:, :3, :3] @ each.point + D[:, :3, 3] for each in ride.tyres]
                continue
            targets += [PointTarget(body, centres[body], FIRM), TurnTarget(body, FIRM)]
            firm += [D[:, :3, :3] @ centres[body] + D[:, :3, 3], matrix_quaternion(D[:, :3, :3])]
        poser = simulated.poser((*targets, *(PointTarget(each.body, each.point) for each in tyres)))

        aims, ups = [], []
        for tyre, normals, sink in zip(tyres, self._normals, sinks, strict=True):
            centre, D_true = true.position(tyre.body, tyre.point), true.displacement(tyre.chassis)
            D, normal = shown.get(tyre.chassis, D_true), normals[rows]
            C = D @ inverse(D_true)
            carried = np.einsum("nij,nj->ni", C[:, :3, :3], centre) + C[:, :3, 3]
            up = D[:, :3, :3] @ chassis_axes(simulated.mechanism, tyre)[:, 2]
            # The way that the wheel moves, for each metre of height. On its side, a car has none.
            slant = np.sum(up * normal, axis=1, keepdims=True)
            ups.append(up * slant / np.maximum(slant * slant, 0.25))
            rise = np.sum((centre - carried) * normal, axis=1) - sink
            aims.append(carried + ups[-1] * rise[:, None])
        wanted, found = self._heights(true.displacement, rows) - sinks, true
        # A wheel on links does not move straight up, so its aim moves until its height is right.
        for _ in range(MOST_ROUNDS):
            yield
            found = poser.follow(np.hstack([*firm, *aims]), found)
            errors = np.clip(wanted - self._heights(found.displacement, rows), -0.05, 0.05)
            if np.abs(errors).max() < HEIGHT_ERROR:
                break
            reached = (found.position(each.body, each.point) for each in tyres)
            aims = [p + up * e[:, None] for p, up, e in zip(reached, ups, errors, strict=True)]
        return found

    def _heights(self, moved: Callable[[str], Array], rows: Rows) -> Array:
        """Of each tyre's lowest point along its road's normal, but for a constant."""
        found = []
        for tyre, normals, tread in zip(
            self._footing.tyres, self._normals, self._footing.treads, strict=True
        ):
            D, normal = moved(tyre.body).transpose(1, 2, 0)[:3], normals[rows].T
            sine = np.sum(unit(tyre.axis) @ D[:, :3] * normal, axis=0)
            centre = np.sum((*tyre.point, 1.0) @ D * normal, axis=0)
            # It is smooth as it changes shoulder.
            centre -= 0.5 * tread * tyre.width * np.sqrt(sine * sine + 1e-4)
            found.append(centre + tyre.upright_loss(np.sqrt(np.maximum(1.0 - sine * sine, 0.0))))
        return np.array(found)
