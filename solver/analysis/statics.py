"""Static equilibrium as a mechanism's start."""

from dataclasses import replace

from ..mechanism.description import Mechanism
from ..results.restarting import starting_from
from ..simulator.assembly import assemble, start_of


def settled(mechanism: Mechanism, backend: str = "auto") -> Mechanism:
    """The mechanism, set to start from equilibrium. Drives and signals hold their first values."""
    start = start_of(assemble(replace(mechanism, settle=True), backend))
    return replace(starting_from(mechanism, start, moving=False), settle=False)
