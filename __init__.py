"""Trunnion: exact mechanism dynamics for Blender."""

from .solver.errors import TrunnionError

__all__ = ["TrunnionError"]
