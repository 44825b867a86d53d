"""Keeps Python's collector from searching all that is loaded while Live is on.

That search takes several slices' time, and every few updates would bring one on.
"""

import gc

from .memory import activity


def freeze() -> None:
    """Only once, since cycles that exist by now cannot be freed until `thaw`."""
    if not activity.has_frozen:
        activity.has_frozen = True
        gc.freeze()


def thaw() -> None:
    if activity.has_frozen:
        activity.has_frozen = False
        gc.unfreeze()
