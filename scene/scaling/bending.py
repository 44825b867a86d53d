"""Enlarges the bending of flexible parts by their Deformation factor."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...solver.elements.beams import is_elastic
from ...solver.errors import TrunnionError
from ...solver.scaling.baselines import Baseline
from ...solver.scaling.corrections import FrameNode
from ...solver.scaling.departure import Angles, Departure
from ...solver.scaling.entries import Entry
from ...solver.scaling.tree import InboardLink
from ...solver.spatial.poses import Array, ValueFunction
from ..host.parts import Part
from ..rig.chains import beam_of
from . import reading
from .baselines import chosen_baseline
from .curves import settings_of
from .study import Study


@dataclass(frozen=True)
class Bending:
    listed: Part  # the segment whose entry holds the factor
    segments: list[Part]
    factor: ValueFunction
    reference: Part | None  # a chosen Reference Node


def bendings(study: Study, settings: Mapping[Part, Any], strength: ValueFunction) -> list[Bending]:
    """One for each flexible part that has a listed segment with a Deformation factor."""
    found: dict[Part, Bending] = {}
    for part, entry in settings.items():
        segments = beam_of(part)
        if not segments or segments[0] in found or not set(segments) <= set(study.bodies):
            continue
        factor = reading.read_factors(study, part, strength, "deformation")
        reference = Part(part.object, entry.reference_node) if entry.reference_node else None
        if reference and reference not in segments:
            raise TrunnionError(
                f"'{reference.bone}' is not a bone of the flexible part '{segments[0].name}'. "
                "Choose another Reference Node",
                (part.name,),
            )
        if (factor(study.frames) != 1.0).any():
            found[segments[0]] = Bending(part, segments, factor, reference)
    return list(found.values())


def joint_entries(
    study: Study, bending: Bending, links: Mapping[Part, InboardLink], entries: Mapping[Part, Entry]
) -> dict[Part, Entry]:
    """Enlarges each elastic joint's angles, so that the beam stays whole and keeps its length."""
    baseline = _baseline(study, bending, links)

    def entry(part: Part) -> Entry:
        own = entries.get(part)

        def factors(frames: Array) -> Array:
            bent = np.where(np.arange(6) < 3, 1.0, bending.factor(frames))
            return bent * own.factors(frames) if own else bent

        if own and (own.changed.any() or settings_of(part).baseline != "AUTO"):
            return replace(own, factors=factors)
        departure = reading.departure_of(study, part, baseline, Angles(), link=links[part])
        return Entry(departure, factors, baseline)

    return {part: entry(part) for part in bending.segments if is_elastic(links[part].joint)}


def nodal_entries(
    study: Study, bending: Bending, links: Mapping[Part, InboardLink]
) -> dict[Part, Entry]:
    """Scales each segment about the Reference Node, by the plain formula."""
    baseline = _baseline(study, bending, links)
    first = _inboard_segment(study, bending, links)
    # The node at a clamp does not turn with the segment that starts there.
    clamped = is_elastic(links[first].joint)
    default = study.part_named(first, links[first].parent) if clamped else first
    reference = bending.reference or default

    def factors(frames: Array) -> Array:
        return np.repeat(bending.factor(frames), 6, axis=1)

    return {
        part: Entry(
            reading.departure_of(study, part, baseline, Angles(), reference=reference, use="nodal"),
            factors,
            baseline,
        )
        for part in bending.segments
    }


def nodal_nodes(
    study: Study,
    bending: Bending,
    links: Mapping[Part, InboardLink],
    nodal: Mapping[Part, Entry],
    rigid: Mapping[Hashable, FrameNode],
) -> dict[Hashable, FrameNode]:
    """The part is scaled first as one rigid body, and its segments follow."""
    whole = ("whole", bending.listed)
    nodes: dict[Hashable, FrameNode] = {whole: rigid[_inboard_segment(study, bending, links)]}
    return nodes | {
        part: FrameNode(part.name, whole, entry.change) for part, entry in nodal.items()
    }


def _baseline(study: Study, bending: Bending, links: Mapping[Part, InboardLink]) -> Baseline:
    """One for the whole beam."""

    def departures(tried: Baseline) -> list[Departure]:
        return [
            reading.departure_of(
                study, part, tried, Angles(), link=links[part], use=f"bent from {tried}"
            )
            for part in bending.segments
            if is_elastic(links[part].joint)
        ]

    return chosen_baseline(study, bending.listed, departures, np.arange(6) >= 3)


def _inboard_segment(study: Study, bending: Bending, links: Mapping[Part, InboardLink]) -> Part:
    names = {study.bodies[part][1] for part in bending.segments}
    return next(part for part in bending.segments if links[part].parent not in names)
