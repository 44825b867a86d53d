"""The memory that the routines and the kernels share."""

from __future__ import annotations

from ..compiler.routines import Call, Floats, Indices, Matrix, Workspace
from ..dynamics.model import StateLayout

# How a routine ended.
FINE = 0
STALLED = 1  # no step is short enough
TORN = 2  # the row `culprit` cannot be met
GUARDED = 3  # the guard `culprit` rose above zero
WENT_BACK = 4  # to where bridging began

STOPS = 64  # handed over at a time
WALKS = 3
BLOCK = 16  # rows that `remainder` sums up together
KNOT_WORDS = 1 << 15
DENSE_TERMS = 8  # vectors in the polynomial of one step


class Work(Workspace):
    """A row is one constraint equation: the closures, drives, targets and then bridges.

    In `jacobian`, `shift` and the like, a speed is counted in its own unit (`units`).
    """

    # Kernels. All read `clock` and `point`.
    forces: Call  # writes `rate`; with rows, its accelerations only if the solves are unrolled
    weigh_rows: Call  # after `forces`: writes `weighted_rows`, `weighted` and `acceleration_bias`
    accelerate: Call  # after `forces`: from `weighted` to the accelerations in `rate`
    weigh: Call  # after `forces`: from the generalised force `load` to `weighed`
    energise: Call  # after `forces`: the kinetic `energy`
    constraints: Call  # writes `jacobian`, both residuals and `turns`; reads `goal`
    displace: Call  # after `constraints`: from `shift` to the positions `moved`
    project: Call  # after `constraints`, if unrolled: writes `shift` and the next two
    balance: Call  # if sparse: from `variables`, and not `point`, to `equations`

    numbers: Floats  # the model's
    clock: Floats
    horizon: Floats
    point: Floats
    rate: Floats
    next_discretes: Floats
    guards: Floats
    longest_step: Floats  # as the elements allow
    allowed_step: float  # the same, at `state`
    pressure: Floats  # the load on tyres and faceted contacts
    # With M⁻¹ = Hᵀ H: H Jᵀ, H times the forces, and the J u' that keeps each row at zero.
    weighted_rows: Matrix
    weighted: Floats
    acceleration_bias: Floats
    load: Floats
    weighed: Floats
    energy: Floats
    jacobian: Matrix
    position_residual: Floats
    velocity_residual: Floats
    turns: Floats
    goal: Floats
    moved: Floats
    shift: Floats
    velocity_correction: Floats  # the least change of the speeds that ends the velocity residual
    squared_pivots: Floats  # of the enforced rows, in their own order
    enforced: Floats  # 1 for each chosen closure or drive, else 0

    # The structure
    first_turn: int
    first_discrete: int
    first_speed: int
    closures: int
    drives_end: int
    targets_end: int
    is_unrolled: bool  # the kernels can solve for the enforced rows, though not for bridges
    row_starts: Indices  # the span of each row's columns
    row_stops: Indices
    neighbours: Indices  # the first row that shares a column
    owners: Indices  # the first row of the same joint
    units: Floats
    gives: Floats  # see `dynamics.model.speed_gives`
    has_solids: bool
    has_contacts: bool
    on_loop: Floats
    tied: Floats  # the same, with the chains that lead to animated bodies

    # The choice of rows
    rank: int  # of the closures, in an ordinary pose
    clearance: float
    obeys_drives: bool
    chosen: Indices
    chosen_count: int
    standing: Floats  # each row's part in the choice
    softness: Floats
    usual: Floats  # the largest pivot seen, for the first, second, ... row chosen from a joint
    margin: float  # the least ratio of a pivot to its usual value
    steepness: float  # how fast the margin has lately fallen, for each radian
    chosen_margin: float  # when the rows were chosen, like their squared pivots
    chosen_pivots: Floats
    drive_pivot: float  # the least of the drives'
    best_drive_pivot: float
    bridges: int
    exact: bool  # bridging has failed here
    culprit: int
    correction: float  # how far the last projection moved the pose
    basis: Matrix
    remembered: Matrix  # the last step's bridges
    remembered_count: int
    singular_margin: float  # below which rows are bridged
    former: Floats  # the closures' standing a step ago
    swerves: Floats
    order: Indices  # of the closures that were taken, with each one's pivot, ratio and change
    pivots: Floats
    ratios: Floats
    changes: Matrix
    probed_basis: Matrix
    unprobed: Floats
    remainder: Matrix
    lengths: Floats
    beginnings: Indices
    endings: Indices
    favour: Floats
    block_scores: Floats
    block_beginnings: Indices
    block_endings: Indices
    taken: Indices
    gram: Matrix
    skyline: Indices
    multipliers: Floats
    entry: Floats  # the state where bridging began
    entry_time: float  # negative if the mechanism started singular
    worst_loss: float  # of kinetic energy in one impulse since then
    most_energy: float  # that there has been

    # Loops that are pulled straight
    has_taut_loops: bool
    taut: Floats  # the stiffness of each of their rows, else 0
    taut_lag: float  # the damping over that
    taut_pivot: float  # below which a drive that holds one is left to that stiffness
    openings: Floats
    firm_rank: int  # of the closures whose pivots have been large
    weak_pivot: float  # the largest of the others

    # Posing
    home: Floats
    home_bridges: Matrix
    zeros: Floats
    curved: Floats  # the speeds along which a long step is not exact
    heading: Floats
    travelled: Floats
    noise: Matrix
    weights: Floats

    # Stepping
    state: Floats
    time: float
    step: float
    stops: Floats  # times that a step must end on; the last ends the call
    piece_end: float
    drag: float
    drives_may_kink: bool
    tolerance: float  # of this step, which is one of the next two
    plain_tolerance: float
    pressed_tolerance: float
    most_violence: float  # the greatest acceleration that counts as an impact's
    roughness: float  # how much longer that lets steps be than at the default accuracy
    scale_floor: Floats  # an error counts as 1 at tolerance * (floor + slope * |value|) + fixed
    scale_fixed: Floats
    scale_slope: Floats
    scale: Floats
    stages: Matrix
    trial: Floats
    last_stage: Floats
    end_rate: Floats
    kept: Floats  # the discrete states at the end of the step
    scratch: Floats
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
    nudges: Floats
    rate_jacobian: Matrix  # the transposed Jacobian of the rates
    jacobian_age: int  # in steps, or -1 if there are none
    fastest: float
    factored_step: float
    eliminated: Floats  # 1 for each position whose rate is just its speed
    solved: Indices  # the other states, which are the systems' unknowns
    places: Indices  # of each state among those; for an eliminated position, its speed's
    reduced: Floats
    solution: Floats
    real_system: Matrix
    real_order: Indices
    paired_system: Matrix
    paired_order: Indices
    increments: Matrix
    transformed: Matrix
    paired: Floats
    paired_change: Floats

    # Its sparse systems, which a large mechanism is given only once it has proved stiff
    lacks_systems: bool
    wants_systems: bool
    systems_cost: float  # of making them
    is_sparse: bool
    is_cut: Floats  # see `model.balance`
    lag: Floats  # `taut_lag`, and the present `taut`, for the kernel
    tautness: Floats
    variables: Floats
    equations: Floats
    base_variables: Floats
    base_equations: Floats
    variable_nudges: Floats  # 0 where the equations are linear
    slopes_cost: float
    colour_starts: Indices  # in `coloured`, which lists the variables that are nudged together
    coloured: Indices
    slope_starts: Indices  # of each variable, in the next three
    slopes: Floats
    slope_equations: Indices
    slope_entries: Indices
    ranks: Indices  # of each variable and its equation, in the order of elimination
    entry_starts: Indices  # of each row of the factors, by rank, like the next two
    diagonals: Indices
    entry_columns: Indices
    real_factors: Floats
    paired_factors: Floats
    spread: Floats


def shapes(
    state: StateLayout, closures: int, drives_end: int, targets_end: int, guards: int, unknowns: int
) -> dict[str, tuple[int, ...]]:
    """Of all arrays but those that kernels read. `unknowns` are the dense systems', or 0."""
    size, speeds = state.size, state.speed_count
    rank = min(closures, speeds)
    rows = targets_end + rank
    stiff = size if unknowns else 0
    knot = 2 + DENSE_TERMS * size
    by_shape: list[tuple[str, tuple[int, ...]]] = [
        ("rate state end_rate last_stage trial scratch entry home", (size,)),
        ("scale scale_fixed scale_floor scale_slope nudges", (size,)),
        ("units gives on_loop tied curved", (speeds,)),
        ("weighed heading travelled velocity_correction", (speeds,)),
        ("next_discretes kept", (state.speeds - state.discretes,)),
        ("guards", (guards,)),
        ("energy longest_step pressure", (1,)),
        ("turns", (state.auxiliaries - state.turns,)),
        ("moved unprobed", (state.turns,)),
        ("jacobian weighted_rows", (rows, speeds)),
        ("acceleration_bias position_residual velocity_residual", (rows,)),
        ("zeros softness standing chosen skyline multipliers", (rows,)),
        ("row_starts row_stops neighbours", (rows,)),
        ("squared_pivots chosen_pivots", (drives_end,)),
        ("gram", (rows, rows)),
        ("owners", (targets_end,)),
        ("weights", (targets_end - drives_end,)),
        ("usual taken former swerves", (closures,)),
        ("lengths beginnings endings favour taut openings", (drives_end,)),
        ("block_scores block_beginnings block_endings", (1 + drives_end // BLOCK,)),
        ("basis remainder", (drives_end, speeds)),
        ("remembered home_bridges changes probed_basis", (rank, speeds)),
        ("order pivots ratios", (rank,)),
        ("noise", (WALKS, speeds)),
        ("stops", (STOPS,)),
        ("stages", (16, size)),
        ("dense", (DENSE_TERMS, size)),
        ("knots", (max(8, KNOT_WORDS // knot), knot)),
        ("rate_jacobian", (stiff, stiff)),
        ("eliminated places", (stiff,)),
        ("paired paired_change", (2 * size,)),
        ("real_system", (unknowns, unknowns)),
        ("solved real_order paired_order", (unknowns,)),
        ("paired_system", (unknowns, 2 * unknowns)),
        ("reduced solution", (2 * unknowns,)),
        ("increments transformed", (3, size)),
    ]
    return {name: shape for names, shape in by_shape for name in names.split()}


def sparse_shapes(variables: int, colours: int, slopes: int, entries: int) -> dict[str, tuple[int]]:
    by_length = [
        ("variables equations base_variables base_equations variable_nudges", variables),
        ("ranks diagonals coloured", variables),
        ("entry_starts slope_starts", variables + 1),
        ("colour_starts", colours + 1),
        ("slopes slope_equations slope_entries", slopes),
        ("entry_columns", entries),
        ("real_factors paired_factors", 2 * entries),
        ("spread", 2 * variables),
    ]
    return {name: (length,) for names, length in by_length for name in names.split()}
