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


def setting_at(owner: Any, path: str) -> Any:
    """What a button's data path leads to. A script may pass one that leads nowhere."""
    if owner is None:
        raise TrunnionError(f"The object or bone that holds {path!r} is missing")
    try:
        return owner.path_resolve(path)
    except ValueError:
        raise TrunnionError(f"{owner.name!r} has no setting {path!r}", [owner.name]) from None
