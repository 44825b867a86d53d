"""Works out how every part is corrected, without changing the scene."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ...solver.errors import listed
from ...solver.scaling.closing import Loops
from ...solver.scaling.corrections import Corrections, FrameNode
from ...solver.scaling.entries import Entry, node, tree_nodes
from ...solver.scaling.flexing import Flexure
from ...solver.scaling.simulated import Simulated
from ...solver.scaling.tree import InboardLink
from ...solver.spatial.poses import Array, ValueFunction
from ..host.parts import Part
from ..host.slices import Slices
from ..keys.shot import Aheads
from ..rig.elements.body import is_always_simulated
from . import bending, reading, solids, suspension
from .baselines import work_ahead
from .curves import settings_of
from .study import Study


@dataclass(frozen=True)
class Plan:
    entries: dict[Part, Entry]
    corrections: Corrections
    strength: ValueFunction
    notes: list[str]
    car_factors: list[Array]  # each factor of a Suspension entry, through the shot
    flexures: dict[Part, Flexure]
    aheads: Aheads

    def leaves_its_keys(self, part: Part) -> bool:
        """With factors of 1, a listed part needs keys only to part from a scaled parent."""
        entry, changes = self.entries[part], self.corrections.changes
        parted = entry.absolute and (changes(part) or changes(part.parent))
        return bool(entry.changed.any() or parted)


@dataclass(frozen=True)
class _Tree:
    simulated: Simulated
    parts: Mapping[str, Part]
    links: dict[str, InboardLink]

    @property
    def keys(self) -> dict[str, Hashable]:
        """A body that was deleted after the bake still carries the bodies outboard of it."""
        return {name: self.parts.get(name) or (self.simulated, name) for name in self.links}

    def named(self, entries: Mapping[Part, Any]) -> dict[str, Any]:
        return {name: entries[part] for name, part in self.parts.items() if part in entries}


def plan(study: Study, parts: list[Part], followers: Iterable[Part] = ()) -> Slices[Plan]:
    """`followers` are further parts whose corrections are wanted."""
    keep_closed = study.scene.trunnion_scaling.keep_joints_closed
    waiting = [part for part in parts if awaits_bake(study, part)]
    notes = [f"Bake, to see {listed(part.name for part in waiting)} scaled"] if waiting else []
    parts = [part for part in parts if part not in waiting]
    cars = [part for part in parts if settings_of(part).type == "SUSPENSION"]
    for part in cars:
        suspension.check_is_simulated(study, part)
        parts.remove(part)
    strength = reading.read_strength(study)
    trees = [
        _Tree(simulated, baked.rig.bodies, reading.links_of(baked, set(parts)))
        for baked, simulated in study.mechanisms
    ]
    bodies = {part: tree.links[name] for tree in trees for name, part in tree.parts.items()}
    links = {part: link for part, link in bodies.items() if part in study.bodies}
    needed = [each for part in parts for each in reading.frames_used(part)]
    study.want(each for part in parts if part not in links for each in (part, part.parent) if each)
    entries = {}
    for part in parts:
        yield from work_ahead(study, part)
        entries[part] = reading.read_entry(study, part, links.get(part), strength)
        yield

    by_nodes = []
    for beam in bending.bendings(study, {part: settings_of(part) for part in parts}, strength):
        if keep_closed and not beam.reference:
            entries |= bending.joint_entries(study, beam, links, entries)
        else:
            by_nodes.append(beam)
    nodes = _parented_nodes(study, [*needed, *bodies, *followers], entries)
    for tree in trees:
        nodes = tree_nodes(tree.links, tree.named(entries), tree.keys) | nodes
    plain = Corrections(nodes)
    enlarged = solids.enlarged(study, [*parts, *cars], strength)
    flexures = {part: each.flexure for part, each in enlarged.items()}
    modal = {part: flexures[part] for part, each in enlarged.items() if not each.is_nodal}
    aheads = {}
    for tree in trees if keep_closed else ():
        bent = tree.named(modal)
        loops = Loops(tree.simulated, tree.links, tree.named(entries), tree.keys, plain, bent)
        if bent:
            yield from study.keep_in_slices(("traced", tree.simulated), [*bent], loops.trace_ahead)
        closed = study.keep(("loops", tree.simulated), loops.inputs(), loops.closed)
        nodes |= closed.nodes
        notes += closed.notes
        if closed.ahead:
            aheads[tree.simulated.displacements] = closed.ahead
        yield
    for beam in by_nodes:
        nodal = bending.nodal_entries(study, beam, links)
        nodes |= bending.nodal_nodes(study, beam, links, nodal, nodes)
        entries |= nodal
    for part in (each for each in flexures if each not in modal):
        nodes = solids.with_nodal(study, part, flexures[part], nodes)
    car_factors = []
    for tree in trees:
        if own := {name: part for name, part in tree.parts.items() if part in cars}:
            found = yield from suspension.exaggerated(
                study, tree.simulated, own, list(tree.links), strength
            )
            nodes |= suspension.with_changes(nodes, tree.keys, found)
            notes += found.notes
            car_factors += found.factors
    return Plan(entries, Corrections(nodes), strength, notes, car_factors, flexures, aheads)


def awaits_bake(study: Study, part: Part) -> bool:
    simulated = is_always_simulated(part)
    return simulated and part not in study.bodies


def _parented_nodes(
    study: Study, parts: Iterable[Part], entries: Mapping[Part, Entry]
) -> dict[Hashable, FrameNode]:
    """What is not simulated hangs on its parent object or bone."""
    nodes: dict[Hashable, FrameNode] = {}
    for part in parts:
        for each in part.lineage():
            if each in nodes or each in study.bodies:
                break
            nodes[each] = node(each.name, each.parent, entries.get(each))
    return nodes
