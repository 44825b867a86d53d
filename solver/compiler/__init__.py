"""Turns numeric Python into fast code. It knows no physics.

Straight-line arithmetic is traced into a tape (`tape`, `scalars`). Code with loops and branches is
written as routines in a small subset of Python (`routines`). The numpy back end runs routines as
they stand, and tapes in `levels` or `singles`. The wasm back end translates routines, and
interprets or compiles tapes.

Surface: `scalars`, `inputs`, `tape`, `routines`, `backends`, `batch`, `caching` and `background`.
"""
