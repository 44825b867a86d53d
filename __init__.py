"""Trunnion: exact mechanism dynamics for Blender."""

from .solver.errors import TrunnionError

__all__ = ["TrunnionError", "register", "unregister"]


def register() -> None:
    from . import registration

    registration.register()


def unregister() -> None:
    from . import registration

    registration.unregister()
