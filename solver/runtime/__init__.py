"""The routines that step and pose a mechanism, in the subset that `compiler.routines` describes.

They serve every mechanism, and reach its physics only through the kernels of `Work`.
Surface: the `ENTRIES` below, `work`, and the constants of `ranking`.
"""

from .projection import close_on_branch, evaluate, refresh
from .reaching import close_loosely, explore, find_taut_rows, is_singular, look_ahead, reach
from .stepping import advance, start_moving

# The routines that Python calls.
ENTRIES = (
    advance,
    close_loosely,
    close_on_branch,
    evaluate,
    explore,
    find_taut_rows,
    is_singular,
    look_ahead,
    reach,
    refresh,
    start_moving,
)
