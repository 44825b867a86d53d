"""Vectors, rotations, frames and splines."""
