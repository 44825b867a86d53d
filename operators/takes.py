"""The buttons of the Takes panel."""

from itertools import count
from typing import Any

from bpy.props import BoolProperty, StringProperty

from ..scene.storage import store
from .base import Operator


class OfTake(Operator):
    name: StringProperty(name="Take", description="Default: the active one", options={"SKIP_SAVE"})

    @classmethod
    def obstacle(cls, context: Any) -> str | None:
        return None if context.scene.trunnion_takes.entries else "Keep a take first"

    def chosen(self, context: Any) -> str:
        listed = context.scene.trunnion_takes
        return self.name or listed.entries[min(listed.active, len(listed.entries) - 1)].name


class TRUNNION_OT_keep_take(Operator):
    bl_idname = "trunnion.keep_take"
    bl_label = "Keep Take"
    bl_description = "Keep this bake and its settings under a name, to come back to and compare"

    name: StringProperty(name="Name", description="Default: a new one", options={"SKIP_SAVE"})

    @classmethod
    def obstacle(cls, context: Any) -> str | None:
        return None if store.stored(context.scene) else "Bake first"

    def run(self, context: Any) -> None:
        from .. import api

        taken = context.scene.trunnion_takes.entries
        api.keep_take(self.name or next(n for i in count(1) if (n := f"Take {i}") not in taken))


class TRUNNION_OT_show_take(OfTake):
    bl_idname = "trunnion.show_take"
    bl_label = "Show Take"
    bl_description = "Play this take"

    settings: BoolProperty(
        name="With Settings", description="Bring back what made it", options={"SKIP_SAVE"}
    )

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        more = ", and bring back the settings and the rest pose that made it"
        return cls.bl_description + more * properties.settings

    def run(self, context: Any) -> None:
        from .. import api

        self.warn(api.show_take(self.chosen(context), settings=self.settings))


class TRUNNION_OT_remove_take(OfTake):
    bl_idname = "trunnion.remove_take"
    bl_label = "Remove Take"
    bl_description = "Forget the active take. The keys that play stay"

    def run(self, context: Any) -> None:
        from .. import api

        api.remove_take(self.chosen(context))


CLASSES = (TRUNNION_OT_keep_take, TRUNNION_OT_show_take, TRUNNION_OT_remove_take)
