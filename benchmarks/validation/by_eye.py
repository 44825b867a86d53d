"""Linkages of bones that are placed by eye, baked in Blender."""

import trunnion


def checks():
    from support import by_eye

    trunnion.register()
    try:
        worst = max(map(by_eye.miss, range(200)))
    finally:
        trunnion.unregister()
    yield "200 linkages with every end up to 5 mm out: from the exact path (m)", worst, 0.04
