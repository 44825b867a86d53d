"""Keep Joints Closed: what is enlarged in a loop becomes an aim, and the rest of the loop follows.

A joint outside every loop can take any value without opening one, so it keeps the plain formula.
Flexible solids are bent after that, and take their neighbours along.
"""

from collections.abc import Callable, Generator, Hashable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ..analysis.posing import Posed, Poser
from ..analysis.simulation import solving_in_background
from ..compiler.background import in_background
from ..errors import listed
from ..multibody.coordinates import COORDINATES
from ..results import readings
from ..results.sampling import Sample, States
from ..spatial.poses import Array, PoseFunction, ValueFunction, inverse, remembered, world
from ..spatial.values import GROUND
from . import aims
from .aims import FIRM, LOOSE, NORMAL, PoseAim
from .corrections import Corrections, FrameNode
from .entries import Entry
from .flexing import Flexure
from .grid import frame_ranges
from .reach import reach_note, within_reach
from .reseating import reseated
from .simulated import Simulated
from .tree import InboardLink, bodies_in_loops, path_to_ground
from .world_reach import eased_factors, part_way, stages

# Scaling the components of these one by one would take them apart even outside a loop.
INTERLOCKED = {"screw", "universal"}
MET = 2e-3  # an aim is met if it misses by less than this share of how far it is from the truth


class Closed(NamedTuple):
    nodes: dict[Hashable, FrameNode]  # to stand in for those of the tied bodies
    notes: list[str]  # of what could not be done
    ahead: Callable[[Array], Iterator[None]] | None = None  # the nodes' slow work, in slices


class Loops:
    """One mechanism's loops. `plain` holds the corrections of the plain formula, under `keys`."""

    def __init__(
        self,
        simulated: Simulated,
        links: Mapping[str, InboardLink],
        entries: Mapping[str, Entry],
        keys: Mapping[str, Hashable],
        plain: Corrections,
        flexures: Mapping[str, Flexure],
    ) -> None:
        self.simulated, self.links, self.entries = simulated, links, entries
        self.keys, self.plain, self.flexures = keys, plain, flexures
        self.animated = {body.name for body in simulated.mechanism.bodies if body.path}
        self.tied = bodies_in_loops(simulated.mechanism, links) | {
            body
            for body, entry in entries.items()
            if (joint := links[body].joint) and joint.type in INTERLOCKED and not entry.absolute
        }

    def inputs(self) -> object:
        """All that decides the result, beside the motion: equal inputs give an equal one."""
        aimed = [body for body in self.tied if self._is_aimed_in_world(body)]
        aimed += self._bent_along()
        ends = [self.keys.get(each) for body in aimed for each in (body, self.links[body].parent)]
        return self.links, self.entries, self.flexures, [self.plain.lineage(key) for key in ends]

    def trace_ahead(self) -> Generator[None, None, None]:
        """Bends one pose in the background, so that `closed` has no code left to trace for that."""
        simulated, nothing = self.simulated, np.zeros((1, 0))
        start = simulated.motion.at(np.zeros(1))

        def bend() -> None:
            posed = simulated.poser(()).follow(nothing, start)
            for body, flexure in self.flexures.items():
                shapes = {body: posed.modal(body) + MET * np.ptp(flexure.solid.mesh.vertices)}
                bent = reseated(posed.states_of(body), shapes, {body}, ())
                for reading in (readings.poses, readings.separations):
                    bent.read(reading)

        yield from solving_in_background(simulated.mechanism, bend)
        yield

    def closed(self) -> Closed:
        is_disturbed = any(map(self._disturbs, self.tied))
        if not (is_disturbed or self.flexures):
            return Closed({}, [])
        posed, notes = self._posed() if is_disturbed else (self._unposed, [])
        posed = remembered(partial(self._bent, posed)) if self.flexures else posed

        def shift(body: str) -> PoseFunction:
            """The correction of `body`, if the untied bodies stayed true."""
            if body == GROUND:
                return world
            true, in_units = self.simulated.displacement(body), self.simulated.in_units
            return lambda frames: in_units(posed(frames).displacement(body)) @ inverse(true(frames))

        def change(body: str) -> PoseFunction:
            own, parents = shift(body), shift(self.links[body].parent)
            return lambda frames: inverse(parents(frames)) @ own(frames)

        nodes = {self.keys[b]: self._after_plain(b, change(b)) for b in self._bent_along()} | {
            self.keys[body]: FrameNode(body, self.keys.get(self.links[body].parent), change(body))
            for body in (self.tied if is_disturbed else ())
        }
        ahead = partial(self._bend_ahead, posed) if self.flexures else None
        return Closed(nodes, notes + self._openings(posed), ahead)

    def _bend_ahead(self, posed: Callable[[Array], Sample], frames: Array) -> Iterator[None]:
        for body in self.flexures:
            yield from in_background(partial(posed(frames).displacement, body))

    def _posed(self) -> tuple[Callable[[Array], Sample], list[str]]:
        poser = self.simulated.poser(tuple(aim.target for aim in self._aims({})))
        lowered, notes = self._within_reach_in_world(poser)
        wanted, eased = within_reach(self.simulated, poser, self._aims(lowered))
        on_the_way = self._on_the_way(lowered)

        @remembered
        def posed(frames: Array) -> Posed:
            start = self.simulated.sample(frames)
            for stage in on_the_way:
                start = poser.follow(np.hstack([aim.wanted(frames) for aim in stage]), start)
            return poser.follow(np.hstack([aim.wanted(frames) for aim in wanted]), start)

        return posed, notes + eased + self._conflicts(wanted, posed(self.simulated.whole_frames))

    def _unposed(self, frames: Array) -> Sample:
        nothing = np.zeros((len(frames), 0))
        return self.simulated.poser(()).follow(nothing, self.simulated.sample(frames))

    def _bent_along(self) -> list[str]:
        """The bodies that move against their parents as the solids bend."""
        if not self.flexures:
            return []
        near = {
            b for b, link in self.links.items() if not {b, link.parent}.isdisjoint(self.flexures)
        }
        return sorted(near | bodies_in_loops(self.simulated.mechanism, self.links))

    def _bent(self, posed: Callable[[Array], Sample], frames: Array) -> Sample:
        movers = set(self._bent_along())
        held = {each for body in movers for each in path_to_ground(self.links, body)} - movers
        # Now, since a factor may call Blender, which `bend` may not in the background.
        shapes = {body: flexure.shown(frames) for body, flexure in self.flexures.items()}

        def bend(start: States) -> States:
            own = {body: q for body, q in shapes.items() if body in start.builder.solids}
            return reseated(start, own, movers, held) if own else start

        return posed(frames).changed(bend)

    def _after_plain(self, body: str, bend: PoseFunction) -> FrameNode:
        """A solid bends beyond its inboard joint, and a neighbour's joint is beyond the solid."""
        node = self.plain.lineage(self.keys[body])[0]
        steps = [bend, node.change or world][:: -1 if body in self.flexures else 1]
        return FrameNode(node.name, node.carrier, lambda at: steps[0](at) @ steps[1](at))

    def _openings(self, posed: Callable[[Array], Sample]) -> list[str]:
        notes = []
        for body, flexure in self.flexures.items():
            sample = posed(self.simulated.whole_frames)
            joints = (j.name for j in self.simulated.mechanism.joints if body in (j.a, j.b))
            seen = MET * np.ptp(flexure.solid.mesh.vertices, axis=0).max()
            if apart := [name for name in joints if sample.gap(name).max() > seen]:
                notes.append(
                    f"{body!r} is bent too far for {listed(apart)} to stay closed. Lower its"
                    " Deformation, or give its modes equal factors"
                )
        return notes

    def _within_reach_in_world(self, poser: Poser) -> tuple[dict[str, ValueFunction], list[str]]:
        """Factors in place of those that would take a body aimed in the world out of reach."""

        def trial(body: str, frames: Array, factors: Array) -> Array:
            asked = self._aims(lowered | {body: lambda _: factors})
            values = np.hstack([aim.wanted(frames) for aim in asked])
            posed = poser.follow(values, self.simulated.sample(frames))
            true = self.simulated.displacement(body)(frames)
            return self.simulated.in_units(posed.displacement(body)) @ inverse(true)

        lowered: dict[str, ValueFunction] = {}
        notes = []
        points = [joint.point for joint in self.simulated.mechanism.joints]
        size = float(np.linalg.norm(np.ptp(points, axis=0))) / self.simulated.unit or 1.0
        for body, entry in self._enlarged_in_world().items():
            factors, beyond = eased_factors(entry, size, partial(trial, body))
            if len(beyond):
                lowered[body] = factors
                notes.append(reach_note(body, beyond))
        return lowered, notes

    def _on_the_way(self, lowered: Mapping[str, ValueFunction]) -> list[list[PoseAim]]:
        """Aims to pass through first. A pose counts no turns, but gears and screws do."""
        mechanism, entries = self.simulated.mechanism, self._enlarged_in_world()
        ties = mechanism.couplers or mechanism.chains
        if not (ties or any(joint.type == "screw" for joint in mechanism.joints)):
            return []
        factors = {body: lowered.get(body, entry.factors) for body, entry in entries.items()}
        count = max((stages(entries[body], each) for body, each in factors.items()), default=1)
        return [
            self._aims({body: part_way(each, stage / count) for body, each in factors.items()})
            for stage in range(1, count)
        ]

    def _enlarged_in_world(self) -> dict[str, Entry]:
        aimed = filter(self._is_aimed_in_world, sorted(self.tied & self.entries.keys()))
        return {body: self.entries[body] for body in aimed if self.entries[body].changed.any()}

    def _is_aimed_in_world(self, body: str) -> bool:
        return self.links[body].joint is None or (
            body in self.entries and self.entries[body].absolute
        )

    def _disturbs(self, body: str) -> bool:
        entry, link = self.entries.get(body), self.links[body]
        if self._is_aimed_in_world(body):
            return any(self.plain.changes(self.keys.get(each)) for each in (body, link.parent))
        return entry is not None and bool(entry.changed.any())

    def _aims(self, lowered: Mapping[str, ValueFunction]) -> list[PoseAim]:
        found: list[PoseAim] = []
        supports: dict[str, None] = {}
        for body in sorted(self.tied):
            entry, joint = self.entries.get(body), self.links[body].joint
            if self._is_aimed_in_world(body):
                untied = [b for b in path_to_ground(self.links, body) if b not in self.tied]
                found += self._world_aims(body, untied[0] if untied else GROUND, lowered.get(body))
                supports |= dict.fromkeys(untied)
            elif entry and joint:
                found += aims.coordinate_aims(self.simulated, body, joint, entry)
        for body in supports:
            found += self._held(body)
        return found + self._held_drives(found)

    def _world_aims(self, body: str, support: str, factors: ValueFunction | None) -> list[PoseAim]:
        """`support` is the nearest body inboard that keeps the plain formula."""
        entry = self.entries.get(body)

        def change(frames: Array) -> Array:
            carried = self.plain.at(self.keys.get(support), frames)
            plain = inverse(carried) @ self.plain.at(self.keys[body], frames)
            if not (entry and factors):
                return plain
            instead = entry.departure.change(frames, factors(frames))
            return plain @ inverse(entry.change(frames)) @ instead

        if entry is None or body in self.animated:
            weights = (FIRM, FIRM) if body in self.animated else (LOOSE, LOOSE)
            return aims.world_aims(self.simulated, body, self._own_frame(body), change, weights)
        shifts, turns = entry.changed[:3].any(), entry.changed[3:].any()
        weights = LOOSE if turns and not shifts else NORMAL, NORMAL if turns else LOOSE
        return aims.world_aims(self.simulated, body, entry.departure.X_Wc, change, weights)

    def _held(self, body: str) -> list[PoseAim]:
        if joint := self.links[body].joint:
            names = COORDINATES[joint.type]
            return [aims.held_coordinate(self.simulated, body, joint, each, FIRM) for each in names]
        return aims.world_aims(self.simulated, body, self._own_frame(body), world, (FIRM, FIRM))

    def _own_frame(self, body: str) -> PoseFunction:
        return self.simulated.inboard_frames(body, InboardLink(GROUND, None))[0]

    def _held_drives(self, found: list[PoseAim]) -> list[PoseAim]:
        """So that enlarging a wishbone does not move the steering rack."""
        taken = {replace(aim.target, weight=LOOSE) for aim in found}
        held = [
            aims.held_coordinate(self.simulated, joint.b, joint, coordinate.name)
            for joint in self.simulated.mechanism.joints
            for coordinate in joint.coordinates
            if coordinate.drive
        ]
        return [aim for aim in held if aim.target not in taken]

    def _conflicts(self, asked: list[PoseAim], posed: Posed) -> list[str]:
        frames = self.simulated.whole_frames
        missed = {}
        for aim, misses in zip(asked, posed.misses.T, strict=True):
            away = np.linalg.norm(aim.wanted(frames) - aim.true(frames), axis=1).max()
            if aim.target.weight == NORMAL and (bad := misses > MET * away + 1e-6).any():
                missed[aim.body] = frames[bad]
        if not missed:
            return []
        return [
            f"The linkage cannot meet the factors of {listed(missed)} at "
            f"{frame_ranges(np.concatenate(list(missed.values())))}, so it comes as near as it "
            "can. Enlarge one link of each loop, and the others will follow"
        ]
