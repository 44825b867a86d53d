"""Traces a model's kernels, and lays out the memory that they share with the routines."""

from dataclasses import dataclass, field, replace
from itertools import zip_longest
from math import prod
from typing import Any

import numpy as np

from ..compiler.inputs import traced
from ..compiler.lowering import Trace
from ..compiler.routines import MemoryLayout
from ..compiler.scalars import Scalar
from ..compiler.tape import Kernel, Tape, schedule
from ..dynamics.articulated import lumped
from ..dynamics.instant import Instant
from ..dynamics.kinematics import bases_of
from ..dynamics.model import MultibodyModel
from ..dynamics.multipliers import first_neighbours
from ..errors import TrunnionError
from ..mechanism.limits import MAX_EQUATIONS, MAX_WORK_BYTES
from ..runtime import ENTRIES
from ..runtime.work import Work, shapes, sparse_shapes
from .balance import Balance
from .builder import ModelBuilder
from .kernels import FOLLOWS, Kernels
from .sparsity import Pattern

QUERY_OPERATIONS = 3000  # take about as long as a query
MOST_DENSE_STATES = 300  # past this, the implicit method's sparse systems are the quicker


@dataclass
class Outline:
    """What tracing shows of a structure. It is kept with the code, so it has only JSON's types."""

    owners: list[tuple[str, int]]  # of the rows
    closures: int
    drives_end: int
    unknowns: int  # of the implicit method's dense systems, or 0 if there are none
    on_loop: list[float]
    tied: list[float] = field(default_factory=list)
    is_unrolled: bool = False
    spans: list[list[int]] = field(default_factory=list)
    operations: dict[str, int] = field(default_factory=dict)  # of each kernel
    evaluation: int = 0  # as many operations as take the time of one
    pattern: list[list[int]] | None = None  # a `Pattern`, if it has sparse systems
    cut_kinds: list[int] = field(default_factory=list)


def trace_model(builder: ModelBuilder, backend: str, dynamic: bool, sparse: bool) -> Trace:
    model, inputs, tape = builder.model, _inputs(builder), Tape()
    early = MemoryLayout(Work, ENTRIES, inputs)
    read = {name: tape.loads(early.address(name), *inputs[name]) for name in list(inputs)[:-1]}
    symbolic = traced(model, tape, early.address("numbers"))
    symbolic = replace(symbolic, links=lumped(symbolic.links))
    time, piece_time, pace, epoch = read["clock"]
    clock = np.array([time + epoch, piece_time + epoch, pace])
    instant = Instant(symbolic, clock, read["point"], bases=bases_of(model.links))
    (instant.horizon,) = read["horizon"]
    kernels = Kernels(instant, read)
    if kernels.drives_end > MAX_EQUATIONS:
        raise TrunnionError(
            f"The loops, couplers and drives around {builder.mechanism.bodies[0].name!r} make"
            f" {kernels.drives_end:,} equations; the limit is {MAX_EQUATIONS:,}"
        )
    late = MemoryLayout(Work, ENTRIES, inputs | _row_inputs(kernels.drives_end))
    for name, shape in _row_inputs(kernels.drives_end).items():
        read[name] = tape.loads(late.address(name), *shape)
    is_dense = dynamic and not sparse and model.state.size <= MOST_DENSE_STATES
    outline = Outline(
        [(each.kind, each.index) for each in kernels.owners],
        kernels.closures,
        kernels.drives_end,
        len(set(leaders_of(model))) * is_dense,
        kernels.on_loop.tolist(),
        kernels.tied.tolist(),
    )
    if sparse:
        balance = Balance(tape, instant, read, late.end)
        outline.pattern, outline.cut_kinds = list(balance.trace(kernels)), balance.kinds
        kernels.outputs["balance"] = {"equations": balance.equations}
    layout = layout_of(builder, outline)
    if kernels.owners:
        kernels.add_constraints()
    if dynamic:  # numpy has LAPACK, which is quicker for all but the smallest solves
        kernels.add_dynamics(5_000 + 700 * len(model.links) if backend == "wasm" else 600)
    outline.is_unrolled = kernels.is_unrolled
    outline.spans = _spans(kernels, *layout.arrays["jacobian"][1]).tolist()
    stores = {
        name: Kernel(_stores(layout, kernels.outputs.get(name, {})), after)
        for name, after in FOLLOWS.items()
    }
    families = schedule(tape, stores)
    outline.operations = {
        name: len(each.operations) for family in families for name, each in family.items()
    }
    queries = sum(tape.records[each][0] == "query" for each in families[0]["forces"].operations)
    outline.evaluation = outline.operations["forces"] + QUERY_OPERATIONS * queries
    if not outline.is_unrolled and kernels.drives_end:
        outline.evaluation += outline.operations["weigh_rows"] + outline.operations["accelerate"]
        outline.evaluation += kernels.solve_size
    return Trace(tape, families, layout.end, vars(outline))


def _inputs(builder: ModelBuilder) -> dict[str, tuple[int, ...]]:
    """These come first in memory, so that their addresses do not wait for the rest."""
    model = builder.model
    return {
        "clock": (4,),  # as `Instant` has it, and then the time at which the run begins
        "horizon": (1,),
        "point": (model.state.size,),
        "goal": (sum(target.width for target in model.targets),),
        **dict.fromkeys(("shift", "weighted", "load"), (model.state.speed_count,)),
        "numbers": (len(builder.inputs.numbers),),
    }


def _row_inputs(rows: int) -> dict[str, tuple[int, ...]]:
    """These come next, and then the sparse systems' `variables`."""
    return {"enforced": (rows,), "tautness": (rows,), "lag": (1,), "is_cut": (1,)}


def layout_of(builder: ModelBuilder, outline: Outline) -> MemoryLayout:
    rows = (outline.closures, outline.drives_end, len(outline.owners))
    others = shapes(builder.model.state, *rows, len(builder.elements.guards), outline.unknowns)
    counts = Pattern(*outline.pattern).counts if outline.pattern else (0, 0, 0, 0)
    inputs = _inputs(builder) | _row_inputs(outline.drives_end)
    layout = MemoryLayout(Work, ENTRIES, inputs | sparse_shapes(*counts) | others)
    if 8 * layout.end > MAX_WORK_BYTES:
        raise TrunnionError(
            f"The limits, friction and loops around {builder.mechanism.bodies[0].name!r} are"
            f" too many: solving them would take more than {MAX_WORK_BYTES >> 30} GB"
        )
    return layout


def leaders_of(model: MultibodyModel) -> list[int]:
    """For each state, itself or the speed that is its rate."""
    leaders = list(range(model.state.size))
    for link in model.links:
        for each in range(0 if link.kind == "ball" else link.speed_count):
            leaders[link.position + each] = model.state.speeds + link.speed + each
    return leaders


def _stores(layout: MemoryLayout, arrays: dict[str, Any]) -> dict[int, Scalar]:
    stores = {}
    for name, values in arrays.items():
        address, shape = layout.arrays[name]
        rows = values if len(shape) == 2 else [values]
        for index, row in enumerate(rows):
            start = address + index * prod(shape[1:])
            entries = row.items() if isinstance(row, dict) else enumerate(row)
            stores.update({start + column: value for column, value in entries})
    return stores


def _spans(kernels: Kernels, count: int, width: int) -> np.ndarray:
    """Of each row: its first column that can be other than zero, and the one past its last.

    Then the first row that can share a column with it.
    """
    spans = np.tile([[0], [width], [0]], count)
    weighted = kernels.outputs.get("weigh_rows", {}).get("weighted_rows", [])
    rows = [row | (more or {}) for row, more in zip_longest(kernels.jacobian, weighted)]
    for index, (row, first) in enumerate(zip(rows, first_neighbours(rows), strict=True)):
        spans[:, index] = (min(row, default=0), max(row, default=-1) + 1, first)
    return spans
