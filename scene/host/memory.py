"""What is kept between operations to save time. Any of it may be dropped."""

from typing import Any

# By an object's session_uid: what its shape depends on besides the geometry, and its pieces.
shapes: dict[int, tuple[Any, list[Any]]] = {}
# Likewise: its meshes on the graphics card, for colouring a car.
tints: dict[int, dict[int, Any]] = {}
# By what was asked and the frames: world matrices and values found by stepping the scene.
stepped: dict[tuple[Any, bytes], Any] = {}
# By `Part.key`: what its keys were last written from, and how well they came out.
written: dict[Any, tuple[Any, Any]] = {}
# By `Part.key`: all that its latest keys were fitted from, and those keys.
fitted: dict[Any, tuple[Any, Any]] = {}
# The scaling's one Study of the true motion, by all that it is a study of.
studies: dict[Any, Any] = {}


def forget(keys: bool = True) -> None:
    """All that was read from the scene and, with `keys`, all that is known of the keys."""
    for each in (shapes, tints, stepped, studies):
        each.clear()
    for known in (written, fitted) if keys else ():
        known.clear()


def forget_sampled() -> None:
    """The scene has been edited. Simulated motion is still what it was."""
    stepped.clear()
    written.clear()
    if any(study.has_read_scene for study in studies.values()):
        studies.clear()
