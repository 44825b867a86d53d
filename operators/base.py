"""What every operator shares."""

from collections.abc import Iterable
from typing import Any

import bpy

from ..solver.errors import TrunnionError


class Operator(bpy.types.Operator):
    """Subclasses define `run`, and `obstacle` if they cannot always run."""

    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        """Why the button is greyed out, if it is."""
        return None

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        reason = cls.obstacle(context)
        if reason:
            cls.poll_message_set(reason)
        return not reason

    def run(self, context: bpy.types.Context) -> None:
        raise NotImplementedError

    def execute(self, context: bpy.types.Context) -> Any:
        try:
            self.run(context)
        except TrunnionError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}

    def warn(self, notes: Iterable[str]) -> None:
        for note in notes:
            self.report({"WARNING"}, note)
