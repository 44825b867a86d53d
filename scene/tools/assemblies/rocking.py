"""Rocks the parts of the proposal that is chosen. Only the overlay moves."""

import time
from typing import Any

import numpy as np

from ....solver.assemblies.rocking import rocked
from ....solver.errors import TrunnionError
from ...host import memory
from . import review
from .proposals import as_links

SECONDS, PERIOD = 4.5, 1.5


def start(scene: Any) -> None:
    """A fixed row rocks as the hinge that it could be."""
    settings = scene.trunnion_review
    memory.rocking.clear()
    if not (
        0 <= settings.active < len(settings.rows)
        and review.is_used(row := settings.rows[settings.active])
    ):
        return
    proposals = review.confirmed(scene)
    links, parts = as_links(proposals)
    chosen = proposals.index(review.proposal_of(row))
    ground = parts.index(settings.ground) if settings.ground in parts else links[chosen].a
    stroke = 0.25 * min(max(each.dimensions) for each in (row.a, row.b)) or 1.0
    try:
        moves = rocked(links, len(parts), chosen, ground, stroke)
    except TrunnionError:  # such as a loop that is locked: it then stays still
        return
    memory.rocking.update(
        since=time.monotonic(), moves={parts[n].name_full: each for n, each in moves.items()}
    )


def displacements() -> dict[str, np.ndarray]:
    """Now, by the objects' names. There are none once it is over."""
    passed = time.monotonic() - memory.rocking.get("since", -np.inf)
    moves = memory.rocking["moves"] if passed < SECONDS else {}
    return {name: D[int(passed / PERIOD * len(D)) % len(D)] for name, D in moves.items()}
