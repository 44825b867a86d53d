"""Turns numeric Python into fast code. It knows no physics.

Straight-line arithmetic is traced into a tape (`tape`, `scalars`). Code with loops and branches is
written as routines in a small subset of Python (`routines`). The numpy back end runs tapes level by
level and routines as they stand; the wasm back end translates both.
"""
