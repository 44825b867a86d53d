"""What is kept between operations to save time. It holds no Blender data, and may be dropped."""

from typing import Any

# By an object's session_uid: what its shape depends on besides the geometry, and its pieces.
shapes: dict[int, tuple[Any, list[Any]]] = {}
# By `Part.key` and frames: world matrices found by stepping the scene.
stepped: dict[tuple[Any, bytes], Any] = {}
# By `Part.key`: what its keys were last written from, and how well they came out.
written: dict[Any, tuple[Any, Any]] = {}
# By `Part.key`: all that its latest keys were fitted from, and those keys.
fitted: dict[Any, tuple[Any, Any]] = {}


def forget() -> None:
    for each in (shapes, stepped, written, fitted):
        each.clear()
