"""Builds trees of Geometry Nodes."""

from collections.abc import Callable
from typing import Any

import bpy


class Graph:
    """A new group with geometry in and out. A value is a constant or a node's output."""

    def __init__(self, name: str) -> None:
        groups: Any = bpy.data.node_groups
        self.group = groups.new(name, "GeometryNodeTree")
        for side in ("INPUT", "OUTPUT"):
            self.group.interface.new_socket(
                "Geometry", in_out=side, socket_type="NodeSocketGeometry"
            )
        self.geometry = self.node("NodeGroupInput")[0]

    def node(self, kind: str, inputs: dict[Any, Any] | None = None, **settings: Any) -> Any:
        """Returns its outputs."""
        nodes = self.group.nodes
        added = nodes.new(kind)
        added.location = 200 * len(nodes), -220 * (len(nodes) % 3)
        for setting, value in settings.items():
            setattr(added, setting, value)
        for socket, value in (inputs or {}).items():
            if isinstance(value, bpy.types.NodeSocket):
                self.group.links.new(value, added.inputs[socket])
            else:
                added.inputs[socket].default_value = value
        return added.outputs

    def math(self, operation: str, *values: Any) -> Any:
        return self.node("ShaderNodeMath", dict(enumerate(values)), operation=operation)[0]

    def vector_math(self, operation: str, *values: Any) -> Any:
        outputs = self.node("ShaderNodeVectorMath", dict(enumerate(values)), operation=operation)
        return outputs[operation in {"DOT_PRODUCT", "LENGTH"}]

    def eased(self, value: Any, none: Any, whole: Any) -> Any:
        """From 0 to 1, as the value goes from `none` to `whole`."""
        inputs = {0: value, 1: none, 2: whole}
        return self.node("ShaderNodeMapRange", inputs, interpolation_type="SMOOTHSTEP")[0]

    def vector_at(self, geometry: Any, value: Any, index: Any) -> Any:
        """A vector field's value at one point of another geometry."""
        inputs = {"Geometry": geometry, "Value": value, "Index": index}
        return self.node("GeometryNodeSampleIndex", inputs, data_type="FLOAT_VECTOR", clamp=True)[0]

    def frame(self) -> Any:
        return self.node("GeometryNodeInputSceneTime")["Frame"]

    def player(self, stored: Any, row: Any, rows: float, width: float) -> Callable[[Any], Any]:
        """A mesh's positions are a table of this size. Gives a column's blend of two rows."""
        row = self.math("MINIMUM", self.math("MAXIMUM", row, 0.0), rows - 1)
        below, above, share = (self.math(name, row) for name in ("FLOOR", "CEIL", "FRACT"))
        value = self.node("GeometryNodeInputPosition")[0]

        def position(whole_row: Any, column: Any) -> Any:
            return self.vector_at(
                stored, value, self.math("MULTIPLY_ADD", whole_row, width, column)
            )

        def played(column: Any) -> Any:
            before, after = position(below, column), position(above, column)
            step = self.vector_math("SUBTRACT", after, before)
            return self.vector_math("MULTIPLY_ADD", step, share, before)

        return played

    def giving(self, geometry: Any) -> Any:
        """Returns the finished group."""
        self.node("NodeGroupOutput", {0: geometry})
        return self.group
