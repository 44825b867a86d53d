"""Shapes that have been measured, kept until their geometry is edited."""

from typing import Any

# By an object's session_uid: what its pieces depend on besides the geometry, and the pieces.
remembered: dict[int, tuple[Any, list[Any]]] = {}
