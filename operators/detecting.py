"""Detect Joints and its review, Split Loose Parts, and Find Clashes."""

from itertools import groupby
from typing import Any

from ..scene.host import events
from ..scene.host.parts import Part, select_only
from ..solver.errors import TrunnionError, listed
from .base import Operator
from .jobs import SlicedOperator


class MeshesOperator(Operator):
    @classmethod
    def obstacle(cls, context: Any) -> str | None:
        if context.mode != "OBJECT" or not context.selected_objects:
            return "In Object Mode, select the machine's meshes"
        return None


class TRUNNION_OT_split_loose_parts(MeshesOperator):
    bl_idname = "trunnion.split_loose_parts"
    bl_label = "Split Loose Parts"
    bl_description = "Make each loose part of the selected meshes an object of its own"

    def run(self, context: Any) -> None:
        from .. import api
        from ..scene.tools.rigging.splitting import check_can_split

        meshes = [each for each in context.selected_objects if each.type == "MESH"]
        for each in meshes or context.selected_objects:
            check_can_split(each)
        pieces = [piece for each in meshes for piece in api.split_loose_parts(each)]
        select_only(context, [Part(piece) for piece in pieces])
        self.report({"INFO"}, f"{len(pieces)} parts")


class TRUNNION_OT_detect_joints(MeshesOperator, SlicedOperator):
    """The button leaves the proposals to be reviewed. A script that calls it has them added."""

    bl_idname = "trunnion.detect_joints"
    bl_label = "Detect Joints"
    bl_description = "Find the joints, gears, cams and springs of the selected assembly"
    bl_options = {"UNDO"}
    doing = "Looking for joints"

    def slices(self, context: Any) -> Any:
        from ..api.assemblies import detect_in_slices

        return detect_in_slices(context.selected_objects)

    def finish(self, context: Any, result: Any) -> None:
        from ..scene.tools.assemblies import proposals, review

        if all(each.is_doubtful and each.type == "fixed" for each in result):
            names = listed(each.name for each in context.selected_objects)
            raise TrunnionError(
                f"No new joint was found among {names}. Select all the parts,"
                " or use Joint at Selection"
            )
        review.begin(context.scene, proposals.with_pieces_made(result))

    def run(self, context: Any) -> None:
        super().run(context)
        _add(self, context)


class ReviewOperator(Operator):
    @classmethod
    def obstacle(cls, context: Any) -> str | None:
        if not context.scene.trunnion_review.rows:
            return "Press Detect Joints first"
        return None if context.mode == "OBJECT" else "Go to Object Mode"


class TRUNNION_OT_add_proposals(ReviewOperator):
    bl_idname = "trunnion.add_proposals"
    bl_label = "Add Joints"
    bl_description = "Make the parts bodies, and add all that is ticked"

    def run(self, context: Any) -> None:
        _add(self, context)


def _add(operator: Any, context: Any) -> None:
    from .. import api
    from ..scene.tools.assemblies import review

    settings, proposals = context.scene.trunnion_review, review.confirmed(context.scene)
    proposals.sort(key=lambda each: not each.is_input)
    made = api.add_detected_joints(proposals, ground=settings.ground, size=settings.size)
    settings.rows.clear()
    select_only(context, [Part(each) for each in made[:1]])
    operator.report({"INFO"}, f"Added: {len(made)}")


class TRUNNION_OT_discard_proposals(ReviewOperator):
    bl_idname = "trunnion.discard_proposals"
    bl_label = "Discard"
    bl_description = "Forget the proposals"

    def run(self, context: Any) -> None:
        context.scene.trunnion_review.rows.clear()


class TRUNNION_OT_merge_groups(ReviewOperator):
    bl_idname = "trunnion.merge_groups"
    bl_label = "Merge"
    bl_description = "Make one rigid group of those that the selected parts are in"

    def run(self, context: Any) -> None:
        from ..scene.tools.assemblies import review

        if len(context.selected_objects) < 2:
            raise TrunnionError("Select a part of each of the groups to merge")
        review.merge(context.scene, list(context.selected_objects))


class TRUNNION_OT_split_group(ReviewOperator):
    bl_idname = "trunnion.split_group"
    bl_label = "Split"
    bl_description = "Give the selected parts a joint in the rest of their rigid group"

    def run(self, context: Any) -> None:
        from ..scene.tools.assemblies import review

        review.split_off(context.scene, set(context.selected_objects))
        context.scene.trunnion_review.active = 0


class TRUNNION_OT_find_clashes(SlicedOperator):
    bl_idname = "trunnion.find_clashes"
    bl_label = "Find Clashes"
    bl_description = "List the parts that pass through each other in the baked motion"
    doing = "Looking for clashes"

    def slices(self, context: Any) -> Any:
        from ..scene.tools.assemblies.clashes import find_clashes

        return find_clashes(context.scene)

    def finish(self, context: Any, result: Any) -> None:
        settings = context.scene.trunnion_review
        with events.muted():
            settings.clashes.clear()
            settings.clash = -1
            for clash in result:
                row = settings.clashes.add()
                row.name, row.frames = f"{clash.a.name} – {clash.b.name}", _spans(clash.frames)
                for name in ("a", "b", "depth", "frame", "point"):
                    setattr(row, name, getattr(clash, name))
        self.report({"INFO"}, f"Clashes: {len(result) or 'none'}")


def _spans(frames: tuple[int, ...]) -> str:
    runs = (
        [frame for _, frame in run] for _, run in groupby(enumerate(frames), lambda e: e[1] - e[0])
    )
    return ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


CLASSES = (
    TRUNNION_OT_split_loose_parts,
    TRUNNION_OT_detect_joints,
    TRUNNION_OT_add_proposals,
    TRUNNION_OT_discard_proposals,
    TRUNNION_OT_merge_groups,
    TRUNNION_OT_split_group,
    TRUNNION_OT_find_clashes,
)
