"""Plans the elements."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..element_planning import ElementPlanner


def plan(planner: ElementPlanner) -> None:
    pass
