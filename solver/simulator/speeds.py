"""The speeds that a mechanism starts with."""

import numpy as np

from ..errors import listed
from ..mechanism.topology import holders_first
from ..multibody.coordinates import CoordinateName
from ..results import readings
from ..runtime import refresh, start_moving
from ..runtime.ranking import STRONG
from .faults import drive_fault
from .linkage import Linkage, free_directions

NO_SAY = 1e-5  # a given speed has no say in a motion that changes it less than this
LITTLE_SAY = 1e-3  # likewise, a way of moving in a body's speed
HARDLY_BENDS = 0.03  # and in the speed of a mode
MOST_WHIP = 10.0  # times the fastest speed: stopping a body must not fling others faster


class StartingSpeeds:
    """Joints and drives come first, then the modes of solids, and then the speeds that are given.
    After those, each body that can be at rest is, and the others have the least kinetic energy.

    `aimed` names the coordinates that the first target rows stand for.
    """

    def __init__(self, linkage: Linkage, aimed: list[CoordinateName]) -> None:
        self._linkage = linkage
        builder = linkage.builder
        self._joints = {
            index: (name[0], speed / builder.unit(name))
            for index, name in enumerate(aimed)
            if name in builder.coordinates
            if (speed := builder.coordinates[name].speed) is not None
        }
        self._bodies = {
            (index, part): (body.name, np.array(given) * scale)
            for index, body in enumerate(builder.mechanism.bodies)
            for part, (given, scale) in enumerate(
                [(body.angular_velocity, 1.0), (body.velocity, 1.0 / builder.size)]
            )
            if given is not None and not body.path
        }
        self.are_given = bool(self._joints or self._bodies)

    def choose_branch(self) -> None:
        """In a singular configuration: one that the given speeds and the drives fit."""
        linkage, work = self._linkage, self._linkage.work
        work.call(refresh)
        drives = slice(work.closures, work.drives_end)
        rows, wanted, _ = self._given(self._twists() if self._bodies else None)
        rows = np.vstack([rows, work.jacobian[drives]])
        wanted = np.concatenate([wanted, work.velocity_residual[drives]])
        if not wanted.any():
            linkage.choose_branch()
            return

        def misfit() -> float:
            free = linkage.along_loops(rows)
            # A branch on which a driven joint hardly moves does not fit it.
            speeds = _nearest(free, wanted, np.eye(free.shape[1]), 0.1)[0]
            return float(np.linalg.norm(free @ speeds - wanted) / np.linalg.norm(wanted)) * 0.1

        linkage.choose_branch(misfit, np.linalg.lstsq(rows, wanted, rcond=None)[0])

    def apply(self) -> list[str]:
        """Sets them, and returns what the user should know."""
        work, notes = self._linkage.work, []
        if self.are_given or self._linkage.builder.animated:
            notes = self._fit()
        elif work.drives_end > work.closures:
            work.call(start_moving)
            speeds = work.point[self._linkage.layout.speeds :]
            if work.chosen_count < len(speeds) and speeds.any():
                speeds[:] = 0.0
                self._fit()
        if work.drives_end > work.closures:
            self._check_drives()
        return notes

    def _fit(self) -> list[str]:
        linkage, work = self._linkage, self._linkage.work
        if linkage.has_equations:
            work.call(refresh)
        chosen = work.chosen[: work.chosen_count]
        every_way, first = np.eye(len(work.units)), linkage.layout.speeds
        # What an animated body carries starts at rest on it, and not at rest in the world.
        paths = [
            row
            for row in chosen
            if row < work.closures
            or row >= work.targets_end
            or linkage.program.owners[row].kind == "paths"
        ]
        carried = _meeting(work.jacobian[paths], work.velocity_residual[paths])[0]
        speeds, ways = _meeting(work.jacobian[chosen], work.velocity_residual[chosen])
        for body, model in linkage.builder.solids.items():
            modal = every_way[np.arange(len(work.point))[linkage.modal_speeds(body)] - first]
            wanted = model.solid.starting[1] / model.units
            change, ways = _nearest(modal, wanted - modal @ speeds, ways, HARDLY_BENDS)
            speeds = speeds + change
        twists = self._twists()
        rows, wanted, names = self._given(twists)
        change, ways = _nearest(rows, wanted - rows @ speeds, ways, NO_SAY)
        speeds = speeds + change
        if len(ways) and np.any(speeds != carried):
            speeds, ways = self._at_rest(speeds, carried, ways, twists)
        if len(ways):
            mass = mass_along(linkage, np.diag(work.units))
            speeds += np.linalg.solve(ways @ mass @ ways.T, ways @ mass @ (carried - speeds)) @ ways
        work.point[linkage.layout.speeds :] = speeds * work.units
        misses = np.abs(rows @ speeds - wanted)
        if misses.max(initial=0.0) <= 1e-3 * np.abs(wanted).max(initial=0.0) + 1e-9:
            return []
        changed = [names[row] for row in np.argsort(-misses) if misses[row] > 0.1 * misses.max()]
        return [f"The starting speed of {listed(changed)} was changed to fit the joints and drives"]

    def _at_rest(
        self, speeds: np.ndarray, carried: np.ndarray, ways: np.ndarray, twists: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Stops one body after another, with the `ways` that are left. Returns those too."""
        builder = self._linkage.builder
        own = {body for body, _ in self._bodies}
        scales = np.array([[1.0], [1.0 / builder.size]])
        fastest = np.abs(speeds - carried).max()
        used = np.zeros((0, len(ways)))
        for body in (builder.body_index[name] for name in holders_first(builder.mechanism)):
            if body in own or len(used) == len(ways):
                continue
            rows = (twists[:, body] * scales).reshape(-1, 6).T
            reduced = rows @ ways.T
            left, pivots, right = np.linalg.svd(reduced - reduced @ used.T @ used, False)
            rank, wanted = int(np.sum(pivots > LITTLE_SAY)), rows @ (carried - speeds)
            change = (wanted @ left[:, :rank] / pivots[:rank]) @ right[:rank] @ ways
            stops = np.abs(rows @ change - wanted).max() <= 1e-6 * fastest
            if stops and np.abs(change).max() <= MOST_WHIP * fastest:
                speeds, used = speeds + change, np.vstack([used, right[:rank]])
        return speeds, free_directions(used) @ ways if len(used) else ways

    def _twists(self) -> np.ndarray:
        return self._linkage.read(readings.velocities, np.diag(self._linkage.work.units))

    def _given(self, twists: np.ndarray | None) -> tuple[np.ndarray, np.ndarray, list[str]]:
        work, size = self._linkage.work, self._linkage.builder.size
        rows = [work.jacobian[work.drives_end + index] for index in self._joints]
        names = [name for name, _ in self._joints.values()]
        wanted = [speed for _, speed in self._joints.values()]
        for (body, part), (name, given) in self._bodies.items():
            assert twists is not None
            rows += list(twists[:, body, part].T / (size if part else 1.0))
            names += [name] * 3
            wanted += list(given)
        return np.array(rows).reshape(len(rows), len(work.units)), np.array(wanted), names

    def _check_drives(self) -> None:
        """A drive that depends on the other rows must agree with them."""
        work = self._linkage.work
        work.call(refresh)
        drives = slice(work.closures, work.drives_end)
        slips = np.abs(work.velocity_residual[drives]) * (work.standing[drives] != STRONG)
        fastest = np.abs(work.point[self._linkage.layout.speeds :] / work.units).max(initial=0.0)
        # An animated body that is keyed beside its joint is caught when the gap has grown.
        exact = [owner.kind == "drives" for owner in self._linkage.program.owners[drives]]
        if (slips * exact).max() > 10.0 * work.clearance * fastest + 1e-9:
            work.culprit = work.closures + int((slips * exact).argmax())
            raise drive_fault(self._linkage, "at the start")


def mass_along(linkage: Linkage, ways: np.ndarray) -> np.ndarray:
    """The mass matrix for the motions whose speeds are the rows of `ways`, if nothing is bent."""
    model = linkage.builder.model
    twists, turns = linkage.read(readings.velocities, ways), linkage.read(readings.poses)[:, :3]
    spins, momenta = [], []
    for index, centre in enumerate(model.bodies):
        inertia = model.links[centre.link].inertia
        assert inertia is not None
        R_WL = turns[index] @ centre.R_LF.T
        spins.append(twists[:, index, 0] @ R_WL @ inertia.I_L @ R_WL.T)
        momenta.append(twists[:, index, 1] * inertia.mass)
    weighted = np.stack([spins, momenta], axis=2).swapaxes(0, 1)
    mass = weighted.reshape(len(twists), -1) @ twists.reshape(len(twists), -1).T
    for link in model.links:
        if link.modal:
            modal = ways[:, link.speed : link.speed + link.speed_count]
            mass += (modal * link.modal.masses) @ modal.T
    return np.asarray(mass)


def _meeting(rows: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As `_nearest`, for independent rows. On a busy computer a large SVD waits on its threads."""
    Q, R = np.linalg.qr(rows.T, "complete")
    count = len(rows)
    return Q[:, :count] @ np.linalg.solve(R[:count].T, wanted), Q[:, count:].T


def _nearest(
    rows: np.ndarray, wanted: np.ndarray, ways: np.ndarray, cutoff: float
) -> tuple[np.ndarray, np.ndarray]:
    """The least motion among the orthonormal `ways` that best gives what is wanted.

    Also the ways that are left, which change nothing.
    """
    reduced = rows @ ways.T
    left, pivots, right = np.linalg.svd(reduced, full_matrices=len(rows) < len(ways))
    rank = int(np.sum(pivots > cutoff))
    amounts = (wanted @ left[:, :rank]) / pivots[:rank]
    return amounts @ right[:rank] @ ways, right[rank:] @ ways
