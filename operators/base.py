"""What every operator shares."""

import textwrap
from collections.abc import Iterable
from typing import Any

import bpy
from bpy.props import StringProperty
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ..scene.host.parts import Part, select_only, selected_parts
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

    def warn_in_popup(self, context: bpy.types.Context, notes: list[str]) -> None:
        """The status bar would show only the last of them."""

        def draw(popup: Any, _: bpy.types.Context) -> None:
            for note in notes:
                for index, line in enumerate(textwrap.wrap(note, 100)):
                    popup.layout.label(text=line, icon="BLANK1" if index else "DOT")

        self.warn(notes)
        if notes and not bpy.app.background:
            context.window_manager.popup_menu(draw, title=self.bl_label, icon="INFO")


class AddElement(Operator):
    """Adds an element to the selected parts. Subclasses define `add`, which returns its Empty."""

    most_parts = 1

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        parts = selected_parts(context)
        if len(parts) <= cls.most_parts and any(part.body for part in parts):
            return None
        return "Select one body" if cls.most_parts == 1 else "Select a body, and what holds it"

    def add(self, scene: bpy.types.Scene, *parts: Any) -> Any:
        raise NotImplementedError

    def run(self, context: bpy.types.Context) -> None:
        select_new(context, self.add(context.scene, *selected_parts(context)))


class ReadFile(Operator, ImportHelper):  # type: ignore[misc]
    filepath: StringProperty(name="File Path", description="The file", subtype="FILE_PATH")


class WriteFile(Operator, ExportHelper):  # type: ignore[misc]
    bl_options = {"REGISTER"}

    filepath: StringProperty(name="File Path", description="The file", subtype="FILE_PATH")


def file_filter(patterns: str) -> Any:
    """For an operator's `filter_glob`."""
    return StringProperty(default=patterns, options={"HIDDEN"})


def at_cursor(scene: bpy.types.Scene, part: Part | None) -> list[float]:
    """Where the point of the part that is now at the 3D cursor is in the rest pose."""
    from ..scene.tools.suggestions import rest_point

    return rest_point(scene, part, scene.cursor.location)


def select_new(context: bpy.types.Context, made: Any) -> None:
    """So that its panel shows. Someone who is posing or editing stays in that mode."""
    if context.mode == "OBJECT":
        select_only(context, [Part(made)])


def setting_at(owner: Any, path: str) -> Any:
    """What a button's data path leads to. A script may pass one that leads nowhere."""
    if owner is None:
        raise TrunnionError(f"The object or bone that holds {path!r} is missing")
    try:
        return owner.path_resolve(path)
    except ValueError:
        raise TrunnionError(f"{owner.name!r} has no setting {path!r}", [owner.name]) from None
