"""The memory that the routines and the kernels share."""

from __future__ import annotations

from ..compiler.routines import Call, Indices, Matrix, Vector, Workspace
from ..dynamics.plan import StateLayout

# How a routine ended.
FINE = 0
STALLED = 1  # no step is short enough
TORN = 2  # the row `culprit` cannot be met
GUARDED = 3  # the guard `culprit` rose above zero
WENT_BACK = 4  # to where bridging began

STOPS = 64  # handed over at a time
WALKS = 3
KNOT_WORDS = 1 << 15
DENSE_TERMS = 8  # vectors in the polynomial of one step


class Work(Workspace):
    """Rows are the closures, the drives, the targets and then the bridges.

    In `jacobian`, `shift` and the like, a speed is counted in its own unit (`units`).
    """

    # Kernels. All read `clock` and `point`.
    forces: Call  # writes `rate`; with rows, its accelerations only if the solves are unrolled
    weigh_rows: Call  # after `forces`: writes `weighted_rows`, `weighted` and `demand`
    accelerate: Call  # after `forces`: from `weighted` to the accelerations in `rate`
    weigh: Call  # after `forces`: from the generalised force `load` to `weighed`
    energise: Call  # after `forces`: the kinetic `energy`
    constraints: Call  # writes `jacobian`, `shortfall`, `slip` and `turns`; reads `goal`
    displace: Call  # after `constraints`: from `shift` to the positions `moved`
    project: Call  # after `constraints`, if unrolled: writes `shift`, `unslip` and `squared_pivots`

    numbers: Vector  # the plan's
    clock: Vector
    point: Vector
    rate: Vector
    latched: Vector
    guards: Vector
    longest_step: Vector  # as the elements allow
    allowed_step: float  # the same, at `state`
    # With M⁻¹ = Hᵀ H: H Jᵀ, H times the forces, and the J u' that keeps each row at zero.
    weighted_rows: Matrix
    weighted: Vector
    demand: Vector
    load: Vector
    weighed: Vector
    energy: Vector
    jacobian: Matrix
    shortfall: Vector
    slip: Vector
    turns: Vector
    goal: Vector
    shift: Vector
    moved: Vector
    unslip: Vector  # the least change of the speeds that ends the slip
    squared_pivots: Vector  # of the enforced rows, in their own order
    enforced: Vector  # 1 for each chosen closure or drive, else 0

    # The structure
    first_turn: int
    first_latch: int
    first_speed: int
    closures: int
    drives_end: int
    targets_end: int
    is_unrolled: bool  # the kernels can solve for the enforced rows, though not for bridges
    row_starts: Indices  # the span of each row's columns
    row_stops: Indices
    neighbours: Indices  # the first row that shares a column
    owners: Indices  # the first row of the same joint
    units: Vector
    on_loop: Vector

    # The choice of rows
    rank: int  # of the closures, in an ordinary pose
    clearance: float
    obeys_drives: bool
    chosen: Indices
    chosen_count: int
    standing: Vector  # each row's part in the choice
    softness: Vector
    usual: Vector  # the largest pivot seen, for the first, second, ... row chosen from a joint
    margin: float  # the least ratio of a pivot to its usual value
    steepness: float  # how fast the margin has lately fallen, for each radian
    chosen_margin: float  # when the rows were chosen, like their squared pivots
    chosen_pivots: Vector
    drive_pivot: float  # the least of the drives'
    best_drive_pivot: float
    bridges: int
    exact: bool  # bridging has failed here
    culprit: int
    correction: float  # how far the last projection moved the pose
    basis: Matrix
    remembered: Matrix  # the last step's bridges
    remembered_count: int
    flat_margin: float  # below which rows are bridged
    former: Vector  # the closures' standing a step ago
    swerves: Vector
    order: Indices  # of the closures that were taken, with each one's pivot, ratio and change
    pivots: Vector
    ratios: Vector
    changes: Matrix
    probed_basis: Matrix
    unprobed: Vector
    remainder: Matrix
    lengths: Vector
    beginnings: Indices
    endings: Indices
    favour: Vector
    taken: Indices
    gram: Matrix
    skyline: Indices
    multipliers: Vector
    entry: Vector  # the state where bridging began
    entry_time: float  # negative if the mechanism started flat

    # Posing
    home: Vector
    home_bridges: Matrix
    zeros: Vector
    curved: Vector  # the speeds along which a long step is not exact
    heading: Vector
    travelled: Vector
    noise: Matrix
    weights: Vector

    # Stepping
    state: Vector
    time: float
    step: float
    stops: Vector  # times that a step must end on; the last ends the call
    piece_end: float
    drag: float
    drives_may_kink: bool
    tolerance: float
    roughness: float  # how much longer that lets steps be than at the default accuracy
    scale_floor: Vector  # an error counts as 1 at tolerance * (floor + slope * |value|)
    scale_slope: Vector
    scale: Vector
    stages: Matrix
    trial: Vector
    last_stage: Vector
    end_rate: Vector
    kept: Vector  # the latches at the end of the step
    scratch: Vector
    dense: Matrix
    last_step: float
    knots: Matrix  # each step's start, length and polynomial
    knot_count: int
    cost: float  # evaluations so far, and their like in linear algebra
    budget: float

    # The switch between the methods
    implicit: bool
    low_order: bool  # of the two explicit methods
    low_error: float  # what the lower order would have made of the last step
    promised_step: float  # that error, as the step that the lower order could take
    low_hope: float  # how much the last such promise was too long by
    order_votes: float
    order_patience: float
    order_steps: int  # since the order last changed
    stiffness: float  # the step times the fastest rate of change
    suspicion: float
    patience: float
    window_steps: int
    window_time: float
    window_cost: float
    window_step: float
    explicit_pace: float
    factor_cost: float
    solve_cost: float

    # The implicit method
    nudges: Vector
    slopes: Matrix  # the transposed Jacobian of the rates
    slopes_age: int  # in steps, or -1 if there are none
    fastest: float
    factored_step: float
    eliminated: Vector  # 1 for each position whose rate is just its speed
    solved: Indices  # the other states, which are the systems' unknowns
    places: Indices  # of each state among those; for an eliminated position, its speed's
    reduced: Vector
    solution: Vector
    real_system: Matrix
    real_order: Indices
    paired_system: Matrix
    paired_order: Indices
    increments: Matrix
    transformed: Matrix
    paired: Vector
    paired_change: Vector


def shapes(
    state: StateLayout,
    closures: int,
    drives_end: int,
    targets_end: int,
    guards: int,
    unknowns: int,
) -> dict[str, tuple[int, ...]]:
    """Of all arrays but those that kernels read. `unknowns` is 0 if steps cannot be implicit."""
    size, speeds = state.size, state.speed_count
    rank = min(closures, speeds)
    rows = targets_end + rank
    stiff = size if unknowns else 0
    knot = 2 + DENSE_TERMS * size
    by_shape: list[tuple[str, tuple[int, ...]]] = [
        ("rate state end_rate last_stage trial scratch entry home", (size,)),
        ("scale scale_floor scale_slope nudges", (size,)),
        ("units on_loop curved weighed heading travelled unslip", (speeds,)),
        ("latched kept", (state.speeds - state.latches,)),
        ("guards", (guards,)),
        ("energy longest_step", (1,)),
        ("turns", (state.memories - state.turns,)),
        ("moved unprobed", (state.turns,)),
        ("jacobian weighted_rows", (rows, speeds)),
        ("demand shortfall slip zeros softness standing chosen skyline multipliers", (rows,)),
        ("row_starts row_stops neighbours", (rows,)),
        ("squared_pivots chosen_pivots", (drives_end,)),
        ("gram", (rows, rows)),
        ("owners", (targets_end,)),
        ("weights", (targets_end - drives_end,)),
        ("usual taken former swerves", (closures,)),
        ("lengths beginnings endings favour", (drives_end,)),
        ("basis remainder", (drives_end, speeds)),
        ("remembered home_bridges changes probed_basis", (rank, speeds)),
        ("order pivots ratios", (rank,)),
        ("noise", (WALKS, speeds)),
        ("stops", (STOPS,)),
        ("stages", (16, size)),
        ("dense", (DENSE_TERMS, size)),
        ("knots", (max(8, KNOT_WORDS // knot), knot)),
        ("slopes", (stiff, stiff)),
        ("eliminated places", (stiff,)),
        ("paired paired_change", (2 * stiff,)),
        ("real_system", (unknowns, unknowns)),
        ("solved real_order paired_order", (unknowns,)),
        ("paired_system", (unknowns, 2 * unknowns)),
        ("reduced solution", (2 * unknowns,)),
        ("increments transformed", (3, stiff)),
    ]
    return {name: shape for names, shape in by_shape for name in names.split()}
