"""Probes: points whose paths an exported mechanism reports."""

from typing import Any

from ....solver.multibody.bodies import Probe
from ...host.parts import Part
from ..builder import Builder
from ..reader import Reader


def read(part: Part, reader: Reader) -> Probe:
    body = reader.carrier(reader.referred(part, part.owner.trunnion_probe.body))
    return Probe(part.name, body, reader.point(part))


def write(probe: Probe, builder: Builder) -> Any:
    empty = builder.empty(probe.name, "PROBE", probe.point, probe.body)
    builder.refer(empty.trunnion_probe.body, probe.body)
    return empty
