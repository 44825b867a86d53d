"""Plain values, rotations, frames and splines. Surface: every module."""
