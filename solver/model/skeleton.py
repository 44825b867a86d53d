"""Lays a spanning tree out as links, and finds where things are on them."""

from collections import defaultdict

import numpy as np

from ..dynamics.joints import CHAINS
from ..dynamics.kinematics import (
    IDENTITY,
    NOTHING,
    POSITION_COUNTS,
    SPEED_COUNTS,
    WORLD,
    Inertia,
    Modal,
    PatchShapes,
    Site,
    TreeLink,
)
from ..dynamics.model import Column, CoordinateKey
from ..dynamics.stations import Stations
from ..elements.solid import flexing
from ..mechanism.description import Mechanism
from ..mechanism.topology import Branch, Tree
from ..multibody.bodies import Body
from ..multibody.coordinates import LENGTH_COORDINATES, CoordinateName
from ..multibody.joints import Joint, full_name, joint_frames
from ..spatial.frames import frame, inverse, snapped
from ..spatial.values import GROUND, Vector
from .solids import SolidModel

# A particle or a massless link gets this share of an ordinary inertia. That is as small as its
# rounding error is large, and keeps every pivot of the mass matrix above zero.
GHOST = 1e-8


def size_of(mechanism: Mechanism) -> float:
    """The diameter of a ball that holds the joints and the bodies' mass."""
    points = [body.com for body in mechanism.bodies] + [each.point for each in mechanism.joints]
    points += [joint.point2 for joint in mechanism.joints if joint.point2]
    points += [point for joint in mechanism.joints for point in joint.curve]
    spread = np.linalg.norm(points - np.mean(points, axis=0), axis=1).max()
    gyrations = [
        (abs(sum(body.inertia[i][i] for i in range(3))) / (2.0 * body.mass)) ** 0.5
        for body in mechanism.bodies
        if body.mass > 0
    ]
    size = 2.0 * max([spread, *gyrations])
    return float(size) if size > 1e-12 * np.abs(points).max() else 1.0


class Skeleton:
    def __init__(self, mechanism: Mechanism, tree: Tree) -> None:
        self.mechanism, self.tree, self.size = mechanism, tree, size_of(mechanism)
        own = {joint.name for joint in mechanism.joints}
        virtual = [each.joint for each in tree.branches if each.joint.name not in own]
        self.joints = (*mechanism.joints, *virtual)
        self._by_name = {joint.name: joint for joint in self.joints}
        self.joint_index = {joint.name: index for index, joint in enumerate(self.joints)}
        self.body_index = {body.name: index for index, body in enumerate(mechanism.bodies)}
        self.links: list[TreeLink] = []
        self.joint_links: dict[str, dict[str, int]] = {}
        self.chains: dict[
            str, list[TreeLink]
        ] = {}  # by body: the links of the joint that carries it
        self.ghosts: dict[str, float] = {}  # by body: the inertia that it was given for lack of one
        self.positions: list[Column] = []
        self.speeds: list[Column] = []
        self.frames = {joint.name: joint_frames(joint) for joint in self.joints}
        self._link_of = {GROUND: WORLD}
        self._X_LW = {GROUND: np.eye(4)}  # by body: from the rest pose's world to its link
        extent = self.size + max(abs(x) for body in mechanism.bodies for x in body.com)
        self._scales = np.array([1.0, 1.0, 1.0, extent])  # of a pose's columns
        masses = [body.mass for body in mechanism.bodies if body.mass > 0] or [1.0]
        self.typical_mass = float(np.sqrt(min(masses) * max(masses)))
        self.solids = {
            body: SolidModel(each, self.size) for body, each in flexing(mechanism).items()
        }
        self.modal_links: dict[str, int] = {}
        self.attached: dict[str, list[np.ndarray]] = defaultdict(list)  # the points of sites
        self._patches: dict[str, list[tuple[int, np.ndarray]]] = {}  # links, and their X_LW
        for branch in tree.branches:
            self._add(branch)
            if branch.body in self.solids:
                self._add_solid(branch.body)

    def name(self, joint: str, coordinate: str | None = None) -> CoordinateName:
        return full_name(self._by_name, joint, coordinate)

    def key(self, name: CoordinateName) -> CoordinateKey:
        return self.joint_index[name[0]], name[1]

    def unit(self, name: CoordinateName) -> float:
        return self.size if name[1] in LENGTH_COORDINATES else 1.0

    def site(self, body: str, X_WF: np.ndarray) -> Site:
        """Where something is attached. On a flexible solid, it moves with the surface there."""
        self.attached[body].append(X_WF[:3, 3])
        if not self._patches.get(body):
            return self.rigid_site(body, X_WF)
        nearest = min(
            self._patches[body], key=lambda each: np.linalg.norm(each[1][:3] @ X_WF[:, 3])
        )
        return self._site(*nearest, X_WF)

    def rigid_site(self, body: str, X_WF: np.ndarray) -> Site:
        """One that moves with the body as a whole."""
        return self._site(self._link_of[body], self._X_LW[body], X_WF)

    def stations(self, body: str, core: Vector) -> Stations | None:
        return (
            self.solids[body].stations(self.modal_links[body], core)
            if body in self.solids
            else None
        )

    def _site(self, link: int, X_LW: np.ndarray, X_WF: np.ndarray) -> Site:
        X_LF = snapped(X_LW @ X_WF, self._scales)
        return Site(link, X_LF[:3, :3], X_LF[:3, 3])

    def point(self, body: str, point: Vector) -> Site:
        """A site whose axes do not matter."""
        site = self.site(body, frame(IDENTITY, point))
        return Site(site.link, IDENTITY, site.p_LF)

    def _add(self, branch: Branch) -> None:
        joint, body = branch.joint, self.mechanism.bodies[self.body_index[branch.body]]
        sign = 1 if joint.b == branch.body else -1
        X_WM, X_WL = self.frames[joint.name][::sign]
        if joint.type in ("fixed", "spherical"):  # any axes will do, and the parent's cost least
            R_WP = self._X_LW[branch.parent][:3, :3].T
            X_WL = frame(X_WL[:3, :3] @ X_WM[:3, :3].T @ R_WP, X_WL[:3, 3])
            X_WM = frame(R_WP, X_WM[:3, 3])
        mount = self.rigid_site(branch.parent, X_WM)
        chain = CHAINS[joint.type][::sign]
        self._link_of[branch.body] = last = len(self.links) + len(chain) - 1
        self._X_LW[branch.body] = inverse(X_WL)
        self.joint_links[joint.name] = {}
        for kind, axis, coordinate in chain:
            index = len(self.links)
            inertia = self._inertia(body, joint) if index == last else None
            lead = joint.pitch / (2.0 * np.pi) if joint.type == "screw" else None
            places = (len(self.positions), len(self.speeds))
            self.links.append(
                TreeLink(
                    mount.link, kind, axis, sign, mount.R_LF, mount.p_LF, lead, *places, inertia
                )
            )
            if coordinate:
                self.joint_links[joint.name][coordinate] = index
            for columns, word, count in (
                (self.positions, "position", POSITION_COUNTS[kind]),
                (self.speeds, "speed", SPEED_COUNTS[kind]),
            ):
                own = (
                    [coordinate] if count == 1 else [f"turn_{each}" for each in "wxyz"[4 - count :]]
                )
                columns += [("joints", joint.name, each, word) for each in own]
            mount = Site(index, IDENTITY, NOTHING)
        self.chains[branch.body] = self.links[-len(chain) :]

    def _add_solid(self, body: str) -> None:
        model = self.solids[body]
        X_WS = model.solid.X_WS @ frame(IDENTITY, model.modes.centre)
        self.modal_links[body] = link = self._add_flexing(
            self.rigid_site(body, X_WS), model.modal()
        )
        for columns, word in ((self.positions, "position"), (self.speeds, "speed")):
            columns += [model.solid.column(index, word) for index in range(model.solid.count)]
        self._patches[body] = [
            (
                self._add_flexing(Site(link, IDENTITY, arm), shapes),
                inverse(X_WS @ frame(IDENTITY, arm)),
            )
            for arm, shapes in model.patches()
        ]

    def _add_flexing(self, mount: Site, what: Modal | PatchShapes) -> int:
        mounted = (0, 1, mount.R_LF, mount.p_LF, None)
        if isinstance(what, Modal):
            places = (len(self.positions), len(self.speeds))
            self.links.append(TreeLink(mount.link, "modes", *mounted, *places, None, modal=what))
        else:
            places = (self.links[mount.link].position, self.links[mount.link].speed)
            self.links.append(TreeLink(mount.link, "patch", *mounted, *places, None, patch=what))
        return len(self.links) - 1

    def _inertia(self, body: Body, joint: Joint) -> Inertia:
        centre = self.rigid_site(body.name, frame(IDENTITY, body.com))
        tensor = np.array(body.inertia, dtype=float)
        tensor = 0.5 * (tensor + tensor.T)
        ordinary = body.mass or self.typical_mass
        # An animated body's own inertia moves nothing, so it may as well be a safe one.
        share = 1.0 if body.path and body.path.release_time is None else GHOST
        least, _, most = np.linalg.eigvalsh(tensor).tolist()
        if least <= GHOST * most:
            arm = max(np.linalg.norm(np.subtract(body.com, joint.point)), 0.1 * self.size)
            scale = most or ordinary * arm**2
            tensor = tensor + (share * scale - min(least, 0.0)) * IDENTITY
            if share == GHOST:
                self.ghosts[body.name] = float(share * scale)
        I_L = centre.R_LF @ tensor @ centre.R_LF.T
        I_L[np.abs(I_L) < 1e-14 * np.abs(I_L).max()] = 0.0
        return Inertia(float(body.mass or share * ordinary), centre.p_LF, I_L)
